"""Choosing smoothing values (Preiss, section 3), then weights and a temperature.

All three minimise log loss on examples that the counts are made to forget.
"""

import os
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from wsdcore import lidstone, progress, read
from wsdcore.errors import WsdError
from wsdcore.examples import Examples
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import Finder
from wsdcore.modules import Module, components_of, resolve
from wsdcore.store import database, writing
from wsdcore.store.reading import Setting, Store
from wsdcore.targets import Targets

SMOOTHINGS = 2.0 ** np.arange(10, -11, -1)  # from 1024, halving
FREQUENT = 50  # development examples that earn a word its own smoothing value
FOLDS = 5
SMALL_STORE = 20_000  # labels up to which all are cross-validated, rather than a tenth held out
MOST_HELD_OUT = 40_000
BROAD = 500  # different words
LEAST_WEIGHT = 0.01
# How hard a weight is held to its starting value, in units of one example's log loss.
PULL = 2.0

Fold = tuple[Store, Sequence[int]]  # examples, and a store that has not seen them


@dataclass
class Tuning:
    settings: dict[str, Setting]
    temperature: float
    examples: int  # held out
    accuracy: float  # on those, as a percentage
    baseline: float  # of the prior alone
    curves: dict[str, list[float]]  # each count module's accuracy at each of SMOOTHINGS


def tune(store: str | os.PathLike[str], corpus: str | Path | None = None) -> Tuning:
    """Tune a store on a corpus, or else on its own examples. Nothing is counted again."""
    path = Path(store)
    database.connect(path).close()
    with database.editing(path) as db:
        draft = Store(path, db)
        modules = resolve(draft.settings, draft)
        tuning = (
            _on_corpus(db, draft, modules, corpus)
            if corpus
            else on_own_examples(db, draft, modules)
        )
        if tuning is None:
            raise WsdError(
                f"{corpus or path} has too few examples of ambiguous words to tune on. "
                "Name a corpus that is labelled with this store's senses."
            )
        return tuning


def on_own_examples(
    db: sqlite3.Connection, store: Store, modules: Sequence[Module], loaded: Examples | None = None
) -> Tuning | None:
    """Tune and save. `loaded` is all of the store's examples, if they are in memory already."""
    ids = [i for (i,) in store.query("SELECT id FROM documents ORDER BY digest")]
    labels = store.query("SELECT count(*) FROM labels")[0][0]
    if labels <= SMALL_STORE or len(ids) < 10:
        examples = loaded or Examples.stored(store, sorted(ids), modules)
        splits = examples.folds(range(len(examples)), FOLDS)
        splits = splits if len(splits) > 1 else []
    else:
        held_out = set(ids[:: max(10, labels // MOST_HELD_OUT)])
        needed = ids if any(module.fits for module in modules) else held_out
        examples = loaded or Examples.stored(store, sorted(needed), modules)
        splits = [
            [
                i
                for i, t in enumerate(examples.targets)
                if t.mark and int(t.mark.id or 0) in held_out
            ]
        ]
    folds = [
        (examples.unseen(store, split), split)
        for split in progress.track(splits, "Cross-validating", len(splits))
    ]
    return _saved(db, choose(examples, folds))


def _on_corpus(
    db: sqlite3.Connection, store: Store, modules: Sequence[Module], corpus: str | Path
) -> Tuning | None:
    known = store.digests()
    documents = [d for _, d in read.labelled([corpus]) if d.digest() not in known]
    if not documents:  # the store was trained on all of it, so part must be held out
        return on_own_examples(db, store, modules)
    total = sum(len(document.marks or ()) for document in documents)
    documents = documents[:: 1 + total // MOST_HELD_OUT]
    docs = analysis.analyse(documents, components_of(modules))
    examples = Examples(Finder(store.lexicon).targets(documents, docs), modules)
    in_semcor = {
        doc
        for doc, document in zip(docs, documents, strict=True)
        if document.name.startswith("br-")
    }
    view = store.without(Targets(t for t in examples.targets if t.doc in in_semcor), {})
    return _saved(db, choose(examples, [(view, range(len(examples)))]))


def _saved(db: sqlite3.Connection, tuning: Tuning | None) -> Tuning | None:
    if tuning:
        writing.save_settings(db, tuning.settings, tuning.temperature)
    return tuning


def choose(examples: Examples, folds: Sequence[Fold]) -> Tuning | None:
    """The best settings, or None where no example has a choice of senses."""
    parts = [
        (store, examples.targets.take(indices), indices) for store, indices in folds if indices
    ]
    targets = Targets(target for _, part, _ in parts for target in part)
    if not (targets.sizes > 1).any():
        return None
    whole = parts[0][0]
    settings = {name: replace(setting) for name, setting in whole.settings.items()}
    evidence = {
        m: np.concatenate(
            [m.evidence(part, examples.contexts(m, i), store) for store, part, i in parts]
        )
        for m in examples.modules
        if not m.smoothed
    }
    prior = sum((evidence[m] for m in evidence if m.prior), np.zeros(len(targets.right)))
    curves = {}
    counting = [module for module in examples.modules if module.smoothed]
    for module in progress.track(counting, "Tuning", len(counting)):
        matches = [
            lidstone.Matches(module.name, part, examples.contexts(module, i), store)
            for store, part, i in parts
        ]
        setting = settings[module.name]
        curves[module.name] = _smooth(setting, targets, prior, matches)
        values = [lidstone.smoothing(part, setting) for _, part, _ in parts]
        evidence[module] = np.concatenate(
            [m.log_likelihood(v) for m, v in zip(matches, values, strict=True)]
        )

    logs = np.stack([targets.normalise(evidence[module]) for module in examples.modules])
    # A few words cannot speak for all of WordNet, so they leave its modules as they are.
    narrow = whole.wordnet is not None and len(set(targets.words)) < BROAD
    temperature = whole.temperature if narrow else 1
    weights = _weigh(targets, logs / temperature, examples.modules, whole, narrow)
    for module, weight in zip(examples.modules, weights.tolist(), strict=True):
        settings[module.name].weight = weight
    combined = weights @ logs

    def heated(log_t: float) -> float:
        return float(_losses(targets, combined / np.exp(log_t)).sum() + PULL * log_t**2)

    if not narrow:
        temperature = float(np.exp(minimize_scalar(heated, bounds=(-3, 3)).x))
    return Tuning(
        settings,
        temperature,
        len(targets),
        _accuracy(targets, combined),
        _accuracy(targets, prior),
        curves,
    )


def _smooth(
    setting: Setting, targets: Targets, prior: np.ndarray, matches: Sequence[lidstone.Matches]
) -> list[float]:
    """Set a module's smoothing values, and return its accuracy at each value tried."""
    # A module is judged at about the weight that it will get. At full weight, the window's
    # dozens of dependent contexts would be smoothed until it said nothing.
    weight = 1 / max(2, np.mean([match.contexts_per_target for match in matches]))
    accuracies, columns = [], []
    for value in SMOOTHINGS:
        logs = prior + weight * np.concatenate([match.log_likelihood(value) for match in matches])
        accuracies.append(_accuracy(targets, logs))
        columns.append(_losses(targets, logs))
    losses, words = np.array(columns), np.array(targets.words)
    seen = Counter(words[targets.sizes > 1].tolist())
    frequent = [word for word in sorted(seen) if seen[word] >= FREQUENT and len(seen) > 1]
    setting.word_smoothing = {word: _best(losses[:, words == word]) for word in frequent}
    others = ~np.isin(words, frequent) & (targets.sizes > 1)
    setting.smoothing = _best(losses[:, others] if others.sum() >= FREQUENT else losses)
    return accuracies


def _best(losses: np.ndarray) -> float:
    """The best value. The paper stops halving at the first rise, but some curves have two dips."""
    return float(SMOOTHINGS[losses.sum(axis=1).argmin()])


def _weigh(
    targets: Targets, logs: np.ndarray, modules: Sequence[Module], store: Store, narrow: bool
) -> np.ndarray:
    """Weights from 0 up. With few examples they stay near those that the modules declare."""
    declared = np.array([module.trusted for module in modules])
    # Modules that declare none overlap, so they share one unit, and must earn any more.
    others = max(1, (~declared).sum())
    start = np.where(declared, [module.weight for module in modules], 1 / others)
    pull = PULL * np.where(declared, 1, others)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        combined = weights @ logs
        among_right = targets.normalise(np.where(targets.right, combined, -np.inf))
        slope = logs @ (np.exp(targets.normalise(combined)) - np.exp(among_right))
        penalty = pull @ (weights - start) ** 2
        return _losses(targets, combined).sum() + penalty, slope + 2 * pull * (weights - start)

    def bounds(module: Module) -> tuple[float, float | None]:
        if not store.wordnet:
            return 0, None
        if not module.knows_none:
            return LEAST_WEIGHT, None
        # Running text needs these to judge `none`, though no example is labelled so.
        now = store.settings[module.name].weight
        return (now, now) if narrow else (module.weight / 2, None)

    weights = minimize(loss, start, jac=True, bounds=list(map(bounds, modules))).x
    if store.wordnet:
        return weights
    silent = np.array([np.allclose(row, targets.spread(row[targets.firsts])) for row in logs])
    return np.where(silent | (weights < LEAST_WEIGHT), 0, weights)  # these need not even run


def _losses(targets: Targets, logs: np.ndarray) -> np.ndarray:
    right = np.where(targets.right, targets.normalise(logs), -np.inf)
    return -np.logaddexp.reduceat(right, targets.firsts)


def _accuracy(targets: Targets, logs: np.ndarray) -> float:
    return float(100 * targets.right[targets.best(logs)].mean())
