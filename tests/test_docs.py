"""Every example in the manual runs, and nothing is missing from it."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from helpers import ROOT, sql, wsd
from wsdcore import hookspecs
from wsdcore.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "".join(page.read_text("utf-8") for page in PAGES)


def blocks(page):
    """Each fenced block's language, the file that it is to be saved as, and its text."""
    return re.findall(
        r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', page.read_text("utf-8"), re.M | re.S
    )


def shell(line):
    """`wsd` runs in this process, where its models are loaded already."""
    from click.testing import CliRunner

    from wsdcore_grling import cli

    command, _, source = line.partition(" < ")
    program, *arguments = shlex.split(command)
    if program == "wsd":
        assert (
            wsd(*arguments, stdin=source and Path(source).read_bytes()).output or "-o" in arguments
        )
    elif program == "wsd-grling":
        assert CliRunner().invoke(cli.main, arguments).exit_code == 0
    else:
        subprocess.run(["sh", "-ec", line], check=True)


# test_packaging.py follows modules.md, and .ci/run the README's commands.
@pytest.mark.parametrize("page", [p for p in PAGES if p.name != "modules.md"], ids=lambda p: p.name)
def test_the_examples_run(page, preiss, tmp_path, monkeypatch, request):
    if page.name == "evaluating.md":
        monkeypatch.setenv("WSD_DATA", str(request.getfixturevalue("shared") / "data"))
    monkeypatch.chdir(tmp_path)
    for language, name, text in blocks(page):
        if name:
            Path(name).write_text(text, "utf-8")
        elif language == "python":
            exec(text, {})
        elif language == "sql":
            assert sql(preiss.store.path, text), text
        elif language == "sh" and page.name != "README.md":
            for line in text.splitlines():
                shell(line)


def test_every_hook_and_command_is_documented():
    reference = (ROOT / "docs" / "modules.md").read_text("utf-8")
    hooks = [value for value in vars(hookspecs).values() if hasattr(value, "wsdcore_spec")]
    assert len(hooks) == 4
    for hook in hooks:
        assert f"`{hook.__name__}({', '.join(hook.__code__.co_varnames)})`" in reference
    for name, command in main.commands.items():
        assert f"wsd {name}" in MANUAL
        for option in command.params:
            assert any(spelling in MANUAL for spelling in option.opts + option.secondary_opts)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)#]*)", page.read_text("utf-8")):
        assert (page.parent / link).exists()
