"""The head and the tagger as ONNX graphs. They ship without weights, and serve any model of their shape."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from ..disk import digest
from ..errors import HSANError
from ..labels import LABELS
from .onnx_graph import Graph
from .tensors import Tensors

GRAPHS = Path(__file__).parent / "graphs"

_SHAPING_SETTINGS = {
    "head": (
        "head",
        "prompt",
        "max_length",
        "readout_activation",
        "adapter_size",
        "num_views",
        "num_heads",
        "num_hyperedges",
        "num_spans",
        "use_shared_adapter",
        "use_source_adapter",
        "use_target_adapter",
        "use_spectral",
        "use_attention",
        "use_hygat",
        "use_spans",
        "use_attribution",
    ),
    "tagger": ("tagger_size", "tagger_depth"),
}


def shape_of(part: str, config: Any) -> dict[str, Any]:
    """The settings that decide the graph of a model's "head" or "tagger"."""
    shape = {name: getattr(config, name) for name in _SHAPING_SETTINGS[part]}
    return shape | {"part": part, "hidden_size": config.encoder_config.hidden_size}


def graph_name(shape: dict[str, Any]) -> str:
    return f"{shape['part']}-{shape['hidden_size']}-{digest([json.dumps(shape, sort_keys=True)])[:8]}.onnx"


def fill(path: Path, config: Any, tensors: Tensors) -> Graph:
    """A weightless graph with a model's own tensors. Its weights are the inputs with a dot in their name."""
    graph = Graph(onnx.load(path))
    inputs = graph.model.graph.input
    for item in [item for item in inputs if "." in item.name]:
        weight = _weight(item.name, config, tensors)
        if weight is None or list(weight.shape) != [
            size.dim_value for size in item.type.tensor_type.shape.dim
        ]:
            raise HSANError(f"the model's weights do not fit its config.json: see {item.name}")
        graph.weights[item.name] = np.ascontiguousarray(weight, np.float32)
        inputs.remove(item)
    return graph


def _weight(name: str, config: Any, tensors: Tensors) -> np.ndarray | None:
    if not name.endswith(".taps"):
        return tensors.get(name)
    if (spectrum := tensors.get(name.replace(".taps", ".filter"))) is None:
        return None
    spectrum = spectrum.astype(np.float64).view(np.complex128)[..., 0]
    return np.fft.irfft(spectrum, config.max_length + len(LABELS))
