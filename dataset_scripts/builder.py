"""The base of every builder: its files, its cache key, its errors and its report."""

import csv
import inspect
import tarfile
import zipfile
import zlib
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import datasets
from datasets.exceptions import DatasetGenerationError

from ..disk import digest
from ..errors import HSANError
from .corpus import SPLITS, Corpus
from .corpus_files import Source, download, find
from .features import CorpusRow

_PACKAGE = Path(__file__).parents[1]
_CODE = ("dataset_scripts/**/*.py", "files/*.py", "*.py")

# What parsers raise on a file that is damaged, or in another format.
_FORMAT_ERRORS = (
    *(AttributeError, LookupError, RecursionError, TypeError, ValueError),
    *(EOFError, OSError, csv.Error, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)


class CorpusBuilder(datasets.GeneratorBasedBuilder):
    """A builder of one format. Subclasses set `FEATURES` and write `read`."""

    FEATURES: datasets.Features

    def __init__(self, corpus: Corpus, data_dir: str | Path | None = None, **options: str | None) -> None:
        self.corpus = corpus
        self.settings = corpus.settings(options)
        self.sources = self.locate(None if data_dir is None else Path(data_dir).expanduser())
        self._reports: dict[str, list[str]] = defaultdict(list)
        super().__init__(dataset_name=corpus.name, config_name=self._digest())

    @abstractmethod
    def read(self, source: Source) -> Iterable[CorpusRow]:
        """Yield the rows that `source`'s files give to its split."""

    def locate(self, data_dir: Path | None) -> list[Source]:
        """Return the files to build from."""
        parts = self.corpus.select(self.settings)
        return download(self.corpus, parts) if data_dir is None else find(self.corpus, parts, data_dir)

    @property
    def notes(self) -> list[str]:
        """After `load`: a line for each kind of row that was repaired or left out, with their ids."""
        return self.info.description.splitlines()

    def report(self, problem: str, row_id: str) -> None:
        """Note that a row was repaired or left out. The notes are cached with the rows."""
        self._reports[problem].append(str(row_id))

    def load(self) -> datasets.DatasetDict:
        """Build the corpus unless it is cached, and return the splits that have rows."""
        try:
            self.download_and_prepare()
        except DatasetGenerationError as error:
            cause = error.__cause__
            raise HSANError(f"{self.corpus.name}: {cause}") from cause
        filled = [name for name, split in self.info.splits.items() if split.num_examples]
        if not filled:
            files = ", ".join(dict.fromkeys(source.name for source in self.sources))
            raise HSANError(f"{self.corpus.name}: no rows in {files or 'this selection'}")
        return datasets.DatasetDict({name: self.as_dataset(name) for name in filled})

    def _digest(self) -> str:
        """Hash all that the rows depend on. `datasets` keys its cache by this alone."""
        sources = [(source.split, source.name) for source in self.sources]
        settings = repr((self.corpus, sorted(self.settings.items()), sources))
        code = [path for pattern in _CODE for path in sorted(_PACKAGE.glob(pattern))]
        data = dict.fromkeys(path for source in self.sources for path in source.paths)
        paths = (*code, Path(inspect.getfile(type(self))), *data)
        files = (file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path]))
        return digest([settings, *filter(Path.is_file, files)])[:32]

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            features=self.FEATURES, homepage=self.corpus.source, license=self.corpus.licence.name
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        present = {source.split for source in self.sources}
        return [datasets.SplitGenerator(split, {"split": split}) for split in SPLITS if split in present]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, CorpusRow]]:
        sources = [source for source in self.sources if source.split == split]
        yield from enumerate(row for source in sources for row in self._read_or_explain(source))
        self.info.description = "\n".join(  # `datasets` saves the info once the last split is written
            f"{problem} ({len(ids):,}): {', '.join(ids)}" for problem, ids in self._reports.items()
        )

    def _read_or_explain(self, source: Source) -> Iterator[CorpusRow]:
        files = ", ".join(map(str, source.paths))
        try:
            yield from self.read(source)
        except HSANError as error:
            named = str(error).startswith(files)
            raise HSANError(str(error) if named else f"{files}: {error}") from error
        except _FORMAT_ERRORS as error:
            raise HSANError(
                f"{files}: not in the expected format ({type(error).__name__}: {error})"
            ) from error
