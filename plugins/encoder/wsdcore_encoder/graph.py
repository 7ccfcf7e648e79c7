"""MPNet's first layers as an int8 ONNX graph, built from plain weight arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from wsdcore_encoder.windows import LONGEST

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which full-range weights overflow.
WEIGHT_RANGE = 63


def position_buckets() -> np.ndarray:
    """MPNet's bucket for each (query, key) pair: exact up to 8 apart, then logarithmic."""
    ahead = np.arange(LONGEST) - np.arange(LONGEST)[:, None]
    distance = np.abs(ahead)
    far = np.minimum(15, 8 + 2 * np.log2(np.maximum(distance, 8) / 8)).astype(np.int64)
    return 16 * (ahead > 0) + np.where(distance < 8, distance, far)


def build(weights: Mapping[str, np.ndarray], outputs: Sequence[int]) -> bytes:
    """A graph from `ids` (batch, subword) to the states after each layer in `outputs`.

    The states are those of the subwords in `wanted`; the last layer computes no others.
    """
    graph = _Graph(weights)
    state, bias = graph.embed("ids")
    results = []
    for layer in range(1, max(outputs)):
        state = graph.layer(layer, state, state, bias)
        if layer in outputs:
            results.append(graph.op("Gather", state, "wanted", axis=1))
    queries = graph.op("Gather", state, "wanted", axis=1)
    bias = graph.op("Gather", bias, "wanted", axis=2)
    results.append(graph.layer(max(outputs), queries, state, bias))

    tensor = helper.make_tensor_value_info
    inputs = [
        tensor("ids", TensorProto.INT64, ["batch", "subword"]),
        tensor("wanted", TensorProto.INT64, ["wanted"]),
    ]
    states = [tensor(name, TensorProto.FLOAT, None) for name in results]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, states, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


class _Graph:
    """Collects nodes. Every method returns the names of the values that it adds."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.heads = weights["encoder.relative_attention_bias.weight"].shape[1]
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embed(self, ids: str) -> tuple[str, str]:
        length = self.op("Shape", ids, start=1)
        # The table is the largest constant, and half precision loses nothing that int8 keeps.
        table = self.weights["embeddings.word_embeddings.weight"].astype(np.float16)
        words = self.op("Cast", self.op("Gather", table, ids), to=TensorProto.FLOAT)
        # MPNet numbers its positions from 2.
        positions = self.weights["embeddings.position_embeddings.weight"][None, 2 : LONGEST + 2]
        placed = self.op("Slice", positions, np.array([0]), length, np.array([1]))
        biases = self.weights["encoder.relative_attention_bias.weight"][position_buckets()]
        square = self.op("Concat", length, length, axis=0)
        bias = self.op(
            "Slice", biases.transpose(2, 0, 1)[None], np.array([0, 0]), square, np.array([2, 3])
        )
        return self.norm("embeddings.LayerNorm", words, placed), bias

    def layer(self, number: int, queries: str, state: str, bias: str) -> str:
        name = f"encoder.layer.{number - 1}"
        q = self.linear(f"{name}.attention.attn.q", queries)
        k = self.linear(f"{name}.attention.attn.k", state)
        v = self.linear(f"{name}.attention.attn.v", state)
        mixed = self.fused("MultiHeadAttention", q, k, v, "", "", bias, num_heads=self.heads)
        mixed = self.linear(f"{name}.attention.attn.o", mixed)
        state = self.norm(f"{name}.attention.LayerNorm", mixed, queries)
        hidden = self.fused("Gelu", self.linear(f"{name}.intermediate.dense", state))
        output = self.linear(f"{name}.output.dense", hidden)
        return self.norm(f"{name}.output.LayerNorm", output, state)

    def linear(self, name: str, x: str) -> str:
        matrix, bias = self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"]
        peaks = self.weights.get(f"{name}.peaks")
        if peaks is not None:
            # A few input channels are many times larger than the rest and would use up the
            # 8 bits, so part of their size moves into the weights (Xiao et al. 2023).
            shrink = np.sqrt(np.maximum(peaks / np.percentile(peaks, 98), 1), dtype=np.float32)
            x, matrix = self.op("Mul", x, 1 / shrink), matrix * shrink[:, None]
        scale = np.abs(matrix).max(axis=0) / WEIGHT_RANGE
        rounded = np.round(matrix / scale).astype(np.int8)
        return self.fused("DynamicQuantizeMatMul", x, rounded, scale, "", bias)

    def norm(self, name: str, x: str, residual: str) -> str:
        gain, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        # Two operators, because on a CPU the fused SkipLayerNormalization is seven times slower.
        return self.op("LayerNormalization", self.op("Add", x, residual), gain, bias, epsilon=1e-5)

    def fused(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.op(kind, *inputs, domain="com.microsoft", **attributes)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name
