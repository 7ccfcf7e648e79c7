"""A small transformer that matches a word in its context with the glosses of its senses."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from wsdcore import Store, Targets, hookimpl
from wsdcore_encoder import personal, traits
from wsdcore_encoder.head import unit

if TYPE_CHECKING:
    from wsdcore_encoder.model import Trained

components = ()
knows_none = True
parallel = True
weight = 1.0


def prepare() -> "Trained":
    from wsdcore_encoder import model  # ONNX Runtime loads only for a model that uses it

    return model.loaded(model.Trained)


@hookimpl
def observe_context(targets: Targets) -> np.ndarray:
    return prepare().states(targets)


@hookimpl
def fit(targets: Targets, contexts: Sequence[np.ndarray], store: Store) -> dict[str, bytes]:
    scores, features = _read(targets, contexts)
    return personal.fit(targets, features(), scores, store, prepare().id)


@hookimpl
def distribution(
    module: str, targets: Targets, contexts: Sequence[np.ndarray], store: Store
) -> np.ndarray:
    scores, features = _read(targets, contexts)
    if store.fitted(module):
        scores = scores + personal.scores(module, targets, features(), store, prepare().id)
    return np.exp(targets.normalise(scores.astype(float)))


def _read(
    targets: Targets, contexts: Sequence[np.ndarray]
) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    """The shipped head's scores, and a way to the features that a user's examples are learnt on."""
    head, states = prepare().head, np.asarray(contexts)
    words, kinds = head.words(states, traits.hints(targets))
    return head.scores(targets, words, kinds), lambda: np.hstack([unit(states), words])
