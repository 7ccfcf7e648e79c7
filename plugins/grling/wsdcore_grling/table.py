"""A contingency table, held as its rows, with the marginal counts of any set of variables."""

from collections.abc import Sequence
from functools import cache

import numpy as np

Variables = frozenset[int]


class Table:
    def __init__(self, rows: np.ndarray, sizes: Sequence[int]) -> None:
        self.rows, self.sizes = rows, sizes
        # A cell is known by a 64-bit hash, as its index could overflow with many variables.
        self._salts = np.random.default_rng(0).integers(0, 2**64, len(sizes), np.uint64) | 1
        self._marginal = cache(self._count_cells)
        self._branches = cache(self._count_branches)
        self.log_likelihood = cache(self._log_likelihood)

    def count(self, variables: Variables, rows: np.ndarray) -> np.ndarray:
        """How many of the table's rows agree with each of these on the variables."""
        cells, _, counts = self._marginal(variables)
        return _look_up(cells, counts, self._cells(variables, rows))

    def variety(self, variables: Variables, given: Variables, rows: np.ndarray) -> np.ndarray:
        """How many cells of `variables` were seen with each row's values of `given`."""
        return _look_up(*self._branches(variables, given), self._cells(given, rows))

    def _log_likelihood(self, variables: Variables) -> float:
        """Of these columns under their own maximum-likelihood estimate."""
        counts = self._marginal(variables)[2]
        return float(counts @ np.log(counts / len(self.rows)))

    def freedom(self, u: int, v: int, given: Variables) -> int:
        """The parameters that a dependency of u and v adds, counting only values that were seen."""
        rows, columns = (self._branches(given | {variable}, given)[1] for variable in (u, v))
        return int((rows - 1) @ (columns - 1))

    def _cells(self, variables: Variables, rows: np.ndarray) -> np.ndarray:
        columns = sorted(variables)
        return rows[:, columns].astype(np.uint64) @ self._salts[columns]

    def _count_cells(self, variables: Variables) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.unique(self._cells(variables, self.rows), return_index=True, return_counts=True)

    def _count_branches(
        self, variables: Variables, given: Variables
    ) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(
            self._cells(given, self.rows[self._marginal(variables)[1]]), return_counts=True
        )


def _look_up(cells: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    return np.where(cells[places] == wanted, values[places], 0)
