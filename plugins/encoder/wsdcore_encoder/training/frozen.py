"""States from frozen layers, computed once in int8 and kept in half precision."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from wsdcore import parallel, progress
from wsdcore_encoder import graph
from wsdcore_encoder.network import Network
from wsdcore_encoder.training import transformer
from wsdcore_encoder.windows import LONGEST, Window

Weights = Mapping[str, np.ndarray]
SAMPLE = 100  # windows


def peaks(weights: Weights, layers: int, windows: Sequence[Window]) -> dict[str, np.ndarray]:
    sample = windows[:: len(windows) // SAMPLE]
    return transformer.peaks(weights, layers, [window.ids for window in sample])


def states(weights: Weights, layers: Sequence[int], windows: Sequence[Window]) -> np.ndarray:
    """Each target's mean states after these layers, side by side."""
    network = Network(graph.build({**weights, **peaks(weights, max(layers), windows)}, layers))
    batches = list(_batches(windows))
    found: dict[int, np.ndarray] = {}
    with ThreadPoolExecutor(parallel.cores()) as threads:
        results = threads.map(network.run, ([windows[i] for i in batch] for batch in batches))
        results = progress.track(results, f"Running {max(layers)} layers", len(batches))
        for batch, parts in zip(batches, results, strict=True):
            found |= {i: part.astype(np.float16) for i, part in zip(batch, parts, strict=True)}
    return np.concatenate([found[i] for i in range(len(windows))])


def every_subword(windows: Sequence[Window]) -> list[Window]:
    return [Window(w.ids, [], [*range(len(w.ids))], [1] * len(w.ids)) for w in windows]


def _batches(windows: Sequence[Window]) -> Iterator[list[int]]:
    """Short windows of one length share a pass, which is twice as fast."""
    by_length = defaultdict(list)
    for i, window in enumerate(windows):
        by_length[len(window.ids)].append(i)
    for length, rows in by_length.items():
        size = max(1, LONGEST // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))
