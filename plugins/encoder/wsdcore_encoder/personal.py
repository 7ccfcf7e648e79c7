"""Learning from a user's examples: a logistic regression for each word."""

import io
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from wsdcore import Store, Targets, WsdError

FREEDOM = 30  # the inverse of the L2 penalty, for features of about unit length


def fit(
    targets: Targets, features: np.ndarray, known: np.ndarray, store: Store, version: str
) -> dict[str, bytes]:
    """Learn what `known`, the flat log-evidence so far, and the frequencies leave unexplained."""
    by_word = defaultdict(list)
    for i, target in enumerate(targets):
        if len(target.senses) > 1:
            by_word[target.labels[0].word].append(i)
    rows, fitted = targets.split(known), {}
    for word, indices in by_word.items():
        senses = sorted({s for i in indices for s in targets[i].senses if s.word == word})
        offsets = np.full((len(indices), len(senses)), -np.inf)
        for offset, i in zip(offsets, indices, strict=True):
            for sense, evidence in zip(targets[i].senses, rows[i], strict=True):
                if sense.word == word:
                    offset[senses.index(sense)] = evidence + np.log1p(store.frequency(sense))
        right = np.array([[sense in targets[i].labels for sense in senses] for i in indices])
        # A user's labels are told apart by how their examples differ. WordNet's may all share
        # one sense, and should then draw towards it the contexts that are like them.
        centre = features[indices].mean(axis=0) * senses[0].own
        weights = _regress(
            features[indices] - centre, offsets, right / right.sum(axis=1, keepdims=True)
        )
        np.savez(
            file := io.BytesIO(),
            version=version,
            keys=[s.key for s in senses],
            centre=centre,
            weights=weights,
        )
        fitted[word] = file.getvalue()
    return fitted


def scores(
    module: str, targets: Targets, features: np.ndarray, store: Store, version: str
) -> np.ndarray:
    """Flat log-evidence from what `fit` saved: 0 for the words that it has not learnt."""
    found = np.zeros(len(targets.sense_ids))
    if not (fitted := store.fitted(module)):
        return found
    for target, vector, row in zip(targets, features, targets.split(found), strict=True):
        for word in {sense.word for sense in target.senses} & fitted.keys():
            if (module, word) not in store.cache:
                store.cache[module, word] = _load(fitted[word], store, version)
            saved = store.cache[module, word]
            by_key = dict(
                zip(saved["keys"], (vector - saved["centre"]) @ saved["weights"], strict=True)
            )
            row += [by_key.get(s.key, 0) if s.word == word else 0 for s in target.senses]
    return found


def _load(data: bytes, store: Store, version: str) -> Mapping[str, np.ndarray]:
    saved = dict(np.load(io.BytesIO(data), allow_pickle=False))
    if saved["version"] != version:
        raise WsdError(
            f"{store.path} was fitted to another release of the encoder. "
            f"`wsd train --store {store.path}` fits it again from the examples that it holds."
        )
    return saved


def _regress(x: np.ndarray, offsets: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(x.shape[1], -1)
        logs = log_softmax(x @ weights.astype(np.float32) + offsets, axis=1)
        slope = x.T @ (np.exp(logs) - wanted).astype(np.float32) + weights / FREEDOM
        return -logs[wanted > 0] @ wanted[wanted > 0] + flat @ flat / (2 * FREEDOM), slope.ravel()

    start = np.zeros(x.shape[1] * wanted.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-5})
    return found.x.reshape(x.shape[1], -1).astype(np.float32)
