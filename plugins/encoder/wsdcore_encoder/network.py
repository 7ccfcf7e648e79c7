"""The transformer, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from wsdcore import parallel
from wsdcore_encoder.windows import Window

WIDTH = 768


class Network:
    """Each window is one pass on one thread.

    int8 takes its scale from all that is in a pass, so this keeps other documents from swaying
    an answer. It also needs no padding, and threads never wait for each other.
    """

    def __init__(self, model: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape
        # The graph is written in fused operators already.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(parallel.cores())

    def states(self, windows: Sequence[Window]) -> np.ndarray:
        """Each target's mean state, in the order that the windows number them."""
        found = np.zeros((sum(len(window.targets) for window in windows), WIDTH), np.float32)
        passes = self._threads.map(self.run, ([window] for window in windows))
        for window, [states] in zip(windows, passes, strict=True):
            found[window.targets] = states
        return found

    def run(self, windows: Sequence[Window]) -> list[np.ndarray]:
        """One pass over windows of one length. For each, its targets' mean states."""
        wanted = np.unique([place for window in windows for place in window.positions])
        ids = np.stack([window.ids for window in windows])
        states = np.concatenate(self._session.run(None, {"ids": ids, "wanted": wanted}), axis=2)
        pairs = zip(windows, states, strict=True)
        return [window.pool(own[wanted.searchsorted(window.positions)]) for window, own in pairs]
