"""Some of MPNet's layers in PyTorch, frozen, with a low-rank adapter on every matrix."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import log2

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsdcore_encoder.graph import position_buckets

MATRICES = (
    *(f"attention.attn.{part}" for part in "qkvo"),
    "intermediate.dense",
    "output.dense",
)
RANK = 64


def dropout(x: Tensor, share: float, training: bool) -> Tensor:
    """PyTorch's own draws a float for each number, which takes a tenth of a step on a CPU."""
    if not training:
        return x
    bits = torch.empty(x.numel() // 8, dtype=torch.int64).random_(-(2**63), None)
    return x * (bits.view(torch.uint8).view(x.shape) >= round(256 * share)) / (1 - share)


@torch.no_grad()
def peaks(
    weights: Mapping[str, np.ndarray], layers: int, sample: Sequence[np.ndarray]
) -> dict[str, np.ndarray]:
    """Each input channel's peak over `sample`, which int8 needs."""
    model = Transformer(weights, range(layers)).eval()
    for ids in sample:
        model(model.embed(ids), [len(ids)], torch.arange(len(ids)))
    return {f"{name}.peaks": found.numpy() for name, found in model.peaks.items()}


class Transformer(nn.Module):
    def __init__(self, weights: Mapping[str, np.ndarray], layers: range) -> None:
        super().__init__()
        self.frozen = {name: torch.from_numpy(array) for name, array in weights.items()}
        self.layers = layers
        self.names = [f"encoder.layer.{i}.{matrix}" for i in layers for matrix in MATRICES]
        shapes = [self.frozen[f"{name}.weight"].shape for name in self.names]
        self.down = nn.ParameterList(torch.randn(RANK, n) / n**0.5 for _, n in shapes)
        self.up = nn.ParameterList(torch.zeros(n, RANK) for n, _ in shapes)
        self.peaks: dict[str, Tensor] = {}
        biases = self.frozen["encoder.relative_attention_bias.weight"]
        self.bias = biases[position_buckets()].permute(2, 0, 1)

    def embed(self, ids: np.ndarray) -> Tensor:
        words = self.frozen["embeddings.word_embeddings.weight"][ids]
        positions = self.frozen["embeddings.position_embeddings.weight"][2 : len(ids) + 2]
        return self.norm("embeddings.LayerNorm", words + positions)

    def forward(self, state: Tensor, lengths: Sequence[int], wanted: Tensor) -> Tensor:
        """From the states of windows laid end to end, to the last states of the `wanted` rows."""
        # Attention alone sees padding, and only up to neighbouring windows of like length.
        groups = [torch.tensor([*run]) for _, run in groupby(lengths, lambda n: int(2 * log2(n)))]
        for i in self.layers:
            name = f"encoder.layer.{i}"
            qkv = torch.cat([self.linear(f"{name}.attention.attn.{x}", state) for x in "qkv"], 1)
            parts = qkv.split([int(group.sum()) for group in groups])
            mixed = torch.cat([*map(self.attend, parts, groups)])
            if i == self.layers[-1]:
                mixed, state = mixed[wanted], state[wanted]
            mixed = dropout(self.linear(f"{name}.attention.attn.o", mixed), 0.1, self.training)
            state = self.norm(f"{name}.attention.LayerNorm", mixed + state)
            hidden = functional.gelu(self.linear(f"{name}.intermediate.dense", state))
            output = dropout(self.linear(f"{name}.output.dense", hidden), 0.1, self.training)
            state = self.norm(f"{name}.output.LayerNorm", output + state)
        return state

    def attend(self, qkv: Tensor, lengths: Tensor) -> Tensor:
        longest = int(lengths.max())
        real = torch.arange(longest) < lengths[:, None]
        places = real.flatten().nonzero()[:, 0]
        bias = self.bias[:, :longest, :longest].masked_fill(~real[:, None, None, :], -1e4)
        grid = qkv.new_zeros(real.numel(), qkv.shape[1]).index_copy_(0, places, qkv)
        q, k, v = grid.view(*real.shape, 3, len(self.bias), -1).transpose(1, 3).unbind(2)
        mixed = functional.scaled_dot_product_attention(q, k, v, bias)
        return mixed.transpose(1, 2).reshape(real.numel(), -1).index_select(0, places)

    def linear(self, name: str, x: Tensor) -> Tensor:
        if not self.training:
            found = x.abs().amax(0)
            self.peaks[name] = torch.maximum(found, self.peaks.get(name, found))
        i = self.names.index(name)
        base = functional.linear(x, self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"])
        return base.addmm_(x @ self.down[i].T, self.up[i].T)

    def norm(self, name: str, x: Tensor) -> Tensor:
        gain, bias = self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"]
        return functional.layer_norm(x, gain.shape, gain, bias)

    @torch.no_grad()
    def adapter(self) -> dict[str, np.ndarray]:
        """The low-rank factors."""
        arrays = {}
        for name, down, up in zip(self.names, self.down, self.up, strict=True):
            arrays[f"{name}.down"], arrays[f"{name}.up"] = down.half().numpy(), up.half().numpy()
        return arrays
