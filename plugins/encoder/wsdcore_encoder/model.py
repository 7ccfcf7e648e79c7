"""The two networks, each loaded once for a process."""

import threading
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from wsdcore import Targets
from wsdcore_encoder import base
from wsdcore_encoder.head import Head
from wsdcore_encoder.network import Network
from wsdcore_encoder.windows import Splitter

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS, WHOLE = 4, 12


class Layers:
    """The base model's first layers, with the arrays under `prefix` in the weights applied."""

    def __init__(self, prefix: str, layers: int, by_paragraph: bool = False) -> None:
        with np.load(WEIGHTS) as trained:
            self.id = str(trained["id"])
            names = {
                name.partition("/")[2]: name for name in trained if name.startswith(f"{prefix}/")
            }
            folder = base.prepared(
                f"{self.id}-{layers}", layers, lambda: {k: trained[v] for k, v in names.items()}
            )
        self._splitter = Splitter(folder / "tokenizer.json", by_paragraph)
        self._network = Network(folder / "model.onnx")

    def states(self, targets: Targets) -> np.ndarray:
        return self._network.states(list(self._splitter.windows(targets)))


class Trained(Layers):
    def __init__(self) -> None:
        super().__init__("adapter", LAYERS)
        with np.load(WEIGHTS) as trained:
            self.head = Head({name: trained[name] for name in trained if "/" not in name})

    def states(self, targets: Targets) -> np.ndarray:
        return self.head.standardise(super().states(targets))


class Whole(Layers):
    def __init__(self) -> None:
        # Its last layer reads the topic, and another paragraph's would swamp the word's own.
        super().__init__("whole", WHOLE, by_paragraph=True)


Kind = TypeVar("Kind", Trained, Whole)
_loading = threading.Lock()
_loaded: dict[type, Any] = {}


def loaded(kind: type[Kind]) -> Kind:
    with _loading:
        if kind not in _loaded:
            _loaded[kind] = kind()
        return _loaded[kind]
