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
        for window, states in zip(windows, self._threads.map(self._run, windows), strict=True):
            found[window.targets] = states
        return found

    def _run(self, window: Window) -> np.ndarray:
        wanted, index = np.unique(window.positions, return_inverse=True)
        [states] = self._session.run(None, {"ids": window.ids[None], "wanted": wanted})
        return window.pool(states[0, index])
