"""Loading a model by name."""

from pathlib import Path
from typing import Any

from ..configuration_trucidator import TrucidatorConfig
from ..errors import HSANError
from ..modeling_trucidator import TrucidatorModel
from .backbones import quietly
from .backends import open_backend
from .folders import find_model, model_type, reader_folder


def load(model: str | Path = "default", backend: str = "auto") -> Any:
    """Load an HSAN, which has `predict`, or a Trucidator, which also has `crosscheck`.

    Args:
        model: "default", "small", "trucidator", a folder or a Hub id.
        backend: "auto" takes the fastest that keeps the answers. "torch" is the float32 reference, and gives
            a transformers model. The others are "bfloat16", "onnx", "onnx-int8" and "cuda".
    """
    folder = find_model(model)
    if model_type(folder) != TrucidatorConfig.model_type:
        return open_backend(folder, backend)
    reader = open_backend(reader_folder(folder), backend)
    with quietly():
        return TrucidatorModel.from_pretrained(folder, reader=reader)


def load_trucidator(model: str | Path, backend: str) -> TrucidatorModel:
    if model_type(find_model(model)) != TrucidatorConfig.model_type:
        raise HSANError(f"{model} is not a Trucidator model: leave --model out to use the shipped one")
    return load(model, backend)
