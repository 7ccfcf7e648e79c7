"""Discovery, and what happens when a plugin is wrong."""

import json
import random

import numpy as np
import pytest

import wsdcore
from helpers import module, wsd
from wsdcore import WsdError, modules
from wsdcore.testing import check_module


@pytest.mark.parametrize("name", modules.installed())
def test_our_modules_keep_the_contract(name):
    check_module(name)


def test_preiss_has_27_modules(preiss):
    listed = {
        entry["name"]: entry["package"] for entry in json.loads(wsd("plugins", "--json").stdout)
    }
    assert len(preiss.store.settings) == 27
    assert all(listed[name] == setting.package for name, setting in preiss.store.settings.items())


@pytest.mark.parametrize(
    ("fault", "hooks"),
    [
        (
            "different evidence",
            {
                "distribution": lambda targets: [
                    [random.random() for _ in t.senses] for t in targets
                ]
            },
        ),
        (
            "depends on the batch",
            {"distribution": lambda targets: 1.0 + np.arange(targets.sizes.sum())},
        ),
        (
            "do not add up",
            {
                "observe_context": lambda targets: [None] * len(targets),
                "count": lambda targets: [("bank", "money", "x", 1)] * (targets[0].text == "bank"),
            },
        ),
        (
            "not uniform",
            {
                "count": lambda: [],
                "distribution": lambda targets: [range(1, len(t.senses) + 1) for t in targets],
            },
        ),
    ],
)
def test_the_contract_check_finds_faults(fault, hooks):
    with pytest.raises(AssertionError, match=fault):
        check_module(module("faulty", **hooks))


@pytest.mark.parametrize(
    ("message", "distribution"),
    [
        ("ZeroDivisionError", lambda: 1 / 0),
        ("NaN", lambda: [[np.nan, 1]]),
        ("negative", lambda: [[-1, 1]]),
        ("wrong shape", lambda: [[1, 1, 1]]),
        ("wrong shape", lambda: np.ones(3)),
        ("TypeError", lambda: None),
    ],
)
def test_a_faulty_module_is_named(small, message, distribution):
    with pytest.raises(WsdError, match=f"module faulty .*{message}"):
        wsdcore.load(small, ["frequency", module("faulty", distribution=distribution)]).tag(
            "The bank."
        )


def test_a_misspelt_hook_is_refused():
    with pytest.raises(WsdError, match="observe_contexts"):
        module("typo", observe_contexts=lambda: [])


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(package, name, code):
        (info := tmp_path / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[wsdcore]\n{name} = {package}\n")
        (tmp_path / f"{package}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        modules.installed.cache_clear()
        modules.find.cache_clear()

    yield install
    modules.installed.cache_clear()


def test_a_plugin_that_fails_to_import_breaks_nothing_else(install, small):
    install("brokenpackage", "aaa", "import no_such_thing")
    result = wsd("plugins")
    assert "brokenpackage failed to import" in result.stderr and "window" in result.stdout
    assert wsdcore.load(small).tag("The bank.")


def test_a_duplicate_name_names_both_packages(install, small):
    install("rival", "window", "")
    assert (
        "rival and wsdcore-window" in wsd("tag", "--text", "x", "--model", small, status=1).stderr
    )
