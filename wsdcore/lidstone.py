"""What a module that only observes gets from the core: counting, and Lidstone's smoothing.

    P(context | sense) = (C(context, sense) + λ) / (C(sense) + λN)        (Preiss, section 3)

N is the number of contexts that the module has seen with the word, and C(sense) is the module's
total for the sense. A context never seen with any candidate is left out: it would only reward the
senses that have no counts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from wsdcore.store.reading import Setting, Store
from wsdcore.targets import Targets

PAIRS_AT_ONCE = 2_000_000


def count(targets: Targets, contexts: Sequence[Any]) -> Iterator[tuple[str, str, str, int]]:
    seen: dict[tuple[str, str], list[str]] = {}
    for target, observed in zip(targets, contexts, strict=True):
        for sense in target.labels:
            seen.setdefault((sense.word, sense.key), []).extend(strings(observed))
    for (word, key), observed in seen.items():
        for context, n in Counter(observed).items():
            yield word, key, context, n


def distribution(
    module: str, targets: Targets, contexts: Sequence[Any], store: Store
) -> np.ndarray:
    matches = Matches(module, targets, contexts, store)
    return np.exp(
        targets.normalise(matches.log_likelihood(smoothing(targets, store.settings[module])))
    )


def strings(observed: Any) -> Sequence[str]:
    """One target's contexts as a sequence, however the module gave them."""
    return (observed,) if isinstance(observed, str) else () if observed is None else observed


def smoothing(targets: Targets, setting: Setting) -> np.ndarray:
    """Each target's λ. Its candidates share one, or their likelihoods would not compare."""
    own = setting.word_smoothing
    return np.array([own.get(word, setting.smoothing) for word in targets.words])


class Matches:
    """The counts that a batch's contexts meet, ready to be smoothed with any value."""

    def __init__(
        self, module: str, targets: Targets, contexts: Sequence[Any], store: Store
    ) -> None:
        counts = store.counts(module)
        matrix, totals, variety = counts.table(targets.sense_ids)
        lists = [strings(observed) for observed in contexts]
        columns = np.fromiter(map(counts.columns.get, chain.from_iterable(lists), repeat(-1)), int)
        owners = np.repeat(np.arange(len(targets)), [len(observed) for observed in lists])
        known = (columns >= 0) & (targets.sizes[owners] > 1)
        columns, owners = columns[known], owners[known]

        # Pair each context with each of its target's candidates, and keep the pairs ever seen.
        met, found = np.zeros(len(owners), bool), [np.zeros((2, 0), int)]
        chunks = 1 + targets.sizes[owners].sum() // PAIRS_AT_ONCE
        for chunk in np.array_split(np.arange(len(owners)), chunks) if len(owners) else []:
            sizes = targets.sizes[owners[chunk]]
            context = np.repeat(chunk, sizes)
            shift = targets.firsts[owners[chunk]] - (sizes.cumsum() - sizes)
            candidate = np.arange(len(context)) + np.repeat(shift, sizes)
            n = matrix[targets.sense_ids[candidate], columns[context]]
            seen = np.flatnonzero(n)
            met[context[seen]] = True
            found.append(np.stack([candidate[seen], n[seen]]))
        self._targets = targets
        self._candidate, self._n = np.concatenate(found, axis=1)
        self._kept = targets.spread(np.bincount(owners[met], minlength=len(targets)))
        self.contexts_per_target = met.sum() / max(1, (targets.sizes > 1).sum())
        self._totals = totals[targets.sense_ids]
        # Where a form has several lemmas they share the largest N, so that the unseen are level.
        self._size = targets.spread(targets.max(variety[targets.sense_ids]).clip(min=1))

    def log_likelihood(self, smoothing: np.ndarray | float) -> np.ndarray:
        """Flat: log P(contexts | sense), for one λ or one a target."""
        value = self._targets.spread(np.broadcast_to(smoothing, len(self._targets)))
        unsmoothed, value = value == 0, np.maximum(value, 1e-100)
        # Every kept context contributes λ / (C + λN), and a seen one (n + λ) / λ besides.
        gains = np.bincount(self._candidate, np.log1p(self._n / value[self._candidate]), len(value))
        # Without smoothing the paper takes 0/0 as 0 (Table 5).
        totals = np.where(unsmoothed, np.maximum(self._totals, 1), self._totals)
        return gains - self._kept * np.log(totals / value + self._size)
