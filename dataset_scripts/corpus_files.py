"""Find a corpus's files in a data folder, or download them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from datasets import DownloadConfig, DownloadManager

from ..errors import HSANError
from .corpus import Corpus, Part


class Source(NamedTuple):
    """A part's files on this machine. `name` is the first file's upstream name: a download is renamed."""

    split: str
    name: str
    paths: tuple[Path, ...]


def find(corpus: Corpus, parts: Sequence[Part], data_dir: Path) -> list[Source]:
    """Return those of `parts` that lie in `data_dir`. There is at least one."""
    if corpus.takes_file and data_dir.is_file():
        return [Source("train", data_dir.name, (data_dir,))]
    sources = []
    for part in parts:
        first, *others = part.files
        for path in matches(data_dir, first):
            companions = [find_file(corpus, data_dir, other) for other in others]
            sources.append(Source(part.split, path.name, (path, *companions)))
    if not sources:
        raise HSANError(_missing(corpus, _files(parts), data_dir))
    return sources


def find_file(corpus: Corpus, data_dir: Path, file: str) -> Path:
    """Return the path of one of `corpus`'s files, which must be there."""
    if not (paths := matches(data_dir, file)):
        raise HSANError(_missing(corpus, [file], data_dir))
    return paths[0]


def matches(data_dir: Path, pattern: str) -> list[Path]:
    """Return what matches "folder/name" in `data_dir`, which may be that folder itself."""
    return sorted(data_dir.glob(pattern)) or sorted(data_dir.glob(pattern.partition("/")[2]))


def download(corpus: Corpus, parts: Sequence[Part]) -> list[Source]:
    """Fetch those of `parts` that have an address into the cache of `datasets`, unless they are there."""
    public = [part for part in parts if part.files[0].partition("/")[0] in corpus.urls]
    if not public:
        raise HSANError(f"{corpus.name} does not download itself. {_advice(corpus, _files(parts))}")
    parts, files = public, _files(public)
    manager = DownloadManager(download_config=DownloadConfig(use_etag=False))
    paths = {}
    for file in files:
        folder, _, name = file.partition("/")
        url = f"{corpus.urls[folder]}/{name}"
        try:
            paths[file] = Path(manager.download(url))
        except Exception as error:  # fsspec passes on the errors of its HTTP client, which share no base
            raise HSANError(f"could not download {url} ({error}). {_advice(corpus, files)}") from error
    return [
        Source(part.split, Path(part.files[0]).name, tuple(map(paths.__getitem__, part.files)))
        for part in parts
    ]


def read_json_lines(path: Path) -> Iterator[dict]:
    return map(json.loads, path.read_bytes().splitlines())


def _files(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(file for part in parts for file in part.files))


def _advice(corpus: Corpus, files: Sequence[str]) -> str:
    one_file = "be one file, or " if corpus.takes_file else ""
    return f"--data-dir should {one_file}hold {', '.join(files)}. Source: {corpus.source}"


def _missing(corpus: Corpus, files: Sequence[str], data_dir: Path) -> str:
    hint = " (or name no data folder, and they are downloaded)" if corpus.urls else ""
    return f"{corpus.name}: files are missing from {data_dir}. {_advice(corpus, files)}{hint}"
