"""Everything that is written into a store's draft."""

import sqlite3
from collections.abc import Mapping

import numpy as np

from wsdcore import wordnet
from wsdcore.modules import Module
from wsdcore.store.counts import Tally
from wsdcore.store.reading import Setting

BUFFERED_ROWS = 3_000_000
UNTUNED_SMOOTHING = 1.0


def add_irregulars(db: sqlite3.Connection) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO irregulars VALUES (?, ?, ?)", sorted(wordnet.irregulars())
    )


def add_wordnet(db: sqlite3.Connection) -> None:
    add_irregulars(db)
    db.executemany("INSERT INTO synsets VALUES (?, ?, ?, ?)", wordnet.synsets())
    db.executemany("INSERT INTO senses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", wordnet.senses())
    db.execute("UPDATE model SET wordnet = ?", [wordnet.VERSION])


def add_module(db: sqlite3.Connection, module: Module, weight: float | None = None) -> None:
    """Enter a module. If another version of it did the counting, that is to be done again."""
    changed = "SELECT id FROM modules WHERE name = ? AND version != ?"
    for (stale,) in db.execute(changed, [module.name, module.version]).fetchall():
        db.execute("DELETE FROM tallies WHERE module_id = ?", [stale])
        db.execute("DELETE FROM contexts WHERE module_id = ?", [stale])
        db.execute(
            "UPDATE modules SET counted = 0, version = ? WHERE id = ?", [module.version, stale]
        )
    db.execute(
        "INSERT OR IGNORE INTO modules (name, package, version, weight, smoothing) "
        "VALUES (?, ?, ?, ?, ?)",
        [module.name, module.package, module.version, weight or module.weight, UNTUNED_SMOOTHING],
    )


def save_fitted(db: sqlite3.Connection, module_id: int, fitted: Mapping[str, bytes]) -> None:
    db.execute("DELETE FROM fitted WHERE module_id = ?", [module_id])
    rows = [(module_id, word, data) for word, data in sorted(fitted.items())]
    db.executemany("INSERT INTO fitted VALUES (?, ?, ?)", rows)


def save_settings(
    db: sqlite3.Connection, settings: Mapping[str, Setting], temperature: float
) -> None:
    db.execute("UPDATE model SET temperature = ?", [temperature])
    for s in settings.values():
        db.execute(
            "UPDATE modules SET weight = ?, smoothing = ? WHERE id = ?",
            [s.weight, s.smoothing, s.id],
        )
        db.execute("DELETE FROM word_smoothing WHERE module_id = ?", [s.id])
        rows = [(s.id, word, value) for word, value in s.word_smoothing.items()]
        db.executemany("INSERT INTO word_smoothing VALUES (?, ?, ?)", rows)


class TallyWriter:
    """Adds tallies to the store in large sorted runs, which SQLite takes fastest."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._columns: dict[int, dict[str, int]] = {}
        self._buffer: list[np.ndarray] = []

    def add(self, module_id: int, tally: Tally) -> None:
        if module_id not in self._columns:
            known = self._db.execute(
                "SELECT text, id FROM contexts WHERE module_id = ?", [module_id]
            )
            self._columns[module_id] = dict(known)
        columns = self._columns[module_id]
        new = sorted(context for context in tally.contexts if context not in columns)
        rows = [(module_id, columns.setdefault(context, len(columns)), context) for context in new]
        self._db.executemany("INSERT INTO contexts VALUES (?, ?, ?)", rows)
        self._buffer.append(
            np.insert(tally.numbered(columns), 1, module_id, axis=1).astype(np.int32)
        )
        if sum(map(len, self._buffer)) > BUFFERED_ROWS:
            self.flush()

    def flush(self) -> None:
        if not self._buffer:
            return
        rows, self._buffer = np.concatenate(self._buffer), []
        rows = rows[rows[:, 3] > 0]
        if not len(rows):
            return
        keys = np.ravel_multi_index(tuple(rows[:, :3].T), rows[:, :3].max(axis=0) + 1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        summed = rows[firsts]
        summed[:, 3] = np.bincount(groups, rows[:, 3])
        # Many rows to a statement: most of the cost of a row is the call, not the write.
        for chunk in np.split(summed, range(200, len(summed), 200)):
            values = ",".join(["(?, ?, ?, ?)"] * len(chunk))
            self._db.execute(
                f"INSERT INTO tallies VALUES {values} ON CONFLICT DO UPDATE SET n = n + excluded.n",
                chunk.ravel().tolist(),
            )
