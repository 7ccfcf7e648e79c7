"""Labelled targets in memory, observed once, and views of a store that has not seen some."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wsdcore import progress
from wsdcore.modules import Module, components_of
from wsdcore.store import shards
from wsdcore.store.reading import Store
from wsdcore.targets import Targets


class Examples:
    def __init__(self, targets: Targets, modules: Sequence[Module]) -> None:
        # A user's labels may since have replaced the WordNet senses of an older example.
        self.targets = Targets(t for t in targets if any(s in t.senses for s in t.labels))
        self.modules = modules
        self._contexts: dict[Module, list[Any]] = {}

    @classmethod
    def stored(cls, store: Store, ids: Iterable[int], modules: Sequence[Module]) -> Examples:
        found = (
            shards.analysed(shard, components_of(modules))[0] for shard in shards.shards(store, ids)
        )
        return cls(
            Targets(t for targets in progress.track(found, "Reading examples") for t in targets),
            modules,
        )

    def __len__(self) -> int:
        return len(self.targets)

    def contexts(self, module: Module, indices: Iterable[int]) -> list[Any]:
        if module not in self._contexts:
            docs = list(self.targets.docs.values())
            groups = [
                [i for own in docs[k : k + 100] for i in own] for k in range(0, len(docs), 100)
            ]
            self._contexts[module] = [
                context
                for group in progress.track(groups, f"Observing with {module.name}", len(groups))
                for context in module.observe(self.targets.take(group))
            ]
        return [self._contexts[module][i] for i in indices]

    def fit(self, module: Module, indices: Sequence[int], store: Store) -> dict[str, bytes]:
        if not len(indices):
            return {}
        return dict(module.fit(self.targets.take(indices), self.contexts(module, indices), store))

    def unseen(self, store: Store, hidden: Sequence[int]) -> Store:
        """The store as it would be without these examples: counts subtracted, and fitted again."""
        targets = self.targets.take(hidden)
        tallies = {
            m.name: m.count(targets, self.contexts(m, hidden)) for m in self.modules if m.counts
        }
        view = store.without(targets, tallies)
        rest = sorted(set(range(len(self))) - set(hidden))
        for module in (module for module in self.modules if module.fits):
            view.refit(module.name, self.fit(module, rest, view))
        return view

    def folds(self, among: Iterable[int], k: int) -> list[list[int]]:
        """Split by document, shuffled with a seed, and with each sense spread evenly."""
        chosen = set(among)

        def order(indices: list[int]) -> tuple[str, str, bytes]:
            first = self.targets[indices[0]]
            return (
                first.labels[0].word,
                first.labels[0].key,
                hashlib.sha256(first.doc.text.encode()).digest(),
            )

        docs = sorted((own for own in self.targets.docs.values() if own[0] in chosen), key=order)
        return [sorted(np.concatenate(docs[i::k]).tolist()) for i in range(min(k, len(docs)))]
