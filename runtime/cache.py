"""Converted models on disk, safe under two runs at once, a kill midway and a damaged file.

An entry is a folder named by a digest of all that shapes it. Its manifest lists its files' digests.
"""

import atexit
import json
import logging
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..disk import DRAFT_PREFIX, digest, replacing
from .names import PACKAGE

logger = logging.getLogger(__name__)

MANIFEST = "manifest.json"
_FORMAT_VERSION = 2
_SHAPING_CODE = ("*_hsan.py", "text_*.py", "formats.py", "labels.py", "runtime/*.*", "runtime/graphs/*")
_UNUSED_SECONDS = 30 * 24 * 3600
_DRAFT_SECONDS = 3600
_ENTRY = re.compile(r"[a-z0-9]+-[0-9a-f]{24}")
_FORMAT_1_ENTRY = re.compile(r"[0-9a-f]{24}")
_FORMAT_1_CONTENT = re.compile(r"(onnx|onnx-int8|choice)(\.lock|\.partial)?")


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "hsan")
    return Path(os.environ.get("HSAN_CACHE") or default).expanduser()


def cached(kind: str, model: Path, key: Iterable[str | Path], build: Callable[[Path], object]) -> Path:
    """A folder that `build` has filled. It takes the place of the earlier entry of this kind for `model`.

    `key` is what decides the content, beside our own code. Without a cache that can be written, the folder
    lasts as long as the process.
    """
    code = [path for pattern in _SHAPING_CODE for path in sorted(PACKAGE.glob(pattern))]
    entry = cache_root() / f"{kind}-{digest([*code, *key])[:24]}"
    if _is_whole(entry):
        with suppress(OSError):  # it may be another user's
            os.utime(entry)
        return entry
    # The commits of a Hub model lie side by side, and a new one supersedes the old.
    serves = f"{kind} {re.sub(r'snapshots/[0-9a-f]{40}', 'snapshots', model.resolve().as_posix())}"
    try:
        _fill(entry, serves, build)
    except OSError as error:
        logger.warning(
            "hsan: the cache cannot be written, so every start is slower. Set HSAN_CACHE (%s)", error
        )
        entry = Path(tempfile.mkdtemp(prefix="hsan-"))
        atexit.register(shutil.rmtree, entry, ignore_errors=True)
        build(entry)
    return entry


def _fill(entry: Path, serves: str, build: Callable[[Path], object]) -> None:
    from filelock import FileLock  # slow to import, and most starts need none

    entry.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(entry.parent / f"{entry.name.partition('-')[0]}.lock", mode=0o666):
        if _is_whole(entry):
            return
        shutil.rmtree(entry, ignore_errors=True)
        for other in entry.parent.iterdir():
            with suppress(OSError):
                if _is_superseded(other, serves):
                    shutil.rmtree(other)
        with replacing(entry) as draft:
            draft.mkdir()
            build(draft)
            manifest = {"format_version": _FORMAT_VERSION, "serves": serves, "files": _digests(draft)}
            (draft / MANIFEST).write_text(json.dumps(manifest))


def _digests(entry: Path) -> dict[str, str]:
    return {path.name: digest([path]) for path in entry.iterdir() if path.name != MANIFEST}


def _manifest(entry: Path) -> dict:
    try:
        return dict(json.loads((entry / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _is_whole(entry: Path) -> bool:
    try:
        return _manifest(entry).get("files") == _digests(entry)
    except OSError:
        return False


def _is_superseded(path: Path, serves: str) -> bool:
    """Only what we wrote can be: HSAN_CACHE may name a folder that holds other things."""
    idle = time.time() - path.stat().st_mtime
    if path.name.startswith(DRAFT_PREFIX):
        return idle > _DRAFT_SECONDS  # left by a killed run
    if _FORMAT_1_ENTRY.fullmatch(path.name):
        return all(_FORMAT_1_CONTENT.fullmatch(item.name) for item in path.iterdir())
    if _ENTRY.fullmatch(path.name) and (found := _manifest(path).get("serves")):
        return found == serves or idle > _UNUSED_SECONDS
    return False
