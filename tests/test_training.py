"""Training on a user's own senses, and extending a model."""

import shutil

import pytest

import wsdcore
from helpers import BANK_ROWS, counts, module, spawn, sql, write_table, wsd


def senses(store, text):
    return [(word.text, word.sense) for word in wsdcore.load(store).tag(text)]


def test_own_senses_with_the_default_modules(labels, tmp_path):
    assert "Expected accuracy" in wsd("train", labels, "--store", tmp_path / "mine.db").stdout
    text = "Two banks cut their mortgage rates.\n\nBanking is dull.\n\n"
    text += "Otters slid down the BANK into the creek."
    assert senses(tmp_path / "mine.db", text) == [("banks", "money"), ("BANK", "river")]


def test_words_that_wordnet_lacks_and_inflected_rows(tmp_path):
    rows = [
        ("They florped the dough.", "florped", "Knead"),
        ("She florps the pastry.", "florps", "knead"),
        ("We florp a tune.", "florp", "sing"),
        ("Ask IT about the laptop.", "IT", "department"),
        ("A Big Apple tour.", "Big Apple", "city"),
    ]
    wsdcore.train(
        write_table(tmp_path / "x.csv", rows), tmp_path / "x.db", modules=["frequency", "window"]
    )
    assert sql(tmp_path / "x.db", "SELECT key, frequency FROM senses WHERE word = 'florp'") == [
        ("Knead", 2),
        ("sing", 1),
    ]
    found = senses(tmp_path / "x.db", "He was florping dough when it left IT for the big apple.")
    assert found == [("florping", "Knead"), ("IT", "department"), ("big apple", "city")]


def test_a_corpus_counts_once_but_a_repeated_row_each_time(small, labels, tmp_path):
    store = shutil.copy(small, tmp_path / "mine.db")
    assert wsdcore.train([labels, labels], store).intake.added == 0
    assert counts(store) == counts(small)
    wsdcore.train(write_table(tmp_path / "twice.csv", BANK_ROWS * 2), store)
    assert counts(store) == [(*row[:-1], 2 * row[-1]) for row in counts(small)]


@pytest.mark.parametrize(
    "row",
    [("No such word.", "bank", "x"), ("A bank, a bank.", "bank", "x"), ("A bank.", "bank", "")],
)
def test_a_bad_row_is_named_and_changes_nothing(small, tmp_path, row):
    store = shutil.copy(small, tmp_path / "mine.db")
    table = write_table(tmp_path / "bad.csv", [("A new bank.", "bank", "money"), row])
    for path in store, tmp_path / "new.db":
        assert "row 3" in wsd("train", table, "--store", path, status=1).stderr
    assert store.read_bytes() == small.read_bytes() and not (tmp_path / "new.db").exists()


def test_extending_default_with_own_labels_and_wordnet_keys(default, tmp_path):
    before = default.store.path.read_bytes()
    coil = [
        (f"{who} {verb} the spring.", "spring", "spring%1:06:00::")
        for who in ("We", "They", "Kim")
        for verb in ("liked", "awaited", "remembered")
    ]
    wsd(
        "train",
        write_table(tmp_path / "x.csv", BANK_ROWS + coil),
        "--from",
        "default",
        "--store",
        tmp_path / "x.db",
    )
    assert senses(tmp_path / "x.db", "Geese nest on the river bank.")[::3] == [
        ("Geese", "goose%1:05:00::"),
        ("bank", "river"),
    ]
    assert senses(tmp_path / "x.db", "She loved the spring.")[-1] == ("spring", "spring%1:06:00::")
    assert default.tag("She loved the spring.")[-1].sense != "spring%1:06:00::"
    assert default.store.path.read_bytes() == before
    others = "Geese crossed the pond."
    assert wsdcore.load(tmp_path / "x.db").tag(others) == default.tag(others)
    wrong = write_table(tmp_path / "y.csv", [("A spring.", "spring", "dog%1:05:00::")])
    assert "row 2" in wsd("train", wrong, "--store", tmp_path / "x.db", status=1).stderr
    assert (
        "another file"
        in wsd("train", wrong, "--from", "default", "--store", default.store.path, status=1).stderr
    )


def test_adding_a_module_counts_only_that_module(small, tmp_path):
    store = shutil.copy(small, tmp_path / "mine.db")
    sql(store, "UPDATE tallies SET n = n + 100")  # counting again would undo this
    before = counts(store)
    wsdcore.train(
        [],
        store,
        modules=[
            module("length", observe_context=lambda targets: [str(len(t.text)) for t in targets])
        ],
    )
    assert counts(store) == sorted(
        [*before, ("bank", "money", "length", "4", 6), ("bank", "river", "length", "4", 6)]
    )


def test_tuning_writes_settings_and_never_recounts(small, tmp_path):
    store = shutil.copy(small, tmp_path / "mine.db")
    sql(store, "UPDATE modules SET smoothing = 99, weight = 99")
    wsd("tune", "--store", store, "--plot", tmp_path / "curve.svg")
    assert sql(store, "SELECT weight FROM modules") == sql(small, "SELECT weight FROM modules")
    assert (
        counts(store) == counts(small) and "smoothing value" in (tmp_path / "curve.svg").read_text()
    )


def test_jobs_give_the_same_counts(small, labels, tmp_path):
    spawn(
        "train",
        labels,
        "--store",
        tmp_path / "x.db",
        "--modules",
        "frequency,window,pos-1",
        "--jobs",
        2,
    )
    assert counts(tmp_path / "x.db") == counts(small)
