"""Load or export a corpus by name."""

import logging
from importlib import import_module
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from ..jobs.journal import Worker
from .factualusion import Recipe
from .registry import get_corpus

if TYPE_CHECKING:
    from datasets import DatasetDict

    from .builder import CorpusBuilder

logger = logging.getLogger(__name__)

_NOTE_WIDTH = 200
"""Where a note is cut for display, as it may name thousands of rows."""


def get_builder(name: str, data_dir: str | Path | None = None, **options: str | None) -> "CorpusBuilder":
    """Return the builder of the corpus `name`, with its files found. The arguments are `load_corpus`'s."""
    corpus = get_corpus(name)
    module, _, builder = corpus.builder.rpartition(".")
    return getattr(import_module(f".{module}", __package__), builder)(corpus, data_dir, **options)


def load_corpus(name: str, data_dir: str | Path | None = None, **options: str | None) -> "DatasetDict":
    """Build the corpus `name`, or take it from the cache, and return the splits that have rows.

    `data_dir` holds a folder per corpus, or is this corpus's own folder. Without it, a corpus that has a
    public address is downloaded. Rows that were repaired or left out are logged, and are listed in full in
    each split's `info.description`.
    """
    builder = get_builder(name, data_dir, **options)
    splits = builder.load()
    for note in builder.notes if Worker.from_environment().rank == 0 else ():  # once, under a launcher
        logger.warning("%s: %s", name, shorten(note, _NOTE_WIDTH))
    return splits


def build_corpus(
    name: str, data_dir: Path | None, folder: Path, recipe: Recipe | None = None, **options: str | None
) -> "tuple[DatasetDict, list[str]]":
    """Export a corpus, or with a `recipe` Factualusion over it. Return the splits and the notes."""
    from .export import Exportable, export

    base = get_builder(name, data_dir, **options)
    builder: Exportable = base
    if recipe:
        from .factualusion.builder import Factualusion

        builder = Factualusion(base, recipe, folder)
    return export(builder, folder), [shorten(note, _NOTE_WIDTH) for note in builder.notes]
