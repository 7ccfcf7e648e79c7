"""The sense side's input: each synset's lemmas and definition, read by the whole base model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wsdcore import wordnet
from wsdcore_encoder.training import frozen
from wsdcore_encoder.windows import LONGEST, Window

LAYERS = (6, 9, 12)
RELATED = (
    *("similar_tos", "also_sees", "verb_groups", "topic_domains", "entailments", "causes"),
    *("part_holonyms", "member_holonyms", "substance_holonyms", "part_meronyms"),
)


def arrays(tokenizer: Any, weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    synsets = contested(wordnet.reader())
    return {
        "names": np.array([synset.name() for synset in synsets]),
        "features": features(synsets, encode(synsets, tokenizer, weights)),
    }


def contested(reader: Any) -> list[Any]:
    """The synsets that ever compete for a word, and their hypernyms. No other needs a vector."""
    found = set()
    for lemma in reader.all_lemma_names():
        if len(synsets := set(reader.synsets(lemma))) > 1:
            found |= synsets
    found |= {up for synset in found for up in synset.hypernyms() + synset.instance_hypernyms()}
    return sorted(found)


def encode(synsets: Sequence[Any], tokenizer: Any, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """Mean states, shaped (synset, lemmas or definition, the layers side by side)."""
    lemmas = [", ".join(synset.lemma_names()).replace("_", " ") for synset in synsets]
    texts = [f"{names}: {s.definition()}" for names, s in zip(lemmas, synsets, strict=True)]
    windows = []
    for whole, start in zip(*map(tokenizer.encode_batch, (texts, lemmas)), strict=True):
        ids, colon = np.array(whole.ids[:LONGEST]), len(start.ids) - 1
        parts = range(1, colon), range(colon + 1, len(ids) - 1)
        windows.append(Window(ids, [], [*parts[0], *parts[1]], [*map(len, parts)]))
    return frozen.states(weights, LAYERS, windows).reshape(len(synsets), 2, -1)


def features(synsets: Sequence[Any], pooled: np.ndarray) -> np.ndarray:
    """Each synset's own gloss beside those of its neighbours, and a last row of zeros."""
    lemmas = _components(pooled[:, 0], 512)
    definitions = _components(pooled[:, 1], 640)
    brief = np.hstack([lemmas[:, -64:], definitions[:, -192:]])
    rows = {synset: row for row, synset in enumerate(synsets)}
    blocks = [lemmas, definitions]
    for groups in zip(*map(_neighbours, synsets), strict=True):
        found = [sorted({rows[other] for other in group if other in rows}) for group in groups]
        weights = np.array([0.6 * len(own) ** -0.75 for own in found for _ in own], np.float32)
        layout = weights, [row for own in found for row in own], np.cumsum([0, *map(len, found)])
        blocks.append(csr_array(layout, (len(rows), len(rows))) @ brief)
    return np.pad(np.hstack(blocks), [(0, 1), (0, 0)])


def _neighbours(synset: Any) -> list[list[Any]]:
    """Those above, those below, those of another part of speech, and the rest."""
    lemmas = synset.lemmas()
    derived = [
        x.synset() for own in lemmas for x in own.derivationally_related_forms() + own.pertainyms()
    ]
    return [
        synset.hypernyms() + synset.instance_hypernyms(),
        synset.hyponyms(),
        derived + synset.attributes(),
        [other for relation in RELATED for other in getattr(synset, relation)()],
    ]


def _components(states: np.ndarray, size: int) -> np.ndarray:
    """The largest principal components, smallest first, half whitened."""
    x = states.astype(np.float32)
    x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-3)
    variances, axes = np.linalg.eigh(x[::3].T @ x[::3] / len(x[::3]))
    reduced = x @ (axes[:, -size:] / variances[-size:] ** 0.25)
    return reduced / reduced.std()
