"""The built wheels, installed outside the checkout."""

import os
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

from helpers import ROOT, words
from test_docs import blocks


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command line in a new environment that has the wheels."""
    root, uv = tmp_path_factory.mktemp("outside"), find_uv_bin()
    subprocess.run(
        [uv, "build", "-q", "--all-packages", "--wheel", "-o", root], cwd=ROOT, check=True
    )
    subprocess.run([uv, "venv", "-q", "-p", sys.executable, root / "env"], cwd=root, check=True)
    paths = sysconfig.get_paths("venv", {"base": root / "env", "platbase": root / "env"})
    # Third-party packages are borrowed, which is quick. Ours are not, so they can be uninstalled.
    (borrowed := root / "borrowed").mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if "wsd" not in path.name:
            (borrowed / path.name).symlink_to(path, path.is_dir())
    Path(paths["purelib"], "borrowed.pth").write_text(str(borrowed))
    environment = os.environ | {"VIRTUAL_ENV": str(root / "env")}

    def run(line, cwd=root, status=0, **variables):
        program, *arguments = shlex.split(line) if isinstance(line, str) else line
        command = {
            "pip": [uv, "pip", *arguments, *["--no-deps"] * (arguments[:1] == ["install"])],
            "pytest": [Path(paths["scripts"], "python"), "-m", "pytest"],
        }.get(program, [Path(paths["scripts"], program), *arguments])
        done = subprocess.run(
            command, cwd=cwd, env=environment | variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr * status

    run(["pip", "install", *root.glob("*.whl")])
    return run


def test_the_tutorial_word_for_word(run, shared, preiss, tmp_path):
    for _, name, text in blocks(ROOT / "docs" / "modules.md"):
        if name:
            assert text == (ROOT / "docs" / "tutorial" / name).read_text("utf-8")
            (tmp_path / name).write_text(text, "utf-8")
        else:
            outputs = [
                run(line, tmp_path, WSD_DATA=str(shared / "data")) for line in text.splitlines()
            ]
    assert "previous-verb" in outputs[-1]


def test_uninstalling_a_plugin_breaks_nothing_else(run, default, preiss):
    run("pip uninstall wsdcore-window")
    listed = run("wsd plugins")
    assert "window" not in listed and "pos0" in listed
    assert "wsdcore-window" in run("wsd tag --text geese --model preiss", status=1)
    assert words(run("wsd tag --text geese"))[0]["lemma"] == "goose"
