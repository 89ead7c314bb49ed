"""One stored HSAN under each back end, and the choice among them."""

import errno
import json
import logging
import os
from pathlib import Path

import torch

from ..errors import HSANError
from ..modeling_hsan import HSANModel
from ..prediction_hsan import Predictor
from .agreement import find_fault, probes
from .cache import cached, model_cache
from .hardware import has_native_bfloat16
from .names import BACKENDS
from .onnx_deberta import fix_attention
from .onnx_export import GRAPH, export_onnx
from .onnx_int8 import quantise
from .onnx_model import OnnxHSAN
from .storage import load_config, load_model, load_processor

logger = logging.getLogger(__name__)

_CALIBRATION_PAIRS = 12  # in each language


def open_backend(folder: Path, backend: str) -> Predictor:
    if backend not in BACKENDS:
        raise HSANError(f"unknown back end {backend!r}: expected one of {', '.join(BACKENDS)}")
    if backend == "auto":
        backend = choose_backend(folder)
    if backend.startswith("onnx"):
        processor, rounds = load_processor(folder), backend == "onnx-int8"
        return OnnxHSAN(_graph(folder, backend), processor, _graph(folder, "onnx") if rounds else None)
    if backend == "cuda" and not torch.cuda.is_available():
        raise HSANError("the cuda back end needs a GPU, and a build of torch with CUDA")
    model = load_model(folder)
    if backend == "bfloat16":
        model.backbone.to(torch.bfloat16)
    elif backend == "cuda":
        model.to(f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}")
        model.batch_tokens = 16_384
    return model


def choose_backend(folder: Path) -> str:
    """The fastest back end that keeps this model's answers on this machine. The choice is cached."""
    if torch.cuda.is_available():
        return "cuda"
    load_config(folder)  # a folder that holds no HSAN fails here
    entry = model_cache(folder) / "choice"
    try:
        cached(entry, lambda draft: (draft / "choice.json").write_text(json.dumps(_try_backends(folder))))
    except OSError as error:
        if error.errno not in (
            errno.EACCES,
            errno.EPERM,
            errno.EROFS,
            errno.ENOSPC,
            errno.ENOTDIR,
            errno.EEXIST,
        ):
            raise
        logger.warning("hsan: using the torch back end, as %s cannot be written (%s)", entry.parent, error)
        return "torch"
    return json.loads((entry / "choice.json").read_text())["backend"]


def candidates() -> list[str]:
    """The CPU back ends worth trying here, the likely fastest first."""
    return ["onnx-int8", *(["bfloat16"] if has_native_bfloat16() else []), "onnx"]


def _try_backends(folder: Path) -> dict:
    logger.warning("hsan: finding the fastest back end for this model and CPU. This takes minutes, once")
    reference = load_model(folder)
    refused: dict[str, str] = {}
    for backend in candidates():
        try:
            fault = find_fault(open_backend(folder, backend), reference)
        except (HSANError, OSError):
            raise
        except Exception as error:  # it cannot be exported or run; ONNX Runtime has no base error
            fault = str(error).partition("\n")[0]
        if fault is None:
            return {"backend": backend, "refused": refused}
        refused[backend] = fault
        logger.warning("hsan: not using %s: %s", backend, fault)
    return {"backend": "torch", "refused": refused}


def _graph(folder: Path, backend: str) -> Path:
    return (
        cached(model_cache(folder) / backend, lambda draft: convert(load_model(folder), backend, draft))
        / GRAPH
    )


def convert(model: HSANModel, backend: str, folder: Path) -> None:
    """Write the graph of an ONNX back end into `folder`. The model is spent."""
    fix_attention(model)
    if backend == "onnx-int8":
        rows = [
            row
            for code in model.config.languages
            for row in probes(code, "train", "news")[:_CALIBRATION_PAIRS]
        ]
        quantise(model, [row.event for row in rows], [row.document for row in rows])
    export_onnx(model, folder)
