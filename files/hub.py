"""Datasets: on the Hub, in a folder laid out like one, or written by `save_to_disk`."""

from collections.abc import Iterator
from pathlib import Path

import datasets

from ..errors import HSANError
from .folders import SAVED_DATASET_FILES
from .header import Header
from .rows import RawRow, listing


def load_split(source: str | Path, subset: str | None, split: str | None) -> datasets.Dataset:
    folder = Path(source)
    saved = any((folder / name).is_file() for name in SAVED_DATASET_FILES)
    try:
        loaded = datasets.load_from_disk(str(source)) if saved else datasets.load_dataset(str(source), subset)
    except Exception as error:  # from the network, the Hub, or the reader of any format
        cause = "not a readable dataset" if folder.exists() else "no such file, nor a dataset on the Hub"
        raise HSANError(f"{cause} ({error.__cause__ or error})") from error
    if isinstance(loaded, datasets.Dataset):
        return loaded
    if split is None and len(loaded) == 1:
        (split,) = loaded
    if split not in loaded:
        raise HSANError(f"choose one of the splits {listing(map(str, loaded))} with --split")
    return loaded[split]


def read_dataset(dataset: datasets.Dataset, header: Header) -> Iterator[RawRow]:
    header.check(dataset.column_names)
    classes = {name: kind for name, kind in dataset.features.items() if isinstance(kind, datasets.ClassLabel)}
    for number, cells in enumerate(dataset.with_format(None), 1):
        for name, kind in classes.items():
            cells[name] = None if cells[name] in (None, -1) else kind.int2str(cells[name])
        yield RawRow(f"row {number}", number, cells)
