"""The sense side's input: each synset's lemmas and definition, read by the whole base model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from scipy.sparse import csr_array

from wsdcore_encoder import graph
from wsdcore_encoder.training.transformer import Transformer

LAYERS = (3, 6, 9, 12)
RELATED = (
    *("similar_tos", "also_sees", "verb_groups", "topic_domains", "entailments", "causes"),
    *("part_holonyms", "member_holonyms", "substance_holonyms", "part_meronyms"),
)


def contested(wordnet: Any) -> list[Any]:
    """The synsets that ever compete for a word, and their hypernyms. No other needs a vector."""
    found = set()
    for lemma in wordnet.all_lemma_names():
        if len(synsets := set(wordnet.synsets(lemma))) > 1:
            found |= synsets
    found |= {up for synset in found for up in synset.hypernyms() + synset.instance_hypernyms()}
    return sorted(found)


def encode(synsets: Sequence[Any], tokenizer: Any, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """Mean states, shaped (synset, layer, lemmas or definition, 768)."""
    lemmas = [", ".join(synset.lemma_names()).replace("_", " ") for synset in synsets]
    texts = [f"{names}: {s.definition()}" for names, s in zip(lemmas, synsets, strict=True)]
    windows = [np.array(found.ids[: graph.LONGEST]) for found in tokenizer.encode_batch(texts)]
    colons = [len(found.ids) - 1 for found in tokenizer.encode_batch(lemmas)]

    peaks = Transformer(weights, LAYERS[-1]).adapter(windows[::800])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.build({**weights, **peaks}, LAYERS), options)
    pooled = np.zeros((len(synsets), len(LAYERS), 2, 768), np.float16)

    def run(rows: list[int]) -> None:
        ids = np.stack([windows[row] for row in rows])
        states = np.stack(session.run(None, {"ids": ids, "wanted": np.arange(ids.shape[1])}), 1)
        for row, state in zip(rows, states, strict=True):
            pooled[row, :, 0] = state[:, 1 : colons[row]].mean(axis=1)
            pooled[row, :, 1] = state[:, colons[row] + 1 : -1].mean(axis=1)

    by_length = defaultdict(list)
    for row, window in enumerate(windows):
        by_length[len(window)].append(row)
    batches = [rows[i : i + 5] for rows in by_length.values() for i in range(0, len(rows), 5)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, batches))
    return pooled


def features(synsets: Sequence[Any], pooled: np.ndarray) -> np.ndarray:
    """Each synset's own gloss beside those of its neighbours, and a last row of zeros."""
    lemmas = _components(pooled[:, 1:, 0].reshape(len(pooled), -1), 512)
    definitions = _components(pooled[:, 1:, 1].reshape(len(pooled), -1), 640)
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
