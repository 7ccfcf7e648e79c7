"""MPNet's first layers in PyTorch, frozen, with a low-rank adapter on every matrix."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wsdcore_encoder.graph import HEADS, position_buckets

MATRICES = (
    *(f"attention.attn.{part}" for part in "qkvo"),
    "intermediate.dense",
    "output.dense",
)


class Transformer(nn.Module):
    def __init__(self, weights: Mapping[str, np.ndarray], layers: int, rank: int = 32) -> None:
        super().__init__()
        self.frozen = {name: torch.tensor(array) for name, array in weights.items()}
        self.layers = layers
        self.names = [f"encoder.layer.{i}.{matrix}" for i in range(layers) for matrix in MATRICES]
        shapes = [self.frozen[f"{name}.weight"].shape for name in self.names]
        self.down = nn.ParameterList(torch.randn(rank, n) / n**0.5 for _, n in shapes)
        self.up = nn.ParameterList(torch.zeros(n, rank) for n, _ in shapes)
        self.peaks: dict[str, Tensor] = {}
        biases = self.frozen["encoder.relative_attention_bias.weight"]
        self.bias = biases[position_buckets()].permute(2, 0, 1)

    def forward(self, windows: Sequence[np.ndarray], wanted: Tensor) -> Tensor:
        """The last states of the `wanted` subwords, numbered across the windows end to end."""
        lengths = torch.tensor([len(window) for window in windows])
        longest = int(lengths.max())
        real = torch.arange(longest) < lengths[:, None]
        bias = self.bias[:, :longest, :longest].masked_fill(~real[:, None, None, :], -1e4)
        ids = torch.from_numpy(np.concatenate(windows))
        state = self.frozen["embeddings.word_embeddings.weight"][ids]
        state = (
            state + self.frozen["embeddings.position_embeddings.weight"][real.nonzero()[:, 1] + 2]
        )
        state = self.norm("embeddings.LayerNorm", state)
        for i in range(self.layers):
            name = f"encoder.layer.{i}"
            mixed = self.attend(f"{name}.attention.attn", state, real, bias)
            if i == self.layers - 1:
                mixed, state = mixed[wanted], state[wanted]
            mixed = self.linear(f"{name}.attention.attn.o", mixed)
            state = self.norm(f"{name}.attention.LayerNorm", self.drop(mixed) + state)
            hidden = functional.gelu(self.linear(f"{name}.intermediate.dense", state))
            output = self.linear(f"{name}.output.dense", hidden)
            state = self.norm(f"{name}.output.LayerNorm", self.drop(output) + state)
        return state

    def attend(self, name: str, state: Tensor, real: Tensor, bias: Tensor) -> Tensor:
        # Only attention sees padding; the costly matrices work on real subwords alone.
        def padded(part: str) -> Tensor:
            grid = state.new_zeros(*real.shape, state.shape[1])
            grid[real] = self.linear(f"{name}.{part}", state)
            return grid.unflatten(2, (HEADS, -1)).transpose(1, 2)

        mixed = functional.scaled_dot_product_attention(padded("q"), padded("k"), padded("v"), bias)
        return mixed.transpose(1, 2).flatten(2)[real]

    def linear(self, name: str, x: Tensor) -> Tensor:
        if not self.training and name.endswith("dense"):
            peaks = x.abs().amax(0)
            self.peaks[name] = torch.maximum(peaks, self.peaks.get(name, peaks))
        i = self.names.index(name)
        base = functional.linear(x, self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"])
        return torch.addmm(base, x @ self.down[i].T, self.up[i].T)

    def norm(self, name: str, x: Tensor) -> Tensor:
        gain, bias = self.frozen[f"{name}.weight"], self.frozen[f"{name}.bias"]
        return functional.layer_norm(x, gain.shape, gain, bias)

    def drop(self, x: Tensor) -> Tensor:
        return functional.dropout(x, 0.1, self.training)

    @torch.no_grad()
    def adapter(self, sample: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """The low-rank factors, and each channel's peak over `sample`, which int8 needs."""
        self.eval()
        for window in sample:
            self([window], torch.arange(len(window)))
        arrays = {f"{name}.peaks": peaks.numpy() for name, peaks in self.peaks.items()}
        for name, down, up in zip(self.names, self.down, self.up, strict=True):
            arrays[f"{name}.down"], arrays[f"{name}.up"] = down.half().numpy(), up.half().numpy()
        return arrays
