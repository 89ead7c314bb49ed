"""Converted models on disk, safe under two runs at once and a kill midway."""

import os
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from .hardware import cpu_name
from .names import PACKAGE, digest_files, model_files

_SHAPING_CODE = (
    "deberta_hsan.py",
    "layers_hsan.py",
    "modeling_hsan.py",
    "runtime/onnx_*.py",
    "runtime/agreement.py",
)


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "hsan")
    return Path(os.environ.get("HSAN_CACHE") or default).expanduser()


def model_cache(folder: Path) -> Path:
    """The cache of the model in `folder`: a new one once the model, code, libraries or CPU change."""
    libraries = [version(name) for name in ("torch", "transformers", "onnxruntime")]
    code = [path for pattern in _SHAPING_CODE for path in sorted(PACKAGE.glob(pattern))]
    return cache_root() / digest_files([*code, *model_files(folder)], repr([libraries, cpu_name()]))


def cached(entry: Path, build: Callable[[Path], object]) -> Path:
    """Return the folder `entry`, which `build` fills on first use. It appears whole or not at all."""
    if not entry.exists():
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not entry.exists():
                draft = Path(f"{entry}.partial")
                shutil.rmtree(draft, ignore_errors=True)  # left by a killed run
                draft.mkdir()
                try:
                    build(draft)
                    draft.rename(entry)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    return entry
