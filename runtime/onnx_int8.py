"""A graph's products with weights in int8.

ONNX Runtime's own dynamic quantisation takes one scale for a whole activation matrix. A few channels and
tokens of an encoder are far larger than the rest, which one scale rounds to nothing. So each channel's size
is first shared with the weights (SmoothQuant, Xiao et al. 2023), and where tokens differ widely, as they do
in the feed-forward block, each gets its own scale.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx

from .onnx_deberta import TABLE_SLICE
from .onnx_graph import CONTRIB, Graph, Part
from .tensors import Tensors

_TINY = np.float32(1e-10)
_SMOOTHING = 2 / 3  # SmoothQuant's α: the share of a channel's size that moves to its weights
_OUTLYING = 6  # times the usual token's range. One scale for all is quicker, and serves up to this


@cache
def largest_weight() -> int:
    """127, or 64 where sums saturate: x86 without VNNI adds pairs of u8 × s8 products in 16 bits."""
    graph, width = Graph(), 64
    states = graph.add_input("states", [width, width], onnx.TensorProto.UINT8)
    sums = graph.add("MatMulInteger", states, np.full((width, width), 127, np.int8))
    graph.add_output("sums", graph.add("Cast", sums, to=onnx.TensorProto.FLOAT))
    (found,) = graph.open().run(None, {"states": np.full((width, width), 255, np.uint8)})
    return 127 if (found == 255 * 127 * width).all() else 64


def observe(graph: Graph, rows: Sequence[Tensors]) -> tuple[list[Tensors], Tensors]:
    """Run rows through a graph. Also gives the states that meet each weight, with the rows' tokens joined."""
    watched = graph.copy()
    names = sorted({node.input[0] for node in graph.model.graph.node if _is_linear_map(node, graph)})
    for name in names:
        watched.add_output(f"{name}.seen", name)
    results = list(map(Part(lambda: watched), rows))
    return results, {name: np.concatenate([row.pop(f"{name}.seen") for row in results], -2) for name in names}


def quantise(graph: Graph, observed: Tensors) -> Graph:
    """The graph with its products in int8, given the states that `observe` found."""
    rounded, nodes = graph.copy(), graph.model.graph.node
    del rounded.model.graph.node[:]
    readers = defaultdict(list)
    for node in nodes:
        for name in node.input:
            readers[name].append(node)
    replaced = set()
    for node in nodes:
        output = node.output[0]
        if output in replaced:
            continue
        if _is_linear_map(node, graph):
            states, weight = node.input[0], graph.weights[node.input[1]]
            bias: Any = np.float32(0)
            match readers[output]:
                case [reader] if reader.op_type == "Add" and (names := graph.weights.keys() & reader.input):
                    output, bias = reader.output[0], graph.weights[names.pop()]
            product = _linear_map(rounded, states, observed[states].reshape(-1, len(weight)), weight, bias)
        elif output.startswith(TABLE_SLICE):
            # Each head's product with a slice of its table of positions. Plain rounding does no harm here.
            (reader,) = readers[output]
            parts = [
                rounded.add("Slice", part, *node.input[1:]) for part in _round(graph.weights[node.input[0]])
            ]
            product = rounded.add("DynamicQuantizeMatMul", reader.input[0], *parts, domain=CONTRIB)
            output = reader.output[0]
        else:
            rounded.model.graph.node.append(node)
            continue
        replaced.add(rounded.add("Identity", product, output=output))
    used = {name for node in rounded.model.graph.node for name in node.input}
    return Graph(rounded.model, {name: weight for name, weight in rounded.weights.items() if name in used})


def _is_linear_map(node: onnx.NodeProto, graph: Graph) -> bool:
    return node.op_type == "MatMul" and np.ndim(graph.weights.get(node.input[1], ())) == 2


def _linear_map(graph: Graph, states: str, seen: np.ndarray, weight: np.ndarray, bias: Any) -> str:
    """Add a linear map. `seen` is (token, channel)."""
    add = graph.add
    mean = np.average(seen, 0, _ranges(seen)[:, 0] ** -2)  # of the usual tokens, not of the few large ones
    bias = bias + np.einsum("i,ij", mean, weight)
    ranges = _ranges(seen - mean)
    follows_activation = weight.shape[0] > weight.shape[1]
    if not follows_activation and ranges.max() < _OUTLYING * np.median(ranges):
        balance = _balance(seen - mean, weight)
        integers, (scale,) = _round(weight / balance[:, None])
        states = add("Mul", add("Sub", states, mean), balance)
        return add("DynamicQuantizeMatMul", states, integers, scale, "", bias, domain=CONTRIB)

    balance = _balance(seen / ranges, weight)
    integers, (scale,) = _round(weight / balance[:, None])
    bias -= np.einsum("i,ij", mean * balance, integers) * scale  # so the weights' rounding adds no bias
    # Each token has its own step. They share a zero point, since the product takes only one.
    seen, states = seen * balance, add("Mul", states, balance)
    zero = np.uint8(np.median(-255 * seen.min(1, keepdims=True) / _ranges(seen)).clip(8, 247))
    below = add("Div", add("ReduceMin", states, [-1]), -np.float32(zero))
    above = add("Div", add("ReduceMax", states, [-1]), 255 - np.float32(zero))
    step = add("Max", below, above, _TINY)
    steps = add("Reshape", step, [-1])
    states = add("QuantizeLinear", states, steps, add("Expand", zero, add("Shape", steps)), axis=-2)
    product = add("MatMulIntegerToFloat", states, integers, np.float32(1), scale, zero, domain=CONTRIB)
    return add("Add", add("Mul", product, step), bias)


def _ranges(seen: np.ndarray) -> np.ndarray:
    return np.ptp(seen, -1, keepdims=True) + _TINY


def _balance(seen: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """What to multiply each channel by, and to divide its weights by, so that the two are of a size."""
    # The 8-norm: close to the maximum, but less a matter of which probes there are.
    fourth = np.square(np.square(seen))
    size = np.einsum("ti,ti->i", fourth, fourth, dtype=np.float64) ** (1 / 8)
    size = size.clip(max(np.median(size), _TINY))  # other text will stir a channel that the probes left quiet
    strength = np.sqrt(np.square(weight).mean(1)).clip(_TINY)
    return (strength ** (1 - _SMOOTHING) / size**_SMOOTHING).astype(np.float32)


def _round(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights as integers, and each column's scale."""
    scale = abs(weight).max(-2, keepdims=True).clip(_TINY) / largest_weight()
    return np.rint(weight / scale).astype(np.int8), scale
