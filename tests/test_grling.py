from itertools import product

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import wsdcore
from helpers import sql, write_table
from wsdcore_grling import cli, decomposable
from wsdcore_grling.classifier import Classifier
from wsdcore_grling.features import LOCAL, Features
from wsdcore_grling.table import Table

SIZES = [3, 2, 2, 3, 2]


@given(
    st.integers(0, 10_000),
    st.integers(2, 300),
    st.sampled_from([decomposable.independence, decomposable.naive_bayes]),
)
def test_every_model_visited_is_decomposable_and_sums_to_one(seed, n, start):
    random = np.random.default_rng(seed)
    cells = np.array(list(product(*map(range, SIZES))))
    table = Table(random.choice(cells, n, p=random.dirichlet([0.1] * len(cells))), SIZES)
    graph = start(len(SIZES))
    for edge in [None, *decomposable.forward_search(table, graph)]:
        graph.add_edges_from([edge] if edge else [])
        assert nx.is_chordal(graph)
        for smoothing in 0, 1:
            assert np.exp(
                decomposable.log_joint(table, graph, cells, smoothing)
            ).sum() == pytest.approx(1)


def drawn(seed):
    """From the cliques {0, 1, 2} and {2, 3}, with 4 independent."""
    random = np.random.default_rng(seed)

    def noisy(values):
        return np.where(random.random(5000) < 0.2, 1 - values, values)

    sense = random.integers(0, 2, 5000)
    second = noisy(sense & (first := noisy(sense)))
    return Table(
        np.column_stack([sense, first, second, noisy(second), random.integers(0, 2, 5000)]), [2] * 5
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_a_known_model(seed):
    edges = set(decomposable.forward_search(drawn(seed), decomposable.independence(5)))
    assert edges == {(0, 1), (0, 2), (1, 2), (2, 3)}
    graph = decomposable.independence(5)
    graph.add_edges_from(edges)
    assert set(decomposable.connected(graph)) == {0, 1, 2, 3}


def test_the_estimate_is_cliques_over_separators():
    table = drawn(0)

    def share(*columns):
        return (table.rows[:, columns] == table.rows[0, columns]).all(axis=1).mean()

    found = decomposable.log_joint(
        table, nx.Graph([(0, 1), (0, 2), (1, 2), (2, 3)]), table.rows[:1], 0
    )
    assert np.exp(found) == pytest.approx(share(0, 1, 2) * share(2, 3) / share(2))


def test_a_word_is_no_collocation_for_its_own_example():
    local = " ".join(f"{name}=x" for name in LOCAL)
    words = ["cash once", "cash", "cash rare", "rare", "water", "water", "water cash", "other"]
    features = Features([f"{local} | {own}" for own in words], np.repeat([0, 1], 4), ["a", "b"])
    assert features.collocations == {"a": ["cash", "rare"], "b": ["water"]}
    assert features.rows[:4, -2].tolist() == [1, 1, 1, 0]
    assert features.encode([f"{local} | rare"])[0, -2:].tolist() == [1, 0]


def test_more_than_25_senses_get_naive_bayes(tmp_path):
    rows = [(f"The bank n{i % 26} v{i % 26}.", "bank", f"s{i % 26}") for i in range(104)]
    wsdcore.train(
        write_table(tmp_path / "x.csv", rows), tmp_path / "x.db", modules=["grling"], tune=False
    )
    classifier = Classifier.fitted(wsdcore.Store(tmp_path / "x.db"), "grling", "bank")
    assert (
        nx.utils.graphs_equal(classifier.final, classifier.naive_bayes) and classifier.first_k == []
    )
    assert wsdcore.load(tmp_path / "x.db").tag("The bank n7 v7.")[0].sense == "s7"


def test_the_diagnostics_and_the_picture(labels, tmp_path):
    wsdcore.train(labels, tmp_path / "x.db", modules=["grling"])
    assert sql(
        tmp_path / "x.db",
        "SELECT sum(n) FROM counts WHERE module = 'grling' AND context LIKE '%pos=NN %'",
    ) == [(12,)]
    result = CliRunner().invoke(
        cli.main, [str(tmp_path / "x.db"), "bank", "--plot", str(tmp_path / "x.svg")]
    )
    assert "Measure of feature set: 100.0%" in result.output
    assert "word+1" in (tmp_path / "x.svg").read_text()
