"""Naming back ends and models. Importing this module does not import torch."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
WEIGHTS = PACKAGE / "weights"
DATA = PACKAGE / "data"
SHIPPED = ("default", "small", "trucidator")
BACKENDS = ("auto", "torch", "bfloat16", "onnx", "onnx-int8", "cuda")


def locate(model: str | Path) -> str:
    """Return the folder of a shipped model. Any other name is a folder or a Hub id already."""
    return str(WEIGHTS / model if model in SHIPPED else model)


def is_shipped(folder: Path) -> bool:
    return folder.resolve().parent == WEIGHTS.resolve()
