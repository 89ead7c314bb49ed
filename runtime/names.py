"""Naming back ends and models. Importing this module does not import torch."""

import hashlib
from collections.abc import Iterable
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


def model_files(folder: Path) -> list[Path]:
    """The files that decide a stored model's answers."""
    patterns = ("config.json", "tokenizer.json", "*.safetensors", "lora/*")
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def digest_files(paths: Iterable[Path], salt: str = "") -> str:
    hasher = hashlib.sha256(salt.encode())
    for path in paths:
        with path.open("rb") as file:
            hasher.update(hashlib.file_digest(file, "sha256").digest())
    return hasher.hexdigest()[:24]
