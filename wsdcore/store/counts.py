"""One module's counts in memory: a sparse matrix of senses by contexts, filled on demand."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wsdcore.lexicon import Sense


@dataclass(frozen=True)
class Tally:
    """The counts of a batch, compact enough to send between processes."""

    contexts: list[str]
    rows: np.ndarray  # sense id, index in `contexts`, n

    @classmethod
    def of(cls, rows: Iterable[tuple[str, str, str, int]], ids: Mapping[tuple[str, str], int]) -> Tally:
        seen: dict[str, int] = {}
        flat: list[int] = []
        for word, key, context, n in rows:
            flat += (ids[word, key], seen.setdefault(context, len(seen)), n)
        numbers = np.array(flat or np.zeros(0, int))
        if numbers.dtype.kind != "i" or (numbers < 0).any():
            raise ValueError("a count must be a whole number from 0 up")
        if not all(isinstance(context, str) for context in seen):
            raise TypeError("a context must be a string")
        return cls(list(seen), numbers.reshape(-1, 3))

    def numbered(self, columns: Mapping[str, int]) -> np.ndarray:
        """The rows with a store's context ids, less any context that it lacks."""
        ids = np.array([columns.get(context, -1) for context in self.contexts], np.int64)
        rows = np.column_stack([self.rows[:, 0], ids[self.rows[:, 1]], self.rows[:, 2]])
        return rows[rows[:, 1] >= 0]


class Counts:
    def __init__(self, query: Callable[..., list[Any]], module_id: int | None) -> None:
        self._query, self._module_id = query, module_id
        rows = query("SELECT text FROM contexts WHERE module_id = ? ORDER BY id", module_id)
        self.contexts: list[str] = [text for (text,) in rows]
        self.columns = {text: i for i, text in enumerate(self.contexts)}
        senses = (query("SELECT max(id) FROM senses")[0][0] or 0) + 1
        self._matrix = csr_array((senses, max(1, len(self.contexts))), dtype=np.int32)
        self._totals = np.zeros(senses, np.int64)
        self._loaded = np.zeros(senses, bool)
        self._lock = threading.Lock()

    def table(self, sense_ids: np.ndarray) -> tuple[csr_array, np.ndarray]:
        """The matrix and its row sums, complete for at least these senses."""
        with self._lock:
            missing = np.unique(sense_ids[~self._loaded[sense_ids]])
            if len(missing):
                self._add(self._read(missing))
                self._loaded[missing] = True
            return self._matrix, self._totals

    def of(self, sense: Sense) -> dict[str, int]:
        """The contexts seen with one sense."""
        matrix, _ = self.table(np.array([sense.id]))
        row = slice(*matrix.indptr[sense.id : sense.id + 2])
        pairs = zip(matrix.indices[row].tolist(), matrix.data[row].tolist(), strict=True)
        return {self.contexts[column]: n for column, n in pairs if n}

    def without(self, tally: Tally) -> Counts:
        """These counts as if the tally's examples had never been seen."""
        less = object.__new__(Counts)
        self.table(tally.rows[:, 0])
        less.__dict__ = self.__dict__ | {"_loaded": self._loaded.copy(), "_lock": threading.Lock()}
        less._add(tally.numbered(self.columns) * [1, 1, -1])
        less._matrix.data.clip(min=0, out=less._matrix.data)
        less._totals.clip(min=0, out=less._totals)
        return less

    def _read(self, sense_ids: np.ndarray) -> np.ndarray:
        # One string for each sense reaches numpy several times faster than a tuple for each row.
        rows = self._query(
            "SELECT group_concat(sense_id || ',' || context_id || ',' || n) FROM tallies "
            "WHERE sense_id IN (SELECT value FROM json_each(?)) AND module_id = ? GROUP BY sense_id",
            json.dumps(sense_ids.tolist()),
            self._module_id,
        )
        return np.fromstring(",".join(text for (text,) in rows), np.int32, sep=",").reshape(-1, 3)

    def _add(self, rows: np.ndarray) -> None:
        senses, contexts, n = rows.astype(np.int32).T
        self._matrix = self._matrix + csr_array((n, (senses, contexts)), self._matrix.shape)
        self._totals = self._totals + np.bincount(senses, n, len(self._totals)).astype(np.int64)
