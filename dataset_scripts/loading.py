"""Load a corpus by name."""

import logging
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .registry import get_corpus

if TYPE_CHECKING:
    from datasets import DatasetDict

logger = logging.getLogger(__name__)


def load_corpus(name: str, data_dir: str | Path | None = None, **options: str | None) -> "DatasetDict":
    """Build the corpus `name`, or take it from the cache, and return the splits that have rows.

    `data_dir` holds a folder per corpus, or is this corpus's own folder. Without it, a corpus that has a
    public address is downloaded. Rows that were repaired or left out are logged, and are listed in each
    split's `info.description`.
    """
    corpus = get_corpus(name)
    module, _, builder = corpus.builder.rpartition(".")
    builder_class = getattr(import_module(f".{module}", __package__), builder)
    splits = builder_class(corpus, data_dir, **options).load()
    for note in next(iter(splits.values())).info.description.splitlines():
        logger.warning("%s: %s", name, note)
    return splits
