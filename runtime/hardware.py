"""What the machine at hand can do. Only the questions about torch import it."""

import ctypes
import os
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path


def cpu_threads() -> int:
    """OMP_NUM_THREADS, or the CPUs that this process may use, by its affinity and its container's quota."""
    with suppress(KeyError, ValueError):
        return max(1, int(os.environ["OMP_NUM_THREADS"].partition(",")[0]))
    from joblib import cpu_count

    return cpu_count()


def has_gpu() -> bool:
    """Whether torch can see a GPU. It takes seconds to import, so it is not asked where it plainly cannot."""
    if "torch" not in sys.modules and (version("torch").endswith("+cpu") or not _has_gpu_driver()):
        return False
    import torch

    return torch.cuda.is_available()


def _has_gpu_driver() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # ROCm's
    return True


def has_native_bfloat16(device_type: str = "cpu") -> bool:
    """Whether bfloat16 is done in hardware. Emulated, it is several times slower than float32."""
    import torch

    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device_type == "cpu" and any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))
