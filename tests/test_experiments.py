import json

import numpy as np
import pytest

import wsdcore
from helpers import write_table, wsd
from test_readers import RAGANATO
from wsdcore.experiments.ablation import mcnemar
from wsdcore.experiments.outcomes import Outcome, summarise

TABLE_10 = {
    "agirre2-ehu-dlist-all": (57.2, 29.1, 38.5),
    "AVe-Antwerp": (63.5, 63.5, 63.5),
    "Ken_Litkowski-clr-aw": (45.1, 45.1, 45.1),
    "woody-IIT1": (28.7, 3.3, 6.0),
    "woody-IIT2": (32.8, 3.8, 6.8),
    "woody-IIT3": (29.4, 3.4, 6.1),
    "magnini2-irst-eng-all": (74.7, 35.7, 48.3),
    "SMUaw-": (68.9, 68.9, 68.9),
    "judita-": (44.5, 20.0, 27.6),
    "LIA-Sinequa_AllWords": (61.8, 61.8, 61.8),
    "dianam-system1": (59.8, 14.0, 22.6),
    "dianam-system2ospd": (56.6, 16.9, 26.1),
    "dianam-system3ospdana": (54.5, 16.9, 25.8),
    "gchao-": (50.8, 44.4, 47.4),
    "gchao2-": (48.3, 45.3, 46.7),
    "gchao3-": (48.1, 45.1, 46.6),
    "david_fa-UNED-AW-T": (57.4, 56.8, 57.1),
    "david_fa-UNED-AW-U": (55.5, 54.9, 55.2),
    "cmguo-usm_english_tagger": (34.2, 31.6, 32.8),
    "cm.guo-usm_english_tagger2": (36.0, 36.0, 36.0),
    "c.guo-usm_english_tagger3": (33.6, 33.6, 33.6),
}


@pytest.mark.parametrize("system", TABLE_10)
def test_table_10(shared, system):
    folder = shared / "data" / "senseval2-all-words"
    found = wsdcore.score(folder / "answers" / f"{system}.gz", folder / "key")
    assert (found.precision, found.recall, found.f1) == pytest.approx(TABLE_10[system], abs=0.1)


def test_the_first_sense_baseline(shared, default):
    folder = shared / "data" / "raganato" / "ALL"
    found = json.loads(
        wsd("score", folder / "WNFirstsense.key", folder / "ALL.gold.key.txt", "--json").stdout
    )
    assert found["f1"] == pytest.approx(65.2, abs=0.05) == found["baselines"]["first sense"]["f1"]
    assert found["interval"][0] < 65.2 < found["interval"][1]


def test_scoring_by_hand(tmp_path):
    (tmp_path / "key").write_text("d a x%1 y%1\nd b x%1\nd c x%1\n")
    (tmp_path / "answers").write_text("d a x%1/.3 y%1/.4 z%1/.3\nd a z%1\nd b z%1\nd q x%1\n")
    found = wsdcore.score(tmp_path / "answers", tmp_path / "key")
    assert (found.precision, found.recall, found.f1) == pytest.approx((35, 70 / 3, 28))
    assert any("missing from the key" in note and "(q)" in note for note in found.notes)


def test_calibration_error_and_log_loss_by_hand():
    said = [(0.95, True, 0.95), (0.95, False, 0.05), (0.55, True, 0.55), (None, True, 1.0)]
    found = summarise(
        [Outcome("", [], float(ok), confidence=c, correct=ok, p_right=p) for c, ok, p in said], []
    )
    assert found.ece == pytest.approx((2 * 0.45 + 0.45) / 3)
    assert found.log_loss == pytest.approx(-np.log([0.95, 0.05, 0.55, 1]).mean())


def test_mcnemar_by_hand():
    assert mcnemar(np.array([1, 1, 1, 1, 1, 0], bool), np.zeros(6, bool)) == pytest.approx(2 / 32)
    assert mcnemar(np.ones(3, bool), np.ones(3, bool)) == 1


def test_nothing_is_dropped_unseen(tmp_path, default):
    (corpus := tmp_path / "x.data.xml").write_text(RAGANATO)
    (key := tmp_path / "x.gold.key.txt").write_text(
        "t.d000.s000.t000 jet%1:06:00::\nelsewhere dog%1:05:00::\n"
    )
    found = wsdcore.evaluate(corpus)
    assert (found.precision, found.recall) == (100, 50)
    assert "t.d000.s000.t001" in found.notes[0] and "elsewhere" in found.notes[1]
    key.write_text("t.d000.s000.t000 jet%1:06:00::\nt.d000.s000.t001 take_off%2:99:99::\n")
    assert (
        "another WordNet version"
        in wsd("evaluate", corpus, "--raw", "--plot", tmp_path / "r.png").stdout
    )
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def test_the_models_on_the_development_set(shared, default, preiss, tmp_path):
    corpus = shared / "data" / "raganato" / "semeval2007" / "semeval2007.data.xml"
    found = wsdcore.evaluate(corpus)
    assert found.f1 > 68 and found.ece < 0.08
    wsd("tag", corpus, "-o", tmp_path / "x.key")
    assert (
        wsdcore.score(tmp_path / "x.key", corpus.with_name("semeval2007.gold.key.txt")).f1
        == found.f1
    )

    ablation = wsdcore.ablate(corpus)
    assert (
        len(ablation.subsets) == 128
        and len(ablation.ranking) == 25
        and ablation.full > ablation.prior + 3
    )
    best = ablation.subsets[0]
    assert wsdcore.evaluate(
        corpus, "preiss", modules=["frequency", "basic-pos", *best.modules]
    ).f1 == pytest.approx(best.f1)


def test_folds_never_see_their_own_labels(tmp_path):
    def f1(cue):
        rows = [(f"The bank {cue(i)}.", "bank", "ab"[i % 2]) for i in range(40)]
        return wsdcore.evaluate(
            write_table(tmp_path / "x.csv", rows), modules=["lemma1", "grling"], folds=4
        ).f1

    assert f1(lambda i: f"cue{i}") < 60  # a leak would give 100
    assert f1(lambda i: f"cue{i % 2} and {i}") == 100


def test_the_learning_curve_and_the_subsets_are_drawn(labels, small, tmp_path):
    curve = json.loads(
        wsd(
            "evaluate", labels, "--modules", "window", "--curve", tmp_path / "c.svg", "--json"
        ).stdout
    )
    assert list(curve) == ["9"]
    assert (
        "were trained on"
        in wsd("ablate", labels, "--model", small, "--plot", tmp_path / "s.svg").stdout
    )
    assert (
        "pos-1" in (tmp_path / "s.svg").read_text()
        and "Learning curve" in (tmp_path / "c.svg").read_text()
    )
