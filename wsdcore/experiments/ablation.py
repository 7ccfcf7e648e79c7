"""Which modules help (Preiss, section 5.3.1). Each module's evidence is computed once."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import bdtr

from wsdcore import models, progress, read
from wsdcore.combine import combine
from wsdcore.document import batches
from wsdcore.errors import WsdError
from wsdcore.experiments.evaluation import cautions
from wsdcore.modules import Module
from wsdcore.store.reading import Store
from wsdcore.targets import Targets

SEARCHED = 7
MOST_SEARCHED = 12


@dataclass
class Worth:
    module: str
    smoothing: float | None
    weight: float
    alone: float  # F1 of the prior and this module
    without: float  # F1 of all the others
    p_value: float  # of the difference between all modules and all the others


@dataclass
class Subset:
    modules: tuple[str, ...]  # besides the prior
    f1: float
    p_value: float  # of its difference from all modules


@dataclass
class Ablation:
    prior: float
    full: float
    p_value: float  # of the difference between those two
    ranking: list[Worth]
    subsets: list[Subset]  # best first
    notes: list[str]


def ablate(
    corpus: str | Path,
    model: models.Model = "preiss",
    *,
    modules: Iterable[str] | None = None,
    key: str | os.PathLike[str] | None = None,
) -> Ablation:
    """Rank a model's modules, and try every subset of `modules`, or else of the best seven."""
    documents = [document for _, document in read.labelled([corpus], Path(key) if key else None)]
    tagger = models.load(model, Store(models.path(model)).settings)
    notes = cautions(tagger.store, documents)
    batch_targets = [
        Targets(t for t in tagger.targets(batch) if t.mark and t.mark.senses)
        for batch in progress.track(batches(documents), "Analysing")
    ]
    parts = [tagger.evidence(targets) for targets in progress.track(batch_targets, "Observing")]
    targets = Targets(target for batch in batch_targets for target in batch)
    evidence = {
        module: np.concatenate([part[module] for part in parts]) for module in tagger.modules
    }
    others = {module.name: module for module in tagger.modules if not module.prior}

    def correct(names: Collection[str]) -> np.ndarray:
        heard = {m: logs for m, logs in evidence.items() if m.prior or m.name in names}
        return targets.right[targets.best(combine(targets, heard, tagger.weights))]

    everything = correct(others)

    def worth(module: Module) -> Worth:
        rest = correct(others.keys() - {module.name})
        smoothing = tagger.store.settings[module.name].smoothing if module.smoothed else None
        return Worth(
            module.name,
            smoothing,
            tagger.weights[module],
            _f1(correct([module.name])),
            _f1(rest),
            mcnemar(everything, rest),
        )

    ranking = sorted(map(worth, others.values()), key=lambda found: -found.alone)
    names = [found.module for found in ranking[:SEARCHED]] if modules is None else list(modules)
    if strangers := set(names) - {module.name for module in tagger.modules}:
        raise WsdError(f"{model} has no module {min(strangers)}. It has: {', '.join(others)}.")
    if len(names := [name for name in names if name in others]) > MOST_SEARCHED:
        raise WsdError(f"{len(names)} modules have too many subsets. Name at most {MOST_SEARCHED}.")
    subsets = []
    for size in range(len(names) + 1):
        for subset in combinations(names, size):
            found = correct(subset)
            subsets.append(Subset(subset, _f1(found), mcnemar(everything, found)))
    subsets.sort(key=lambda subset: -subset.f1)
    nothing = correct([])
    return Ablation(
        _f1(nothing), _f1(everything), mcnemar(everything, nothing), ranking, subsets, notes
    )


def mcnemar(first: np.ndarray, second: np.ndarray) -> float:
    """The exact two-sided p-value for two systems' results on the same instances."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))


def _f1(correct: np.ndarray) -> float:
    return float(100 * correct.mean())  # every instance is answered
