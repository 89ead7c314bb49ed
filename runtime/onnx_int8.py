"""A graph's products with weights in int8.

ONNX Runtime's own dynamic quantisation takes one scale for a whole activation matrix. A few channels and
tokens of an encoder are far larger than the rest, which one scale rounds to nothing. So each channel's size
is first shared with the weights (SmoothQuant, Xiao et al. 2023), and after the feed-forward block's
activation each token gets its own scale.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx

from .onnx_graph import CONTRIB, Graph, Part
from .tensors import Tensors

_TINY = np.float32(1e-10)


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
    """Run rows through a graph. Also gives the (least, mean, most) of each channel that meets a weight."""
    watched, weights = graph.copy(), _weight_nodes(graph)
    names = sorted({node.input[0] for node in graph.model.graph.node if _is_product(node, weights)})
    for name in names:
        parts = [watched.add(f"Reduce{kind}", name, [-2]) for kind in ("Min", "Mean", "Max")]
        watched.add_output(f"{name}.seen", watched.add("Concat", *parts, axis=0))
    results = list(map(Part(lambda: watched), rows))
    channels = {}
    for name in names:
        least, mean, most = np.stack([result.pop(f"{name}.seen") for result in results], 1)
        channels[name] = np.stack([least.min(0), mean.mean(0), most.max(0)])
    return results, channels


def quantise(graph: Graph, channels: Tensors) -> Graph:
    """The graph with its products in int8, given the `channels` that `observe` found."""
    rounded, nodes, weights = graph.copy(), graph.model.graph.node, _weight_nodes(graph)
    del rounded.model.graph.node[:]
    readers = defaultdict(list)
    for node in nodes:
        for name in node.input:
            readers[name].append(node)
    replaced = {name for name, node in weights.items() if node}
    for node in nodes:
        output = node.output[0]
        if not _is_product(node, weights):
            if output not in replaced:
                rounded.model.graph.node.append(node)
            continue
        states, seen = node.input[0], channels[node.input[0]]
        if cut := weights[node.input[1]]:
            product = _table_product(rounded, states, seen, graph.weights[cut.input[0]], cut.input[1:])
            rounded.add("Identity", product, output=output)
            continue
        bias: Any = np.float32(0)
        match readers[output]:
            case [reader] if reader.op_type == "Add" and (names := graph.weights.keys() & reader.input):
                output, bias = reader.output[0], graph.weights[names.pop()]
                replaced.add(output)
        weight = graph.weights[node.input[1]]
        linear_map = _narrowing_map if weight.shape[0] > weight.shape[1] else _linear_map
        rounded.add("Identity", linear_map(rounded, states, seen[:, 0], weight, bias), output=output)
    used = {name for node in rounded.model.graph.node for name in node.input}
    return Graph(rounded.model, {name: weight for name, weight in rounded.weights.items() if name in used})


def _weight_nodes(graph: Graph) -> dict[str, onnx.NodeProto | None]:
    """The names of the weight matrices, and of the slices of tables, each with the node that cuts it."""
    nodes = graph.model.graph.node
    matrices = [name for name, weight in graph.weights.items() if weight.ndim == 2]
    tables = {name for name, weight in graph.weights.items() if weight.ndim == 4}
    cuts = {node.output[0]: node for node in nodes if node.op_type == "Slice" and node.input[0] in tables}
    return {**dict.fromkeys(matrices), **cuts}


def _is_product(node: onnx.NodeProto, weights: Container[str]) -> bool:
    return node.op_type == "MatMul" and node.input[1] in weights


def _linear_map(graph: Graph, states: str, seen: np.ndarray, weight: np.ndarray, bias: Any) -> str:
    """Add a map of normalised states. Once their channels are centred, one scale serves all the tokens."""
    least, mean, most = seen
    balance = _balance(np.maximum(most - mean, mean - least), weight)
    integers, scale = _round(weight / balance[:, None])
    states = graph.add("Mul", graph.add("Sub", states, mean), balance)
    bias = bias + np.einsum("i,ij", mean, weight)
    return graph.add("DynamicQuantizeMatMul", states, integers, scale[0], "", bias, domain=CONTRIB)


def _narrowing_map(graph: Graph, states: str, seen: np.ndarray, weight: np.ndarray, bias: Any) -> str:
    """Add the map that follows an activation, with a scale and a zero point for each token."""
    least, mean, most = seen
    balance = _balance(np.maximum(most, -least), weight)
    integers, (scale,) = _round(weight / balance[:, None])
    # What rounding the weights changes on average, the bias makes up for.
    bias = bias + np.einsum("i,ij", mean, weight) - np.einsum("i,ij", mean * balance, integers) * scale

    add = graph.add
    states = add("Mul", states, balance)
    low = add("Min", add("ReduceMin", states, [-1]), -_TINY)
    step = add("Div", add("Sub", add("Relu", add("ReduceMax", states, [-1])), low), np.float32(255))
    zero = add("Round", add("Div", add("Neg", low), step))
    zeros = add("Cast", add("Reshape", zero, [-1]), to=onnx.TensorProto.UINT8)
    states = add("QuantizeLinear", states, add("Reshape", step, [-1]), zeros, axis=1)
    product = add("MatMulIntegerToFloat", states, integers, np.float32(1), scale, domain=CONTRIB)
    product = add("Sub", product, add("Mul", zero, integers.sum(0, dtype=np.float32) * scale))
    return add("Add", add("Mul", product, step), bias)


def _table_product(graph: Graph, states: str, seen: np.ndarray, table: np.ndarray, cut: Sequence[str]) -> str:
    """Add each head's product with a slice of its table. Here one scale for all the tokens does no harm."""
    size = np.maximum(-seen[0], seen[2])
    balance = _balance(size[:, 0], table[0])[:, None]
    balance /= (size * balance).max(-1, keepdims=True) + _TINY  # the heads share that scale too
    parts = (graph.add("Slice", part, *cut) for part in _round(table / balance.swapaxes(1, 2)))
    return graph.add("DynamicQuantizeMatMul", graph.add("Mul", states, balance), *parts, domain=CONTRIB)


def _balance(size: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """What to multiply each channel by, and to divide its weights by, so that the two are of a size."""
    size = size.clip(max(np.median(size), _TINY))  # other text will stir a channel that the probes left quiet
    return np.sqrt(abs(weight).max(-1).clip(_TINY) / size)


def _round(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights as integers, and each column's scale."""
    scale = abs(weight).max(-2, keepdims=True).clip(_TINY) / largest_weight()
    return np.rint(weight / scale).astype(np.int8), scale
