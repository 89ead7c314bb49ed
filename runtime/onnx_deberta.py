"""DeBERTa-v3's layers as ONNX graphs, written straight from the weights with NumPy.

A graph takes one row without padding, so it needs no mask.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .onnx_graph import CONTRIB, Graph

Weights = Callable[[str], np.ndarray]
"""Gives a backbone's weight in float32, by its name in transformers."""

TABLE_SLICE = "positions"
"""How the names start of the slices of position tables, each of which one product reads."""

_VERSION_3 = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def is_deberta_v3(encoder: Any) -> bool:
    """Whether this backbone's config is of the form that is written here."""
    settings = vars(encoder)
    return (
        _VERSION_3.items() <= settings.items()
        and sorted(encoder.pos_att_type or ()) == ["c2p", "p2c"]
        and settings.get("position_buckets", 0) > 0
        and not settings.keys() & {"conv_kernel_size", "embedding_size", "attention_head_size"}
    )


def deberta_graph(config: Any, weights: Weights, layers: range) -> Graph:
    """The graph of these layers, from "input" to "states". Layer 0 takes word embeddings."""
    writer = _Writer(config, weights)
    states = writer.graph.add_input("input", [1, "token", config.encoder_config.hidden_size])
    writer.measure(states)
    if layers.start == 0:
        states = writer.normalise("embeddings", states)
    for layer in layers:
        states = writer.layer(f"encoder.layer.{layer}", states)
    writer.graph.add_output("states", states)
    return writer.graph


class _Writer:
    def __init__(self, config: Any, weights: Weights) -> None:
        self.encoder, self.longest, self.weights = config.encoder_config, config.max_length, weights
        self.heads = self.encoder.num_attention_heads
        self.graph = Graph()
        self.add = self.graph.add

        positions = weights("encoder.rel_embeddings.weight").astype(np.float64)
        positions -= positions.mean(1, keepdims=True)
        positions /= np.sqrt(positions.var(1, keepdims=True) + self.encoder.layer_norm_eps)
        self.positions = positions * weights("encoder.LayerNorm.weight") + weights("encoder.LayerNorm.bias")

    def measure(self, states: str) -> None:
        """Work out, once for all layers, what depends on the row's length alone."""
        self.length = self.add("Shape", states, start=1, end=2)
        self.last = self.add("Sub", self.length, [1])
        self.skewed = self.add("Concat", [1, self.heads], self.length, [-1], axis=0)
        self.reach = [self.add(sign, [self.longest], self.length) for sign in ("Sub", "Add")]

    def layer(self, name: str, states: str) -> str:
        attended = self.attention(f"{name}.attention.self", states)
        states = self.rejoin(f"{name}.attention.output", attended, states)
        wide = self.linear(states, *self.affine(f"{name}.intermediate.dense"))
        return self.rejoin(f"{name}.output", self.add("Gelu", wide, domain=CONTRIB), states)

    def attention(self, name: str, states: str) -> str:
        query, key, value = (self.affine(f"{name}.{part}_proj") for part in ("query", "key", "value"))
        scale = np.float32((3 * self.encoder.hidden_size / self.heads) ** -0.5)
        query = query[0] * scale, query[1] * scale
        for_queries, for_keys = self.offset_table(key, -1), self.offset_table(query, 1)
        # Tables with a mean of zero round better. The mean of the first moves all of a query's scores alike,
        # which a softmax ignores. That of the second meets the keys, so the queries' bias can hold it.
        shift = for_keys.mean(-1, keepdims=True)
        for_queries, for_keys = for_queries - for_queries.mean(-1, keepdims=True), for_keys - shift

        projected = self.linear(states, *map(np.concatenate, zip(query, key, value, strict=True)))
        projected = self.add("Reshape", projected, [0, 0, 3 * self.heads, -1])
        projected = self.add("Transpose", projected, perm=[0, 2, 1, 3])
        starts = range(0, 3 * self.heads, self.heads)
        queries, keys, values = (self.add("Slice", projected, [at], [at + self.heads], [1]) for at in starts)

        scores = self.add(
            "FusedMatMul", self.add("Add", queries, shift.swapaxes(2, 3)), keys, transB=1, domain=CONTRIB
        )
        scores = self.add("Add", scores, self.by_offset(queries, for_queries))
        scores = self.add(
            "Add", scores, self.add("Transpose", self.by_offset(keys, for_keys), perm=[0, 1, 3, 2])
        )
        attended = self.add("MatMul", self.add("Softmax", scores), values)
        return self.add("Reshape", self.add("Transpose", attended, perm=[0, 2, 1, 3]), [0, 0, -1])

    def offset_table(self, projection: tuple[np.ndarray, np.ndarray], sign: int) -> np.ndarray:
        """(1, head, width, offset): the positions' side of the scores, which does not depend on the text."""
        # In float64, so that what BLAS does with its threads is lost in the rounding.
        table = (projection[0] @ self.positions.T + projection[1][:, None]).astype(np.float32)
        offsets = sign * np.arange(1 - self.longest, self.longest + 1)
        return table.take(_buckets(offsets, self.encoder), 1).reshape(1, self.heads, -1, len(offsets))

    def by_offset(self, states: str, table: np.ndarray) -> str:
        """[i, j] is token i's score for the offset j - i."""
        reached = self.add("Slice", table, *self.reach, [3], output=f"{TABLE_SLICE}.{states}")
        scores = self.add("MatMul", states, reached)
        # Reading the rows again, each one shorter, shifts every row one further than the last.
        scores = self.add("Slice", self.add("Reshape", scores, [0, 0, -1]), self.last, [-1], [2])
        return self.add("Slice", self.add("Reshape", scores, self.skewed), [0], self.length, [3])

    def rejoin(self, name: str, branch: str, states: str) -> str:
        return self.normalise(
            name, self.add("Add", self.linear(branch, *self.affine(f"{name}.dense")), states)
        )

    def normalise(self, name: str, states: str) -> str:
        epsilon = self.encoder.layer_norm_eps
        return self.add("LayerNormalization", states, *self.affine(f"{name}.LayerNorm"), epsilon=epsilon)

    def linear(self, states: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.add("Add", self.add("MatMul", states, weight.T), bias)

    def affine(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")


def _buckets(offsets: np.ndarray, encoder: Any) -> np.ndarray:
    """Each offset's row among the position embeddings. Far offsets share rows, on a logarithmic scale."""
    span, near = encoder.position_buckets, encoder.position_buckets // 2
    farthest = encoder.max_relative_positions
    farthest = farthest if farthest > 0 else encoder.max_position_embeddings
    distances = np.abs(offsets)
    steps = np.log(np.maximum(distances, near) / near) / np.log((farthest - 1) / near) * (near - 1)
    buckets = np.sign(offsets) * np.where(distances <= near, distances, np.ceil(steps) + near)
    return np.clip(buckets + span, 0, 2 * span - 1).astype(np.int64)
