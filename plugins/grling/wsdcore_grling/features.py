"""The features of Table I, and the collocation sets.

An example's context is all of its features in one readable line, with its sentence's other words
after a bar. The counts of those lines are the full contingency table, so they are enough to
estimate any decomposable model.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from wsdcore import Targets
from wsdcore.targets import lemma, tag

TAGS = {"pos-2": -2, "pos-1": -1, "pos": 0, "pos+1": 1, "pos+2": 2}
WORDS = {"word-2": -2, "word-1": -1, "word+1": 1, "word+2": 2}
LOCAL = [*TAGS, *WORDS]
GAIN = 0.2
LEAST_SIGHTINGS = 2
REACH = 100  # tokens either side, for text that has no full stops


def observe(targets: Targets) -> list[str]:
    columns = [targets.neighbours(offset, tag) for offset in TAGS.values()]
    columns += [targets.neighbours(offset, lemma) for offset in WORDS.values()]
    lines = []
    for target, values in zip(targets, zip(*columns, strict=True), strict=True):
        sentence, doc = target.token.sent, target.doc
        left = doc[max(sentence.start, target.start - REACH) : target.start]
        right = doc[target.end : min(sentence.end, target.end + REACH)]
        words = {lemma(token) for token in (*left, *right) if token.is_alpha and not token.is_stop}
        local = [
            f"{name}={''.join(value.split())}" for name, value in zip(LOCAL, values, strict=True)
        ]
        lines.append(" ".join([*local, "|", *sorted(words)]))
    return lines


class Features:
    """A word's examples as rows of integers: the sense, the local features, the collocations."""

    def __init__(self, lines: Sequence[str], senses: np.ndarray, keys: Sequence[str]) -> None:
        self.names = ["sense", *LOCAL, *(f"coll {key}" for key in keys)]
        fields = [line.split(" ") for line in lines]
        self._values = [_numbered(row[i] for row in fields) for i in range(len(LOCAL))]
        self._words = _numbered(word for row in fields for word in row[len(LOCAL) + 1 :])
        # Each local feature has one more value, for all that training never saw.
        self.sizes = [len(keys), *(len(values) + 1 for values in self._values), *[2] * len(keys)]

        local, present = self._parse(lines)
        is_sense = np.eye(len(keys))[senses]
        together, totals = present.T @ is_sense, is_sense.sum(axis=0)
        self._sets = _gains(together, totals[None])
        self.collocations = {
            key: [word for word, i in self._words.items() if self._sets[i, s]]
            for s, key in enumerate(keys)
        }
        # A rare word passes the rule thanks to its own example, as no word in new text can. So
        # each training example is judged by the sets that the others would have chosen.
        example, word = present.nonzero()
        chosen = _gains(together[word] - is_sense[example], totals - is_sense[example])
        collocated = np.zeros(is_sense.shape, bool)
        np.logical_or.at(collocated, example, chosen)
        self.rows = np.column_stack([senses, local, collocated])

    def encode(self, lines: Sequence[str]) -> np.ndarray:
        """Rows for new examples, with 0 for the sense."""
        local, present = self._parse(lines)
        return np.column_stack([np.zeros(len(lines), int), local, present @ self._sets > 0])

    def _parse(self, lines: Sequence[str]) -> tuple[np.ndarray, csr_array]:
        fields = [line.split(" ") for line in lines]
        local = [
            [known.get(row[i], len(known)) for i, known in enumerate(self._values)]
            for row in fields
        ]
        pairs = [
            (i, self._words[w])
            for i, row in enumerate(fields)
            for w in row[len(LOCAL) + 1 :]
            if w in self._words
        ]
        places = np.array(pairs, int).reshape(-1, 2).T
        return np.array(local), csr_array(
            (np.ones(len(pairs)), places), (len(lines), len(self._words))
        )


def _gains(together: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Whether (P(S | W) - P(S)) / P(S) >= 20%, for rows of counts by sense (footnote 3)."""
    seen, examples = together.sum(axis=1, keepdims=True), totals.sum(axis=1, keepdims=True)
    passes = together * examples >= (1 + GAIN) * totals * seen - 1e-9
    return passes & (together >= LEAST_SIGHTINGS)


def _numbered(values: Iterable[str]) -> dict[str, int]:
    return {value: i for i, value in enumerate(sorted(set(values)))}
