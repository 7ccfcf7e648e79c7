"""The laws of the framework, through the real hooks and a real store."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsdcore
from helpers import counts, fixture_lexicon, module, sql, write_table
from wsdcore.document import Document

SENSES = {
    "bank%1:14:00::": 9,
    "bank%1:17:01::": 4,
    "bank%2:38:00::": 0,
    "bat%1:05:00::": 1,
    "bat%1:06:00::": 0,
}
MODULES = ["frequency", "basic-pos", "pos-1", "lemma1", "window"]
phrases = st.lists(
    st.sampled_from(["the", "river", "money", "green", "ran", "to", ","]), max_size=4
).map(" ".join)
texts = st.builds("{} bank {}".format, phrases, phrases)
corpora = st.lists(
    st.tuples(texts, st.just("bank"), st.sampled_from(list(SENSES)[:3])), min_size=1, max_size=8
)
few = settings(max_examples=12)


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    root = tmp_path_factory.mktemp("laws")
    base = fixture_lexicon(root / "base.db", SENSES)

    def train(*shards):
        folder = Path(tempfile.mkdtemp(dir=root))
        for i, rows in enumerate(shards):
            wsdcore.train(
                write_table(folder / f"{i}.csv", rows),
                folder / "s.db",
                base=base,
                modules=MODULES,
                tune=False,
            )
        return folder / "s.db"

    return train


def probabilities(store, text, modules=MODULES):
    tagger = wsdcore.load(store, modules)
    targets = tagger.targets([Document("", text)])
    return targets, tagger.probabilities(targets)


@few
@given(corpora, texts, st.floats(1e-6, 1e6), st.booleans())
def test_a_uniform_module_changes_nothing(train, rows, text, level, knows_none):
    store = train(rows)
    flat = module(
        "flat",
        knows_none=knows_none,
        distribution=lambda targets: [[level] * len(t.senses) for t in targets],
    )
    assert probabilities(store, text, [*MODULES, flat])[1] == pytest.approx(
        probabilities(store, text)[1]
    )


@few
@given(corpora, texts)
def test_every_distribution_sums_to_one(train, rows, text):
    store = train(rows)
    targets, combined = probabilities(store, f"{text} bat")
    each = [np.exp(logs) for logs in wsdcore.load(store).evidence(targets).values()]
    for flat in [combined, *each]:
        assert targets.sum(flat) == pytest.approx(1)


@few
@given(corpora, texts, st.permutations(MODULES))
def test_the_order_of_modules_does_not_matter(train, rows, text, order):
    from wsdcore.combine import combine

    tagger = wsdcore.load(train(rows))
    targets = tagger.targets([Document("", text)])
    evidence = tagger.evidence(targets)
    shuffled = dict(sorted(evidence.items(), key=lambda pair: order.index(pair[0].name)))
    assert np.array_equal(
        np.exp(combine(targets, shuffled, tagger.weights)),
        probabilities(tagger.store.path, text, order)[1],
    )
    assert np.array_equal(
        combine(targets, shuffled, tagger.weights), combine(targets, evidence, tagger.weights)
    )


@few
@given(corpora, texts, st.sampled_from(MODULES[2:]))
def test_a_count_module_is_uniform_on_an_unseen_word(train, rows, text, name):
    assert probabilities(train(rows), text.replace("bank", "bat"), [name])[1] == pytest.approx(
        1 / 3
    )


@few
@given(corpora, st.sampled_from(MODULES[2:]))
def test_growing_smoothing_tends_to_uniform(train, rows, name):
    store = train(rows)
    for value in [1e3, 1e6, 1e9]:
        sql(store, "UPDATE modules SET smoothing = ?", value)
        assert np.abs(probabilities(store, rows[0][0], [name])[1] - 1 / 4).max() < 100 / value


@few
@given(corpora, corpora)
def test_counting_in_shards_equals_counting_at_once(train, first, second):
    second = [(f"{text} .", *rest) for text, *rest in second]  # or it might be the same corpus
    assert counts(train(first, second)) == counts(train(first + second)) != []


@few
@given(corpora, texts)
def test_a_count_module_leaves_the_share_of_none_unchanged(train, rows, text):
    store = train(rows)
    assert probabilities(store, text)[1][-1] == pytest.approx(
        probabilities(store, text, MODULES[:2])[1][-1]
    )
