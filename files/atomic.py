"""Writing a file so that it is either whole or untouched."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Give a path to write, which takes the place of `target` if the block succeeds.

    The draft lies beside `target`, or in `scratch`, a folder on the same file system.
    """
    target = target.resolve()  # write through a link
    with tempfile.TemporaryDirectory(prefix=".hsan-", dir=scratch or target.parent) as folder:
        draft = Path(folder, f"draft{target.suffix}")
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
