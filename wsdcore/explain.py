"""Why one word got its probabilities: the prior, and then each module's move."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from wsdcore import lidstone
from wsdcore.combine import combine
from wsdcore.document import split
from wsdcore.errors import WsdError
from wsdcore.frontend import analysis
from wsdcore.frontend.finder import settle
from wsdcore.modules import Module
from wsdcore.morphology import fold
from wsdcore.store.reading import Store
from wsdcore.targets import Targets

if TYPE_CHECKING:
    from wsdcore.tagger import Tagger


@dataclass
class Part:
    """One module's say. Every mapping is by sense key."""

    module: str
    weight: float
    contexts: list[str]
    counts: dict[str, dict[str, int]]  # how often each of those contexts was seen with the sense
    smoothing: float | None
    moved: dict[str, float]  # the change that it made to log P(sense)


@dataclass
class Explanation:
    """For every sense, log(prior) + the sum of `moved` over the parts = log(posterior)."""

    text: str
    start: int
    end: int
    prior: dict[str, float]
    parts: list[Part]
    posterior: dict[str, float]  # best first
    glosses: dict[str, str | None]


def explain(tagger: Tagger, word: str, text: str, nth: int) -> Explanation:
    seen = 0
    for piece in split("text", [text]):
        targets = tagger.targets([piece])
        places = _occurrences(tagger, targets, fold(word))
        if 0 <= nth - seen < len(places):
            index = places[nth - seen]
            target = targets[index]
            spans = analysis.spans(target.doc) + piece.offset
            start, end = int(spans[target.start, 0]), int(spans[target.end - 1, 1])
            return _explanation(tagger, targets, index, text[start:end], start)
        seen += len(places)
    if seen:
        raise WsdError(
            f"{word!r} stands {seen} time(s) in the text: --nth goes from 0 to {seen - 1}."
        )
    raise WsdError(f"{word!r} is not in the text, or the model has no senses for it. Check both.")


def _occurrences(tagger: Tagger, targets: Targets, form: str) -> list[int]:
    """The targets that answer for a word: as tagged, or as rejected where nothing covers it."""
    kept = settle(targets, tagger.probabilities(targets))
    covering = {token: i for i in kept for token in targets[i].covers}
    found: dict[int, None] = {}
    for i, target in enumerate(targets):
        if form == fold(target.text) or any(form == fold(s.word) for s in target.senses):
            found[i if target.multiword and i not in kept else covering.get(target.start, i)] = None
    return [i for i in found if i in kept or not targets[i].multiword or " " in form]


def _explanation(
    tagger: Tagger, targets: Targets, index: int, text: str, start: int
) -> Explanation:
    senses = targets[index].senses
    labels = Counter(sense.key for sense in senses)  # two of a user's words may share one
    keys = [s.key if labels[s.key] == 1 else f"{s.key} ({s.word})" for s in senses]
    own = slice(targets.firsts[index], targets.firsts[index] + len(senses))
    contexts = {module: module.observe(targets) for module in tagger.modules}
    evidence = {m: m.evidence(targets, contexts[m], tagger.store)[own] for m in tagger.modules}

    def so_far(modules: list[Module]) -> np.ndarray:
        return combine(targets.take([index]), {m: evidence[m] for m in modules}, tagger.weights)

    def by_key(values: Any) -> dict[str, Any]:
        return dict(zip(keys, values, strict=True))

    heard = [module for module in tagger.modules if module.prior]
    prior = logs = so_far(heard)
    parts = []
    for module in (module for module in tagger.modules if not module.prior):
        heard.append(module)
        before, logs = logs, so_far(heard)
        observed = list(lidstone.strings(contexts[module][index])) if module.smoothed else []
        parts.append(
            Part(
                module.name,
                tagger.weights[module],
                observed,
                by_key(_counts(tagger.store, module, sense, observed) for sense in senses),
                _smoothing(tagger.store, module, targets.take([index])),
                by_key((logs - before).tolist()),
            )
        )
    posterior = dict(sorted(by_key(np.exp(logs).tolist()).items(), key=lambda pair: -pair[1]))
    glosses = by_key(sense.gloss for sense in senses)
    return Explanation(
        text, start, start + len(text), by_key(np.exp(prior).tolist()), parts, posterior, glosses
    )


def _counts(store: Store, module: Module, sense: Any, contexts: list[str]) -> dict[str, int]:
    seen = store.counts(module.name).of(sense) if contexts else {}
    return {context: seen[context] for context in contexts if context in seen}


def _smoothing(store: Store, module: Module, target: Targets) -> float | None:
    return (
        float(lidstone.smoothing(target, store.settings[module.name])[0])
        if module.smoothed
        else None
    )
