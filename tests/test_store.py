"""Nothing is lost: crashes, full disks, rivals, and files that are not stores."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest

import wsdcore
from helpers import BANK_ROWS, WSD, counts, spawn, sql, write_table, wsd

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX")


@pytest.fixture
def store(small, tmp_path):
    return shutil.copy(small, tmp_path / "mine.db")


def more(path, name, copies=1):
    return write_table(
        path / f"{name}.csv",
        [(f"{text} Said {name} {i}.", *rest) for i in range(copies) for text, *rest in BANK_ROWS],
    )


def test_killed_training_leaves_the_store_whole(store, tmp_path):
    table, before = more(tmp_path, "kim", 30), counts(store)
    wsdcore.train(table, whole := shutil.copy(store, tmp_path / "whole.db"))
    draft, moments = tmp_path / ".mine.db.partial", random.Random(0)
    for _ in range(3):
        draft.unlink(missing_ok=True)
        with subprocess.Popen(
            [*WSD, "train", table, "--store", store], stdout=subprocess.DEVNULL
        ) as process:
            while not draft.exists() and process.poll() is None:
                time.sleep(0.005)
            time.sleep(moments.uniform(0, 1.5))
            process.kill()
        assert sql(store, "PRAGMA integrity_check") == [("ok",)]
        assert counts(store) in (before, counts(whole))
    wsdcore.train(table, store)
    assert counts(store) == counts(whole) and not draft.exists()


@posix
def test_a_full_disk_leaves_the_store_as_it_was(store, tmp_path):
    import resource

    before, table = store.read_bytes(), more(tmp_path, "kim", 30)
    limit = (len(before) + 8192,) * 2
    done = spawn(
        "train",
        table,
        "--store",
        store,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert "free space" in done.stderr and store.read_bytes() == before


@posix
def test_two_writers_lose_nothing_and_a_reader_goes_on(store, tmp_path):
    tables, reader = [more(tmp_path, name) for name in ("kim", "lee")], wsdcore.load(store)
    expected = wsdcore.load(store).tag("The river bank.")
    wsdcore.train(tables, both := shutil.copy(store, tmp_path / "both.db"))
    writers = [
        subprocess.Popen([*WSD, "train", table, "--store", store], stdout=subprocess.DEVNULL)
        for table in tables
    ]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert counts(store) == counts(both)
    assert reader.tag("The river bank.") == expected


DAMAGE = {
    "not a wsdcore store": lambda path: path.write_text("text,word,sense\n" * 99),
    "is not a wsdcore store": lambda path: sql(path, "PRAGMA application_id = 0"),
    "damaged": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "format version 2": lambda path: sql(path, "PRAGMA user_version = 2"),
    "no table model": lambda path: (
        sql(path, "DROP TABLE model"),
        sql(path, "CREATE VIEW model AS SELECT 1"),
    ),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_store_is_refused_and_left_alone(store, labels, message):
    DAMAGE[message](store)
    before = store.read_bytes()
    for command in (
        ["tag", "--text", "bank", "--model"],
        ["train", labels, "--store"],
        ["tune", "--store"],
    ):
        assert message in wsd(*command, store, status=1).stderr
    assert store.read_bytes() == before


def test_someone_elses_triggers_never_run(store, labels):
    sql(store, "CREATE TRIGGER t AFTER UPDATE ON model BEGIN DELETE FROM tallies; END")
    assert "triggers" in wsd("tune", "--store", store, status=1).stderr


@pytest.mark.parametrize("view", ["counts", "probabilities", "glosses", "examples"])
def test_a_look_up_by_word_uses_an_index(small, view):
    plan = [
        row[3] for row in sql(small, f"EXPLAIN QUERY PLAN SELECT * FROM {view} WHERE word = 'bank'")
    ]
    assert any("(word=?)" in step for step in plan)
    assert not [step for step in plan if step.split()[:2] in (["SCAN", name] for name in "stl")]


def test_other_tools_read_a_store(small):
    query = "SELECT sense FROM counts WHERE word = 'bank' AND context = 'loan'"
    for command in (
        ["sqlite_utils", small, query],
        ["datasette", small, "--get", "/small/probabilities.json?word=bank&context=loan"],
    ):
        assert "money" in subprocess.check_output([sys.executable, "-m", *command], text=True)
