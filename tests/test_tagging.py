"""The named models on real text. The expected senses here are model-labelled."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsdcore
from helpers import MONEY, RIVER, spawn, sql, words, wsd

TEXT = "The jets took off at dawn, and she paid the cheque into the bank."


def sense_of(tagger, text, word, nth=0):
    start = -1
    for _ in range(nth + 1):
        start = text.index(word, start + 1)
    found = [w for w in tagger.tag(text) if w.start < start + len(word) and start < w.end]
    assert [w.text for w in found] in ([], [word])
    return found[0].sense if found else None


KINDS = [
    ("The mice ate the cheese.", "mice", "mouse%1:05"),
    ("The soup was lukewarm.", "lukewarm", "lukewarm%5"),
    ("She saw a deer.", "saw", "see%2"),
    ("Two attorneys general resigned.", "attorneys general", "attorney_general%1"),
    ("They finally gave up.", "gave up", "give_up%2"),
    ("Please turn the radio off.", "turn", "turn_off%2"),
    ("She picked it up and left.", "picked", "pick_up%2"),
    ("He put the book on the shelf.", "put", "put%2"),
    ("Of course, a well-known face helps.", "Of course", "of_course%4"),
    ("Of course, a well-known face helps.", "well-known", "well-known%5"),
    ("It would be a shame.", "be", "be%2"),
    ("We walked down the street.", "street", "street%1"),
    ("They have eaten.", "have", None),
    ("They have a dog.", "have", "have%2"),
    ("It can rain.", "can", None),
    ("The law was signed by the king.", "was", None),
    ("We flew to China in the spring.", "China", "china%1:15"),
    ("THE DOG CHASED A CAT.", "CHASED", "chase%2"),
    ("A naïve remark.", "naïve", "naive%"),
    ("A cafe\u0301 opened.", "cafe\u0301", "cafe%1"),
    ("We ate ice\u00a0cream.", "ice\u00a0cream", "ice_cream%1"),
    ("We ate ice\r\ncream.", "ice\r\ncream", "ice_cream%1"),
    ("Cold as ice\n\nCream is rich.", "ice", "ice%1"),
    ("The \ufb01re spread.", "\ufb01re", "fire%1"),
]


@pytest.mark.parametrize("model", ["default", "preiss"])
@pytest.mark.parametrize(("text", "word", "prefix"), KINDS)
def test_the_front_end(request, model, text, word, prefix):
    sense = sense_of(request.getfixturevalue(model), text, word)
    assert sense is None if prefix is None else sense.startswith(prefix)


def test_the_encoder_overrules_a_far_more_frequent_lemma(default):
    assert sense_of(default, "He cut the plank with a rusty saw.", "saw").startswith("saw%1:06")


def test_a_surname_is_not_a_trade(default):
    assert sense_of(default, "Yesterday Mrs. Butcher sang.", "Butcher") is None


def test_the_shared_cases(default, shared):
    failed = []
    for case in map(json.loads, (shared / "cases.jsonl").read_text("utf-8").splitlines()):
        sense = sense_of(default, case["text"], case["word"], case.get("nth", 0))
        if not (
            sense and sense.startswith(tuple(case["sense"])) if case["sense"] else sense is None
        ):
            failed.append((case["word"], case.get("nth", 0)))
    # The one known miss: the animal in a sentence that goes on to a baseball bat.
    assert failed in ([], [("bat", 0)])


def test_a_long_sentence_is_tagged_to_its_last_word(default):
    assert default.tag("the old dog and " * 400 + "a fish swam by the river bank")[-1].lemma in (
        "bank",
        "riverbank",
    )


def test_the_command_and_python_agree(default):
    lines = words(wsd("tag", "--text", TEXT).stdout)
    assert lines == [word.to_dict() for word in default.tag(TEXT)]
    assert [line["text"] for line in lines] == [
        "jets",
        "took off",
        "dawn",
        "paid",
        "cheque",
        "bank",
    ]
    for line in lines:
        probabilities = [sense["p"] for sense in line["senses"]]
        assert sum(probabilities) == pytest.approx(1) and probabilities == sorted(
            probabilities, reverse=True
        )
        assert line["senses"][0] == {"key": line["sense"], "p": line["p"]}


@given(
    st.lists(
        st.text(max_size=8)
        | st.sampled_from(["bank", " ", "took off", "\ud800", "É", "\u0301", "</s>", "-"]),
        max_size=9,
    ).map("".join)
)
def test_any_text_gets_exact_offsets(default, preiss, text):
    for tagger in default, preiss:
        found = tagger.tag(text)
        assert all(text[word.start : word.end] == word.text != "" for word in found)
        assert all(a.end <= b.start for a, b in zip(found, found[1:], strict=False))


@pytest.mark.parametrize("model", ["default", "preiss"])
def test_an_answer_depends_on_neither_batch_nor_thread(model):
    texts = ["", *MONEY, *RIVER, TEXT]
    tagger = wsdcore.load(model)  # fresh, so that the threads race from the first call
    with ThreadPoolExecutor(8) as threads:
        apart = list(threads.map(tagger.tag, texts))
    for alone, together in zip(apart, tagger.pipe(texts), strict=True):
        assert [w.sense for w in alone] == [w.sense for w in together]
        assert [w.p for w in alone] == pytest.approx([w.p for w in together], abs=1e-4)


def test_an_answer_does_not_depend_on_the_hash_seed(default):
    assert (
        len({spawn("tag", "--text", TEXT, env={"PYTHONHASHSEED": seed}).stdout for seed in (1, 2)})
        == 1
    )


@pytest.mark.parametrize("model", ["default", "preiss"])
def test_an_explanation_adds_up_to_the_tag(request, model):
    tagger = request.getfixturevalue(model)
    why = tagger.explain("bank", TEXT)
    assert why.posterior == pytest.approx(dict(tagger.tag(TEXT)[-1].senses))
    for key, p in why.posterior.items():
        assert why.prior[key] * np.exp(sum(part.moved[key] for part in why.parts)) == pytest.approx(
            p
        )
    assert tagger.explain("took", TEXT).text == "took off"
    assert "bank%1:14:00::" in wsd("explain", "bank", "--text", TEXT, "--model", model).stdout
    assert (
        "not in the text"
        in wsd("explain", "river", "--text", TEXT, "--model", model, status=1).stderr
    )


def test_an_explanation_shows_the_stores_counts(preiss):
    part = next(
        part
        for part in preiss.explain("shirt", "He wore a clean shirt.").parts
        if part.module == "pos0"
    )
    rows = sql(
        preiss.store.path,
        "SELECT sense, context, n FROM counts WHERE word = 'shirt' AND module = 'pos0'",
    )
    assert ("shirt%1:06:00::", "NN", 8) in rows
    assert (part.contexts, part.counts["shirt%1:06:00::"]) == (["NN"], {"NN": 8})


def test_log_odds_and_top(default):
    word = default.tag("The bank.")[0]
    kept = word.within(2)
    assert [s.key for s in kept.senses] == [s.key for s in word.senses if np.log(word.p / s.p) <= 2]
    assert sum(sense.p for sense in kept.senses) == pytest.approx(1)
    assert words(wsd("tag", "--text", "The bank.", "--top", 2).stdout) == [word.top(2).to_dict()]


def test_every_wordnet_key_round_trips(default):
    from wsdcore import wordnet

    rows = sql(default.store.path, "SELECT sense FROM glosses")
    assert len(rows) == 206_941
    synsets = {}
    for (key,) in rows:
        sense = default.store.lexicon.by_key(key)
        assert synsets.setdefault((sense.pos, sense.offset), sense.synset) == sense.synset
    for (key,) in rows[::400]:
        synset, sense = (
            wordnet.reader().lemma_from_key(key).synset(),
            default.store.lexicon.by_key(key),
        )
        assert (synset.name(), synset.offset()) == (sense.synset, sense.offset)
    word = default.tag("The water was tepid.")[-1]
    assert word.to_nltk().name() == word.synset
    assert pickle.loads(pickle.dumps(default.tag(TEXT))) == default.tag(TEXT)


@pytest.mark.parametrize(
    ("model", "trained"), [("default", False), ("preiss", False), ("preiss", True)]
)
def test_the_spacy_component(request, tmp_path, model, trained):
    import spacy
    from spacy.tokens import DocBin

    from wsdcore import data

    nlp = spacy.load(data.spacy_model(), exclude=["ner"]) if trained else spacy.blank("en")
    nlp.add_pipe("wsd", config={"model": model})
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe([TEXT, "", "Dogs  bark."]))
    saved = DocBin(store_user_data=True, docs=docs).to_bytes()
    doc, _, spaced = DocBin().from_bytes(saved).get_docs(nlp.vocab)
    expected = request.getfixturevalue(model).tag(TEXT)
    assert [token._.sense for token in doc[:4]] == [
        None,
        expected[0].sense,
        *[expected[1].sense] * 2,
    ]
    assert doc[1]._.senses[0] == {
        "key": expected[0].sense,
        "p": pytest.approx(expected[0].p, abs=0.01),
    }
    assert spaced[2]._.sense.startswith("bark%")


def test_help_and_import_load_nothing_heavy():
    for stderr in [spawn("--help", env={"PYTHONPROFILEIMPORTTIME": 1}).stderr]:
        imported = {line.split("|")[-1].strip() for line in stderr.splitlines()}
        assert "wsdcore" in imported
        assert not imported & {"spacy", "nltk", "onnxruntime", "numpy"}
