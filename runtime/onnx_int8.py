"""A graph's linear maps in int8.

ONNX Runtime's own dynamic quantisation takes one scale for a whole activation matrix. A few channels and
tokens of an encoder are far larger than the rest, which one scale rounds to nothing. So each channel is
centred, its size is shared with the weights (SmoothQuant, Xiao et al. 2023), and each token gets its own
scale.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import onnx

from .onnx_graph import CONTRIB, Graph, Part
from .tensors import Tensors


@cache
def largest_weight() -> int:
    """127, or 64 where sums saturate: x86 without VNNI adds pairs of u8 × s8 products in 16 bits."""
    graph, width = Graph(), 64
    states = graph.add_input("states", [width, width], onnx.TensorProto.UINT8)
    sums = graph.add("MatMulInteger", states, np.full((width, width), 127, np.int8))
    graph.add_output("sums", graph.add("Cast", sums, to=onnx.TensorProto.FLOAT))
    (found,) = graph.open().run(None, {"states": np.full((width, width), 255, np.uint8)})
    return 127 if (found == 255 * 127 * width).all() else 64


def observe(graph: Graph, rows: Sequence[Tensors]) -> tuple[list[Tensors], dict[str, np.ndarray]]:
    """Run rows through a graph. Also gives each linear map's input channels: their (least, mean, most)."""
    watched = graph.copy()
    names = list(dict.fromkeys(node.input[0] for node in graph.model.graph.node if _is_linear(node, graph)))
    for name in names:
        tokens = watched.add("Flatten", name, axis=-1)
        parts = [watched.add(f"Reduce{kind}", tokens, [0]) for kind in ("Min", "Mean", "Max")]
        watched.add_output(f"{name}.seen", watched.add("Concat", *parts, axis=0))
    results = list(map(Part(lambda: watched), rows))
    channels = {}
    for name in names:
        least, mean, most = np.stack([result.pop(f"{name}.seen") for result in results], 1)
        channels[name] = np.stack([least.min(0), mean.mean(0), most.max(0)])
    return results, channels


def quantise(graph: Graph, channels: dict[str, np.ndarray]) -> Graph:
    """The graph with each linear map in int8, given the `channels` that `observe` found."""
    rounded, nodes = graph.copy(), graph.model.graph.node
    del rounded.model.graph.node[:]
    readers: dict[str, list[onnx.NodeProto]] = {}
    for node in nodes:
        for name in node.input:
            readers.setdefault(name, []).append(node)
    absorbed = set()
    for node in nodes:
        if _is_linear(node, graph):
            output, bias = node.output[0], np.float32(0)
            match readers.get(output):
                case [reader] if reader.op_type == "Add" and (names := graph.weights.keys() & reader.input):
                    output, bias = reader.output[0], graph.weights[names.pop()]
                    absorbed.add(output)
            _add_linear(
                rounded, node.input[0], graph.weights[node.input[1]], bias, channels[node.input[0]], output
            )
        elif node.output[0] not in absorbed:
            rounded.model.graph.node.append(node)
    used = {name for node in rounded.model.graph.node for name in node.input}
    return Graph(rounded.model, {name: weight for name, weight in rounded.weights.items() if name in used})


def _is_linear(node: onnx.NodeProto, graph: Graph) -> bool:
    return node.op_type == "MatMul" and np.ndim(graph.weights.get(node.input[1], 0)) == 2


def _add_linear(
    graph: Graph, states: str, weight: np.ndarray, bias: Any, channels: np.ndarray, output: str
) -> None:
    least, mean, most = channels
    size = np.maximum(most - mean, mean - least)
    size = size.clip(max(np.median(size), 1e-5))  # other text will stir a channel that the probes left quiet
    balance = np.sqrt(np.abs(weight).max(1).clip(1e-5) / size)
    balanced = weight / balance[:, None]
    scale = np.abs(balanced).max(0).clip(1e-8) / largest_weight()
    integers = np.rint(balanced / scale).astype(np.int8)
    bias = bias + np.einsum("i,ij", mean, weight)

    add = graph.add
    states = add("Mul", add("Sub", states, mean), balance)
    if weight.shape[0] <= weight.shape[1]:
        add("DynamicQuantizeMatMul", states, integers, scale, "", bias, domain=CONTRIB, output=output)
    else:
        size = add("Add", add("ReduceMax", add("Abs", states), [-1]), np.float32(1e-12))
        product = add("DynamicQuantizeMatMul", add("Div", states, size), integers, scale, domain=CONTRIB)
        add("Add", add("Mul", product, size), bias, output=output)
