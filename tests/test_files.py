"""`wsd tag` over files: formats, folders, failures and workers."""

import gzip
import os
import shutil
import signal
import subprocess

import conllu
import pytest

from helpers import MONEY, RIVER, WSD, spawn, words, wsd
from test_readers import ALL_WORDS, CONLLU, RAGANATO


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    (tmp_path / "in" / "a.txt").write_text(MONEY[0])
    (tmp_path / "in" / "empty.txt").touch()
    (tmp_path / "in" / "sub" / "b.txt.gz").write_bytes(gzip.compress(RIVER[0].encode("utf-16")))
    return tmp_path / "in"


def test_empty_input_gives_empty_output():
    assert wsd("tag", stdin="").stdout == wsd("tag", "--text", " \n").stdout == ""


def test_marked_input_gets_one_answer_each_in_order():
    assert [
        line.split()[0]
        for line in wsd("tag", "--format", "key", stdin=RAGANATO).stdout.splitlines()
    ] == ["t.d000.s000.t000", "t.d000.s000.t001"]
    assert wsd("tag", "--format", "senseval", stdin=ALL_WORDS).stdout.startswith(
        "d00 h1 turn_off%2"
    )
    found = words(
        wsd("tag", stdin="id,text,word\nx,The zindle hummed,zindle\ny,Two geese,geese\n").stdout
    )
    assert [(word["id"], word["sense"][:5]) for word in found] == [("x", "none"), ("y", "goose")]


def test_conllu_keeps_its_columns():
    before, after = (
        conllu.parse(text)[0]
        for text in (CONLLU, wsd("tag", "--format", "conllu", stdin=CONLLU).stdout)
    )
    assert after.metadata == before.metadata
    assert [token | {"misc": None} for token in after] == [
        token | {"misc": None} for token in before
    ]
    assert after[1]["misc"]["A"] == "b" and after[0]["misc"]["Sense"] == "dog%1:05:00::"


def test_text_as_conllu():
    first, second = conllu.parse(
        wsd("tag", "--format", "conllu", "--text", "Jets took off.\n\nDogs bark").stdout
    )
    assert [token["form"] for token in first] == ["Jets", "took", "off", "."]
    assert first[2]["misc"]["Sense"].startswith("take_off%2") and second[0]["lemma"] == "dog"


def test_one_bad_file_is_reported_and_the_others_finish(folder, tmp_path):
    (folder / "bad.jsonl").write_text('{"text": "A good dog."}\nnot json\n')
    result = wsd("tag", folder, tmp_path / "missing.txt", "-o", tmp_path / "out.jsonl", status=1)
    assert "bad.jsonl, row 2" in result.stderr and "missing.txt" in result.stderr
    assert {word["doc"] for word in words((tmp_path / "out.jsonl").read_text())} == {
        str(folder / "a.txt"),
        str(folder / "sub" / "b.txt.gz"),
    }
    wsd("tag", folder / "bad.jsonl", "-o", tmp_path / "never.jsonl", status=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.jsonl"]


def test_a_folder_resumes_and_notices_changes(folder, tmp_path):
    def run(*options):
        wsd("tag", folder, "-o", tmp_path / "out", *options)
        return {path.name: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*.jsonl")}

    first = run()
    assert sorted(first) == ["a.txt.jsonl", "b.txt.gz.jsonl", "empty.txt.jsonl"]
    (tmp_path / "out" / "empty.txt.jsonl").unlink()
    (folder / "a.txt").write_text("A new dog.")
    second = run()
    assert [name for name in first if first[name] == second[name]] == ["b.txt.gz.jsonl"]
    assert not second.items() & run("--top", 1).items()


def test_output_never_overwrites_an_input(folder, small):
    os.link(folder / "a.txt", folder / "alias.out")
    for output in folder / "a.txt", folder / "alias.out", small:
        assert (
            "also an input"
            in wsd("tag", folder / "a.txt", "--model", small, "-o", output, status=1).stderr
        )
    assert (folder / "a.txt").read_text() == MONEY[0]


def test_jobs_change_nothing(tmp_path, small):
    (path := tmp_path / "long.txt").write_text(text := " ".join((MONEY + RIVER) * 180))
    serial = wsd("tag", path, "--model", small).stdout
    assert spawn("tag", path, "--model", small, "--jobs", 2).stdout == serial
    assert [text[word["start"] : word["end"]] for word in words(serial)] == ["bank"] * 12 * 180


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["closed pipe", "Ctrl-C"])
def test_an_interruption_ends_quietly(tmp_path, default, how):
    (path := tmp_path / "long.txt").write_text(" ".join(MONEY * 3000))
    with subprocess.Popen(
        [*WSD, "tag", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # jobs inherit "ignore"
    ) as process:
        process.stdout.readline()
        if how == "Ctrl-C":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert all(line.startswith(b"Tagging") for line in process.stderr)
        assert process.wait() != 0


def test_the_page_in_a_browser(tmp_path, default):
    from playwright.sync_api import sync_playwright

    browser_path = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser_path:
        pytest.skip("neither chromium nor google-chrome is on PATH")
    text = 'Geese <script>document.title = "x"</script> & <b>herons</b> wade.'
    wsd("tag", "--text", text, "-o", tmp_path / "page.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator(".wsd").inner_text() == text
        assert page.locator("script").count() == page.locator(".senses:visible").count() == 0
        page.keyboard.press("Tab")
        assert "goose%1:05:00::" in page.locator(".senses:visible").inner_text()
        page.locator(".word", has_text="herons").hover()
        assert "wading bird" in page.locator(".senses:visible").inner_text()
    notebook = default.tag(text)._repr_html_()
    assert "&lt;" in notebook and "<script" not in notebook
