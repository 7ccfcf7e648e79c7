"""What tagging reads from a store, and what the `distribution` and `fit` hooks receive."""

from __future__ import annotations

import copy
import sqlite3
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wsdcore.lexicon import Lexicon, Sense
from wsdcore.store import database
from wsdcore.targets import Targets

if TYPE_CHECKING:
    from wsdcore.store.counts import Counts, Tally


@dataclass
class Setting:
    """One module's row in the store."""

    id: int
    package: str
    weight: float
    smoothing: float
    word_smoothing: dict[str, float] = field(default_factory=dict)


class Store:
    def __init__(self, path: Path, db: sqlite3.Connection | None = None) -> None:
        self.path = path
        # One connection for all threads, so that they agree even if the file is replaced.
        self._db, self._lock = db or database.connect(path), threading.Lock()
        self.lexicon = Lexicon(self.query)
        model = self.query("SELECT wordnet, temperature FROM model")
        self.wordnet: str | None = model[0][0] if model else None
        self.temperature: float = model[0][1] if model else 1.0
        rows = self.query("SELECT name, id, package, weight, smoothing FROM modules ORDER BY name")
        self.settings = {name: Setting(*rest) for name, *rest in rows}
        by_id = {setting.id: setting for setting in self.settings.values()}
        for module_id, word, value in self.query("SELECT * FROM word_smoothing"):
            by_id[module_id].word_smoothing[word] = value
        self.cache: dict[Any, Any] = {}  # for modules: what they derive from this store
        self._counts: dict[str, Counts] = {}
        self._fitted: dict[str, Mapping[str, bytes]] = {}
        self._hidden: Counter[int] = Counter()

    def query(self, sql: str, *parameters: Any) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(sql, parameters).fetchall()
            except sqlite3.DatabaseError:
                with database.explained(self.path):
                    raise

    def close(self) -> None:
        self._db.close()

    def digests(self) -> set[str]:
        """The `Document.digest` of each document that it was trained on."""
        return {row[0].partition(".")[0] for row in self.query("SELECT digest FROM documents")}

    def frequency(self, sense: Sense) -> int:
        return max(0, sense.frequency - self._hidden.get(sense.id, 0))

    def counts(self, module: str) -> Counts:
        if module not in self._counts:
            from wsdcore.store.counts import Counts  # scipy is slow to load, and not all need it

            self._counts.setdefault(module, Counts(self.query, self._id(module), self._words))
        return self._counts[module]

    def fitted(self, module: str) -> Mapping[str, bytes]:
        """What the module's `fit` hook returned."""
        if module not in self._fitted:
            rows = self.query("SELECT word, data FROM fitted WHERE module_id = ?", self._id(module))
            self._fitted[module] = dict(rows)
        return self._fitted[module]

    def without(self, targets: Targets, tallies: Mapping[str, Tally]) -> Store:
        """A view in which these examples, whose counts are `tallies`, were never seen.

        Their tags leave the frequencies too, because WordNet's were counted on SemCor.
        """
        view = copy.copy(self)
        view.cache, view._fitted = {}, dict(self._fitted)
        view._hidden = self._hidden + Counter(sense.id for t in targets for sense in t.labels)
        less = {name: self.counts(name).without(tally) for name, tally in tallies.items()}
        view._counts = self._counts | less
        return view

    def refit(self, module: str, fitted: Mapping[str, bytes]) -> None:
        """Replace what a module fitted, in this view alone."""
        self._fitted[module] = fitted

    @cached_property
    def _words(self) -> np.ndarray:
        """By sense id, a number for the sense's word. `none` has 0."""
        groups = [ids for (ids,) in self.query("SELECT group_concat(id) FROM senses GROUP BY word")]
        ids = np.fromstring(",".join(groups), np.int32, sep=",")
        words = np.zeros(ids.max(initial=0) + 1, np.int32)
        words[ids] = np.repeat(
            np.arange(len(groups)) + 1, [group.count(",") + 1 for group in groups]
        )
        return words

    def _id(self, module: str) -> int | None:
        return self.settings[module].id if module in self.settings else None
