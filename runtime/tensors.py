"""Safetensors files as NumPy arrays that are mapped from disk: only what is used is ever read."""

import json
import mmap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import HSANError

Tensors = dict[str, np.ndarray]

_TYPES: dict[str, Any] = {
    "F64": np.float64,
    "F32": np.float32,
    "F16": np.float16,
    "BF16": ml_dtypes.bfloat16,
    "I8": np.int8,
}


def map_tensors(paths: Iterable[Path]) -> Tensors:
    """The weights in these files. Buffers of indices, such as position ids, are left out."""
    tensors = {}
    for path in paths:
        try:
            with safe_open(path, "np"):  # checks the layout, but could only give us copies
                pass
        except SafetensorError as error:
            raise HSANError(f"the weights in {path} are damaged: {error}") from error
        with path.open("rb") as file:
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        data = 8 + int.from_bytes(content[:8], "little")
        for name, entry in json.loads(content[8:data]).items():
            if dtype := _TYPES.get(entry.get("dtype")):
                start, end = entry["data_offsets"]
                values = np.frombuffer(content, np.uint8, end - start, data + start)
                tensors[name] = values.view(dtype).reshape(entry["shape"])
    return tensors


def release(tensors: Iterable[np.ndarray]) -> None:
    """Stop the files of these tensors from counting as our memory. They are read again when needed."""
    owner: Any
    for owner in tensors:
        while isinstance(owner, np.ndarray):
            owner = owner.base
        if isinstance(owner, memoryview) and hasattr(owner.obj, "madvise"):  # Windows has none
            owner.obj.madvise(mmap.MADV_DONTNEED)


def under(prefix: str, tensors: Tensors) -> Tensors:
    """The tensors whose names start with `prefix`, named without it."""
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}
