"""Preiss's worked examples, unsmoothed, from the paper's own tags and probabilities."""

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from helpers import fixture_lexicon, sql
from wsdcore import Store, Tagger, Target, Targets
from wsdcore.lidstone import Matches
from wsdcore.modules import find
from wsdcore.store import database, writing


def doc(tagged):
    words, tags = zip(*(token.split("_") for token in tagged.split()), strict=True)
    return Doc(Vocab(), list(words), tags=list(tags), lemmas=[word.lower() for word in words])


def target(store, lemma, tagged, index, key=None):
    candidates = store.lexicon.candidates(store.lexicon.of_lemma(lemma, None))
    return Target(
        doc(tagged), index, index + 1, candidates, (store.lexicon.by_key(key),) if key else ()
    )


def trained(path, senses, modules, examples):
    fixture_lexicon(path, senses)
    with database.editing(path) as db:
        for name in modules:
            writing.add_module(db, find(name))
        db.execute("UPDATE modules SET smoothing = 0")
        store, writer = Store(path, db), writing.TallyWriter(db)
        targets = Targets(
            target(store, key.partition("%")[0], *place, key) for *place, key in examples
        )
        for module in filter(lambda module: module.counts, map(find, modules)):
            writer.add(
                store.settings[module.name].id, module.count(targets, module.observe(targets))
            )
        writer.flush()
    return Store(path)


def likelihoods(store, name, *place):
    """The paper's P(context | sense), by key."""
    targets = Targets([target(store, *place)])
    logs = Matches(name, targets, find(name).observe(targets), store).log_likelihood(0.0)
    return {
        sense.key: pytest.approx(p, abs=1e-9)
        for sense, p in zip(targets[0].senses, np.exp(logs), strict=True)
    }


def test_table_1_adds_the_inverted_rank(tmp_path):
    senses = {"abbey%1:06:02::": 1, "abbey%1:06:01::": 0, "abbey%1:06:00::": 0}
    store = trained(tmp_path / "s.db", senses, ["frequency"], [])
    targets = Targets([target(store, "abbey", "abbey_NN1", 0)])
    assert Tagger(store).probabilities(targets) == pytest.approx([4 / 7, 2 / 7, 1 / 7])


def test_table_3_sums_tags_into_parts_of_speech(tmp_path):
    senses = {
        "dance%2:38:00::": 0,
        "abandon%1:07:00::": 0,
        "abandon%1:12:00::": 0,
        "abandon%2:40:00::": 0,
    }
    lexicon = Store(fixture_lexicon(tmp_path / "s.db", senses)).lexicon
    sentence = doc("She_PPHS1 danced_VVD with_IW abandon_NN1")
    sentence.user_data["tags"] = ["PPHS1", "VVD", "VVN", "II", "IW", "NN1", "VV0"]
    sentence.user_data["tag_probabilities"] = np.array(
        [
            [1, 0, 0, 0, 0, 0, 0],
            [0, 0.98, 0.02, 0, 0, 0, 0],
            [0, 0, 0, 0.05, 0.95, 0, 0],
            [0, 0, 0, 0, 0, 0.96, 0.04],
        ]
    )
    targets = Targets(
        Target(sentence, i, i + 1, lexicon.candidates(lexicon.of_lemma(lemma, None), none=True))
        for i, lemma in [(1, "dance"), (3, "abandon")]
    )
    module = find("basic-pos")
    contexts = module.observe(targets)
    assert contexts == pytest.approx(np.array([[0, 1, 0, 0, 0], [0.96, 0.04, 0, 0, 0]]))
    # Each noun sense gets the whole of 0.96, and smoothing keeps `none` alive.
    noun, other_noun, verb, none = np.exp(
        targets.split(module.evidence(targets, contexts, None))[1]
    )
    assert noun == other_noun
    assert (noun - none) / (verb - none) == pytest.approx(0.96 / 0.04)
    assert none > 0


def test_table_4_pos0(tmp_path):
    noun, verb = "shirt%1:06:00::", "shirt%2:29:00::"
    examples = [("shirt_NN1", 0, noun)] * 8 + [("shirts_NN2", 0, noun), ("shirted_VVD", 0, verb)]
    store = trained(tmp_path / "s.db", {noun: 9, verb: 1}, ["pos0"], examples)
    assert likelihoods(store, "pos0", "shirt", "shirt_NN1", 0) == {noun: 8 / 9, verb: 0}
    assert likelihoods(store, "pos0", "shirt", "shirts_NN2", 0) == {noun: 1 / 9, verb: 0}
    assert likelihoods(store, "pos0", "shirt", "shirted_VVD", 0) == {noun: 0, verb: 1}
    rows = sql(
        store.path,
        "SELECT sense, context, n, p FROM probabilities WHERE word = 'shirt' AND module = 'pos0'",
    )
    assert sorted(rows) == [(noun, "NN1", 8, 8 / 9), (noun, "NN2", 1, 1 / 9), (verb, "VVD", 1, 1)]


@pytest.mark.parametrize(
    ("name", "trigram"),
    [("trigram-1", "JJ NN2 VVZ"), ("trigram0", "AT JJ NN2"), ("trigram1", "II AT JJ")],
)
def test_table_5_trigrams(tmp_path, name, trigram):
    adjective, noun = "algerian%3:01:00::", "algerian%1:18:00::"
    sentence = "to_II the_AT Algerian_JJ rebels_NN2 entails_VVZ"
    others = [
        "was_VBDZ an_AT1 Algerian_JJ port_NN1 and_CC",
        "and_CC some_DD Algerian_JJ wine_NN1 for_IF",
    ]
    examples = [(text, 2, adjective) for text in [sentence, *others]]
    store = trained(tmp_path / "s.db", {adjective: 3, noun: 0}, [name], examples)
    assert find(name).observe(Targets([target(store, "algerian", sentence, 2)])) == [trigram]
    assert likelihoods(store, name, "algerian", sentence, 2) == {adjective: 1 / 3, noun: 0}


def test_table_6_lemmas(tmp_path):
    verb, noun = "burrow%2:38:00::", "burrow%1:17:00::"
    examples = [("to_TO burrow_VVI", 1, verb), ("the_AT burrow_NN1", 1, noun)]
    store = trained(tmp_path / "s.db", {verb: 1, noun: 1}, ["lemma-1"], examples)
    assert likelihoods(store, "lemma-1", "burrow", "to_TO burrow_VVI", 1) == {verb: 1, noun: 0}
    assert likelihoods(store, "lemma-1", "burrow", "the_AT burrow_NN1", 1) == {verb: 0, noun: 1}


def test_table_9_combination(tmp_path):
    estimable, pleasing = "admirable%5:00:00:estimable:00", "admirable%5:00:00:pleasing:00"
    phrases = {
        estimable: ["most american", "most american", "an type"],
        pleasing: ["most american", "an type", "an type"],
    }

    def tagged(phrase):
        return "{}_X admirable_JJ {}_X".format(*phrase.split())

    examples = [(tagged(phrase), 1, key) for key, own in phrases.items() for phrase in own]
    store = trained(
        tmp_path / "s.db", {estimable: 3, pleasing: 1}, ["frequency", "lemma-1", "lemma1"], examples
    )
    joint = []
    for phrase in ["most american", "most type"]:
        place = "admirable", tagged(phrase), 1
        left, right = likelihoods(store, "lemma-1", *place), likelihoods(store, "lemma1", *place)
        prior = Tagger(store, ["frequency"]).probabilities(Targets([target(store, *place)]))
        joint.append(prior * [left[key].expected * right[key].expected for key in phrases])
    # The table normalises over senses and contexts together.
    assert joint / np.sum(joint) == pytest.approx(np.array([[5 / 9, 1 / 18], [5 / 18, 1 / 9]]))
    observed = Targets([target(store, "admirable", tagged("most american"), 1)])
    assert Tagger(store).probabilities(observed) == pytest.approx([10 / 11, 1 / 11])


def test_figure_1_heads_table_8_relations_and_the_window(preiss):
    from wsdcore.document import Document

    def observed(name, text, word):
        targets = preiss.targets([Document("", text)])
        return next(
            c for t, c in zip(targets, find(name).observe(targets), strict=True) if t.text == word
        )

    assert observed("head0", "The school grounds are large.", "school") == "no head"
    assert observed("head1", "The school grounds are large.", "school") == "NP"
    assert observed("head1", "The school grounds are large.", "grounds") == "VP"
    assert observed("gr", "The actor struck the right attitude.", "attitude") == "strike dobj"
    text = "Money talks. " + "the " * 48 + "bank " + "the " * 49 + "river boat"
    assert observed("window", text, "bank") == ["money", "talk", "river"]
