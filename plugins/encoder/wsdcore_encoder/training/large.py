"""RoBERTa-large's first layers: too slow to ship, so the small model learns from them instead."""

from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from wsdcore_encoder import windows

NAME, REVISION = "FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59"
LAYERS = 12  # on held-out SemCor, twenty are no more than 0.2 better
HEADS = 16
MPNET_NAMES = {
    "roberta.": "",
    "self.query": "attn.q",
    "self.key": "attn.k",
    "self.value": "attn.v",
    "attention.output.dense": "attention.attn.o",
    "attention.output.": "attention.",
}


class Splitter(windows.Splitter):
    """RoBERTa's subwords carry the space before them."""

    def __init__(self) -> None:
        super().__init__(_file("tokenizer.json"))

    def _encode(self, token: str) -> list[int]:
        return super()._encode(f" {token}" if token[0].isalnum() and token != "n't" else token)


def weights() -> dict[str, np.ndarray]:
    """As those of an MPNet with no relative attention, which is all that sets the two apart."""
    found = {}
    for name, array in load_file(_file("model.safetensors")).items():
        for theirs, ours in MPNET_NAMES.items():
            name = name.replace(theirs, ours)
        found[name] = array
    first_segment = found["embeddings.token_type_embeddings.weight"][0]
    found["embeddings.position_embeddings.weight"] += first_segment
    return found | {"encoder.relative_attention_bias.weight": np.zeros((32, HEADS), np.float32)}


def _file(name: str) -> Path:
    return Path(hf_hub_download(NAME, name, revision=REVISION))
