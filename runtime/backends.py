"""One stored HSAN under each back end, and the choice among them. Each imports its libraries only if used."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import HSANError
from ..scanning_hsan import Scanner
from .folders import ADAPTER_WEIGHTS, WHOLE_WEIGHTS, is_adapter, read_config
from .hardware import cpu_threads, has_gpu
from .names import BACKENDS

if TYPE_CHECKING:
    from ..modeling_hsan import HSANModel

logger = logging.getLogger(__name__)

MAX_ROUNDING_ERROR = 0.25
"""Beyond this, int8 would change labels that are no close calls."""

_GPU_BATCH_TOKENS = 16_384


class UnfitError(RuntimeError):
    """A back end runs, but does not keep this model's answers."""


def open_backend(folder: Path, backend: str) -> Scanner:
    if backend not in BACKENDS:
        raise HSANError(f"unknown back end {backend!r}: expected one of {', '.join(BACKENDS)}")
    read_config(folder)  # a folder that holds no HSAN fails here
    if not is_adapter(folder) and not any(folder.glob(WHOLE_WEIGHTS)):
        raise HSANError(f"{folder} has no weights: expected model.safetensors or {ADAPTER_WEIGHTS}")
    if backend == "auto":
        return _open_fastest(folder)
    if backend.startswith("onnx"):
        from .onnx_model import OnnxHSAN

        return OnnxHSAN(folder, int8=backend == "onnx-int8")
    if backend == "cuda" and not has_gpu():
        raise HSANError("the cuda back end needs a GPU, and a build of torch with CUDA")
    return _open_torch(folder, backend)


def _open_fastest(folder: Path) -> Scanner:
    """The first back end that works. A fault of the model itself, an HSANError, would stop them all."""
    for backend in ("cuda", "onnx-int8", "onnx") if has_gpu() else ("onnx-int8", "onnx"):
        try:
            model = open_backend(folder, backend)
            _try_out(model, backend)
        except HSANError:
            raise
        except Exception as error:  # neither CUDA's errors nor ONNX Runtime's have a base of their own
            reason = str(error).strip().partition("\n")[0]
            logger.warning("hsan: not using the %s back end: %s: %s", backend, type(error).__name__, reason)
        else:
            return model
    return open_backend(folder, "torch")


def _try_out(model: Scanner, backend: str) -> None:
    """A GPU that is too old for this build of torch, or too full, fails only when it gets real work."""
    if backend == "onnx-int8":  # it has answered the probes, when it was built
        if not (error := model.rounding_error) <= MAX_ROUNDING_ERROR:  # type: ignore[attr-defined]
            raise UnfitError(f"rounding moves this model's logits by {error:.2f}, over {MAX_ROUNDING_ERROR}")
        return
    processor = model.processor
    document = processor.index("It may open. " * processor.config.max_length)
    longest = processor.encode_passage("It opens", document, range(len(document)))
    rows = max(1, model.batch_tokens // len(longest)) if backend == "cuda" else 1
    model.run(processor.collate([longest] * rows), ["logits"])


def _open_torch(folder: Path, backend: str) -> "HSANModel":
    import torch

    from .storage import load_model

    if torch.get_num_threads() > (allowed := cpu_threads()):  # torch does not see a container's quota
        torch.set_num_threads(allowed)
    model = load_model(folder)
    if backend == "bfloat16":
        model.backbone.to(torch.bfloat16)
    elif backend == "cuda":
        model.to(f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % max(1, torch.cuda.device_count())}")
        model.batch_tokens = _GPU_BATCH_TOKENS
    return model
