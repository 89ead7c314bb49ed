"""Loading a model by name."""

from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..scanning_hsan import Scanner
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
    if model_type(folder) != "trucidator":
        return open_backend(folder, backend)
    return load_trucidator(folder, backend)


def load_trucidator(model: str | Path, backend: str, reader: Scanner | None = None) -> Any:
    """Load a Trucidator. Give its `reader`, the model in `reader_folder`, if that is loaded already."""
    folder = find_model(model)
    if model_type(folder) != "trucidator":
        raise HSANError(f"{model} is not a Trucidator model: leave --model out to use the shipped one")
    reader = reader or open_backend(reader_folder(folder), backend)

    from ..modeling_trucidator import TrucidatorModel
    from .backbones import quietly

    with quietly():
        return TrucidatorModel.from_pretrained(folder, reader=reader)
