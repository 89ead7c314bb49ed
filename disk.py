"""Writing files whole or not at all, and telling contents apart."""

import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = ".hsan-"
"""Starts the name of a draft's folder, which a killed process leaves behind."""


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Give a path for a new file or folder, which takes the place of `target` if the block succeeds.

    A folder that exists already may be someone's working directory, so it stays, and the draft's entries
    move into it one by one. The draft lies near `target`, or in `scratch`, on the same file system.
    """
    target = target.resolve()  # write through a link
    # Not `tempfile`: on Windows, what is moved out of its folders stays readable by the owner alone.
    folder = (scratch or (target if target.is_dir() else target.parent)) / (
        DRAFT_PREFIX + secrets.token_hex(6)
    )
    folder.mkdir()
    try:
        usual_mode = stat.S_IMODE(folder.stat().st_mode)
        _set_mode(folder, usual_mode & ~0o077)  # the target may be private
        draft = folder / f"draft{target.suffix}"
        yield draft
        for path in [draft, *draft.rglob("*")] if draft.is_dir() else [draft]:
            _finish(path, usual_mode)
        if draft.is_dir() and target.is_dir():
            for entry in list(draft.iterdir()):
                if (target / entry.name).is_dir():
                    (target / entry.name).rename(folder / f"old-{entry.name}")
                entry.replace(target / entry.name)
        else:
            if target.is_file():
                _set_mode(draft, stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _finish(path: Path, usual_mode: int) -> None:
    """Flush to disk, and give the rights of any new file: some libraries write for the owner alone."""
    if path.is_symlink():
        return
    _set_mode(path, usual_mode if path.is_dir() else usual_mode & 0o666)
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # FAT and some network drives have no modes
        path.chmod(mode)


def digest(parts: Iterable[str | bytes | memoryview | Path]) -> str:
    """The SHA-256, in hexadecimal, of `parts` joined end to end. A path stands for its file's content."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                hasher.update(hashlib.file_digest(file, "sha256").digest())
        else:
            hasher.update(part.encode(errors="surrogatepass") if isinstance(part, str) else part)
    return hasher.hexdigest()
