"""`encoder-deep`: all twelve layers, for a user's own senses alone.

It is over three times the work of `encoder`, which a few words can afford, and its last layer
knows a sentence's topic, which is what a handful of examples most needs.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from wsdcore import Store, Targets, hookimpl
from wsdcore_encoder import personal
from wsdcore_encoder.head import unit

if TYPE_CHECKING:
    from wsdcore_encoder.model import Whole

components = ()
parallel = True
weight = 1.0


def prepare() -> "Whole":
    from wsdcore_encoder import model

    return model.loaded(model.Whole)


@hookimpl
def observe_context(targets: Targets) -> np.ndarray:
    found = np.zeros((len(targets), 768), np.float32)
    if own := _own(targets):
        found[own] = unit(prepare().states(targets.take(own)))
    return found


@hookimpl
def fit(targets: Targets, contexts: Sequence[np.ndarray], store: Store) -> dict[str, bytes]:
    if not (own := _own(targets)):
        return {}
    examples = targets.take(own)
    nothing_known = np.zeros(len(examples.sense_ids))
    return personal.fit(examples, np.asarray(contexts)[own], nothing_known, store, prepare().id)


@hookimpl
def distribution(
    module: str, targets: Targets, contexts: Sequence[np.ndarray], store: Store
) -> np.ndarray:
    if not _own(targets):
        return np.ones(len(targets.sense_ids))
    scores = personal.scores(module, targets, np.asarray(contexts), store, prepare().id)
    return np.exp(targets.normalise(scores))


def _own(targets: Targets) -> list[int]:
    return [
        i for i, target in enumerate(targets) if target.senses[0].own and len(target.senses) > 1
    ]
