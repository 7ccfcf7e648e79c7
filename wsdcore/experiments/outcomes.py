"""How a model did on each instance, and the evaluation that sums those up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wsdcore.errors import WsdError
from wsdcore.experiments import scoring
from wsdcore.experiments.scoring import Instance, Report, Score
from wsdcore.store.reading import Store
from wsdcore.targets import Target

BINS = 10


@dataclass(frozen=True)
class Outcome(Instance):
    first_sense: float | None = None  # the baselines' credits
    random: float | None = None
    confidence: float | None = None  # of the best sense, where there was a choice
    correct: bool = False
    p_right: float = 0.0
    rare: bool = False  # no right sense is its word's first


@dataclass(kw_only=True)
class Evaluation(Report):
    ece: float
    log_loss: float  # over the instances that had a right candidate
    not_first_sense: Score
    reliability: list[tuple[float, float, int]]  # each bin's confidence, accuracy and size


def outcome(
    name: str,
    right: Sequence[str],
    target: Target | None,
    p: np.ndarray,
    store: Store,
    log_odds: float | None,
) -> Outcome:
    known = [sense for key in right if (sense := store.lexicon.by_key(key))]
    rare = bool(known) and all(sense.rank > 1 for sense in known)
    if target is None:
        return Outcome(name, right, None, rare=rare)
    wanted = {key.casefold() for key in right} | ({"none"} if "U" in right else set())
    hits = np.array([sense.key.casefold() in wanted for sense in target.senses])
    best = int(p.argmax())
    kept = np.arange(len(p)) == best if log_odds is None else p >= p[best] * np.exp(-log_odds)
    # The baselines get the lemma and the part of speech that the model got.
    chosen = target.senses[best]
    reading = [
        i
        for i, s in enumerate(target.senses)
        if s.own or (s.word, s.pos) == (chosen.word, chosen.pos)
    ]
    first = min(reading, key=lambda i: (target.senses[i].rank, -store.frequency(target.senses[i])))
    return Outcome(
        name,
        right,
        float(p[kept & hits].sum() / p[kept].sum()),
        first_sense=float(hits[first]),
        random=float(hits[reading].mean()),
        confidence=float(p[best]) if len(p) > 1 else None,
        correct=bool(hits[best]),
        p_right=float(p[hits].sum()),
        rare=rare or (chosen.own and not hits[first]),
    )


def summarise(outcomes: Sequence[Outcome], notes: list[str]) -> Evaluation:
    if not outcomes:
        raise WsdError("no instance has a right sense to score against. Check the key.")
    choices = np.array([(o.confidence, o.correct) for o in outcomes if o.confidence is not None])
    confidence, correct = choices.reshape(-1, 2).T
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    reliability = [
        (
            float(confidence[bins == i].mean()),
            float(correct[bins == i].mean()),
            int((bins == i).sum()),
        )
        for i in np.unique(bins)
    ]
    baselines = {
        "first sense": scoring.report([Instance(o.id, o.right, o.first_sense) for o in outcomes]),
        "random": scoring.report([Instance(o.id, o.right, o.random) for o in outcomes]),
    }
    return Evaluation(
        **vars(replace(scoring.report(outcomes), baselines=baselines, notes=notes)),
        ece=sum(abs(said - was) * n for said, was, n in reliability) / max(1, len(bins)),
        log_loss=float(np.mean([-np.log(o.p_right) for o in outcomes if o.p_right] or [0])),
        not_first_sense=Score.of([o.credit for o in outcomes if o.rare]),
        reliability=reliability,
    )
