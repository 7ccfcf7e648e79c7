"""One word's classifier: the Naive Mix of the models that the search finds."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import islice

import networkx as nx
import numpy as np
from scipy.special import softmax

from wsdcore import Store, WsdError
from wsdcore.lexicon import Sense
from wsdcore_grling import decomposable
from wsdcore_grling.decomposable import SENSE
from wsdcore_grling.features import Features
from wsdcore_grling.table import Table

FIRST_K = 12
MOST_SENSES = 25  # above this, plain naive Bayes


@dataclass
class Search:
    """The edges in the order that they were added. This is all that `fit` saves."""

    from_naive_bayes: list[tuple[int, int]]
    from_independence: list[tuple[int, int]]

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self)).encode()


class Classifier:
    def __init__(self, store: Store, module: str, word: str) -> None:
        counts = store.counts(module)
        seen = {s: found for s in store.lexicon.of_lemma(word, None) if (found := counts.of(s))}
        self.senses: list[Sense] = sorted((s for s in seen if s.word == word), key=lambda s: s.key)
        examples = [
            (i, line)
            for i, s in enumerate(self.senses)
            for line, n in sorted(seen[s].items())
            for _ in range(n)
        ]
        labels, lines = zip(*examples, strict=True)
        self.features = Features(lines, np.array(labels), [sense.key for sense in self.senses])
        self.table = Table(self.features.rows, self.features.sizes)
        self.prior = np.bincount(labels) / len(labels)
        self.naive_bayes = decomposable.naive_bayes(len(self.features.names))
        self.independence = decomposable.independence(len(self.features.names))
        self.search = Search([], [])

    @classmethod
    def fitted(cls, store: Store, module: str, word: str) -> "Classifier":
        if word not in (saved := store.fitted(module)):
            words = ", ".join(sorted(saved)[:20]) or "none"
            raise WsdError(f"{store.path} has no {module} model for {word!r}. It has: {words}.")
        classifier = cls(store, module, word)
        classifier.search = Search(**json.loads(saved[word]))
        return classifier

    def run_search(self) -> Search:
        if len(self.senses) > MOST_SENSES:
            return Search([], [])
        return Search(
            list(decomposable.forward_search(self.table, self.naive_bayes)),
            list(islice(decomposable.forward_search(self.table, self.independence), FIRST_K)),
        )

    @property
    def final(self) -> nx.Graph:
        return _with_edges(self.naive_bayes, self.search.from_naive_bayes)

    @property
    def first_k(self) -> list[nx.Graph]:
        edges = self.search.from_independence
        return [_with_edges(self.independence, edges[: k + 1]) for k in range(len(edges))]

    def posterior(self, lines: Sequence[str]) -> np.ndarray:
        """The Naive Mix: three sets of models, each with an equal say."""
        rows = self.features.encode(lines)
        sets = filter(None, [[self.naive_bayes], [self.final], self.first_k])
        return np.mean([np.mean([self._under(g, rows) for g in graphs], 0) for graphs in sets], 0)

    def measure_of_form(self) -> float:
        """The final model's accuracy on its own training data, where sparsity cannot hurt."""
        return self._self_test(self.final)

    def measure_of_feature_set(self) -> float:
        """The same under complete dependence, where only the features can be at fault."""
        return self._self_test(nx.complete_graph(len(self.features.names)))

    def _self_test(self, graph: nx.Graph) -> float:
        rows = self.table.rows
        return float(100 * (self._under(graph, rows, 0).argmax(axis=1) == rows[:, SENSE]).mean())

    def _under(self, graph: nx.Graph, rows: np.ndarray, smoothing: float = 1) -> np.ndarray:
        each = np.repeat(rows, len(self.senses), axis=0)
        each[:, SENSE] = np.tile(np.arange(len(self.senses)), len(rows))
        logs = decomposable.log_joint(self.table, decomposable.connected(graph), each, smoothing)
        return softmax(logs.reshape(len(rows), -1), axis=1)


def _with_edges(start: nx.Graph, edges: Sequence[tuple[int, int]]) -> nx.Graph:
    graph = start.copy()
    graph.add_edges_from(edges)
    return graph
