"""One module's counts in memory: a sparse matrix of senses by contexts, filled on demand."""

from __future__ import annotations

import copy
import json
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsdcore.lexicon import Sense


@dataclass(frozen=True)
class Tally:
    """The counts of a batch, compact enough to send between processes."""

    contexts: list[str]
    rows: np.ndarray  # sense id, index in `contexts`, n

    @classmethod
    def of(
        cls, rows: Iterable[tuple[str, str, str, int]], ids: Mapping[tuple[str, str], int]
    ) -> Tally:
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


class Table(NamedTuple):
    matrix: csr_array
    totals: np.ndarray  # by sense id: the sum of its counts
    variety: np.ndarray  # by sense id: how many contexts its word was seen in


class Counts:
    def __init__(
        self, query: Callable[..., list[Any]], module_id: int | None, words: np.ndarray
    ) -> None:
        """`words` numbers each sense's word, by sense id."""
        self._query, self._module_id, self._words = query, module_id, words
        rows = query("SELECT text FROM contexts WHERE module_id = ? ORDER BY id", module_id)
        self.contexts: list[str] = [text for (text,) in rows]
        self.columns = {text: i for i, text in enumerate(self.contexts)}
        matrix = csr_array((len(words), max(1, len(self.contexts))), dtype=np.int32)
        self._table = Table(matrix, *np.zeros((2, len(words)), np.int32))
        self._loaded = np.zeros(len(words), bool)
        self._lock = threading.Lock()

    def table(self, sense_ids: np.ndarray) -> Table:
        """The counts, complete for at least the words of these senses."""
        with self._lock:
            if len(missing := sense_ids[~self._loaded[sense_ids]]):
                senses = self._with_siblings(missing)
                self._add(self._read(senses), senses)
                self._loaded[senses] = True
            return self._table

    def of(self, sense: Sense) -> dict[str, int]:
        """The contexts seen with one sense."""
        matrix = self.table(np.array([sense.id])).matrix
        row = slice(*matrix.indptr[sense.id : sense.id + 2])
        pairs = zip(matrix.indices[row].tolist(), matrix.data[row].tolist(), strict=True)
        return {self.contexts[column]: n for column, n in pairs}

    def without(self, tally: Tally) -> Counts:
        """These counts as if the tally's examples had never been seen."""
        self.table(tally.rows[:, 0])
        less = copy.copy(self)
        less._loaded = self._loaded.copy()
        less._add(tally.numbered(self.columns) * [1, 1, -1], self._with_siblings(tally.rows[:, 0]))
        return less

    def _with_siblings(self, sense_ids: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self._words, self._words[sense_ids], kind="table"))

    def _read(self, sense_ids: np.ndarray) -> np.ndarray:
        # One string for each sense reaches numpy several times faster than a tuple for each row.
        rows = self._query(
            "SELECT sense_id, count(*), group_concat(context_id), group_concat(n) FROM tallies "
            "WHERE sense_id IN (SELECT value FROM json_each(?)) AND module_id = ? GROUP BY 1",
            json.dumps(sense_ids.tolist()),
            self._module_id,
        )
        if not rows:
            return np.zeros((0, 3), np.int32)
        senses, sizes, *columns = zip(*rows, strict=True)
        numbers = [np.fromstring(",".join(column), np.int32, sep=",") for column in columns]
        return np.column_stack([np.repeat(np.array(senses, np.int32), sizes), *numbers])

    def _add(self, rows: np.ndarray, senses: np.ndarray) -> None:
        """Add rows, which belong to `senses`: all the senses of some words."""
        matrix, totals, variety = self._table
        row, column, n = rows.astype(np.int32).T
        matrix = matrix + csr_array((n, (row, column)), matrix.shape)
        if (n < 0).any():
            matrix.data.clip(min=0, out=matrix.data)  # a module may have changed since it counted
            matrix.eliminate_zeros()
        changed, totals, variety = matrix[senses], totals.copy(), variety.copy()
        words, word = np.unique(self._words[senses], return_inverse=True)
        merge = csr_array(
            (np.ones(len(senses), np.int32), (word, np.arange(len(senses)))),
            (len(words), len(senses)),
        )
        totals[senses], variety[senses] = (
            changed.sum(axis=1),
            np.diff((merge @ changed).indptr)[word],
        )
        self._table = Table(matrix, totals, variety)
