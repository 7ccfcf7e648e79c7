"""From a target's state to a score for each of its candidates."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from wsdcore import Targets
from wsdcore.lexicon import Candidates
from wsdcore.wordnet import synset_id
from wsdcore_encoder import traits

CANDIDATES_AT_ONCE = 2048  # so that their vectors stay in the processor's cache


class Head:
    def __init__(self, trained: Mapping[str, np.ndarray]) -> None:
        self.trained = trained
        self._matrices = {
            name: trained[name].astype(np.float32)
            for name in ("hidden", "hidden_bias", "output", "output_bias", "direct")
        }
        self._rows = lru_cache(50_000)(self._find_rows)

    def standardise(self, states: np.ndarray) -> np.ndarray:
        return (states - self.trained["mean"]) / self.trained["spread"]

    def words(self, x: np.ndarray, hints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each target's unit vector among the senses, and its score for each kind of reading."""
        m = self._matrices
        hidden = np.hstack([x, hints]) @ m["hidden"] + m["hidden_bias"]
        hidden *= 0.5 + 0.5 * np.tanh(hidden * (0.7978846 + 0.0356774 * hidden * hidden))  # GELU
        output = hidden @ m["output"] + m["output_bias"]
        return unit(output[:, : -traits.SLOTS] + x @ m["direct"]), output[:, -traits.SLOTS :]

    def scores(self, targets: Targets, words: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """Flat log-evidence. A user's own senses have no vectors, and get 0."""
        owners = targets.spread(np.arange(len(targets)))
        rows = np.concatenate([self._rows(target.candidates) for target in targets])
        known = (rows >= 0) | (targets.sense_ids == 0)
        return self._matches(words, owners, rows) + kinds[owners, traits.slots(targets)] * known

    def _matches(self, words: np.ndarray, owners: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each candidate, its target's vector times its own, or 0 where its row is -1."""
        found = np.zeros(len(rows), np.float32)
        for start in range(0, len(rows), CANDIDATES_AT_ONCE):
            part = slice(start, start + CANDIDATES_AT_ONCE)
            vectors = self.trained["vectors"][rows[part]].astype(np.float32)
            found[part] = np.einsum("ij,ij->i", words[owners[part]], vectors)
        return found * self.trained["scales"][rows] * (rows >= 0)

    def _find_rows(self, candidates: Candidates) -> np.ndarray:
        """A synset with no vector of its own has that of its lexicographer file."""
        synsets = self.trained["synsets"]
        rows = []
        for sense in candidates.senses:
            if sense.offset is None or sense.pos is None:
                rows.append(-1)
                continue
            wanted = synset_id(sense.pos, sense.offset)
            row = int(synsets.searchsorted(wanted))
            known = row < len(synsets) and synsets[row] == wanted
            rows.append(row if known else len(synsets) + traits.lexicographer_file(sense.key))
        return np.array(rows)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
