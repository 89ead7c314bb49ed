"""The reader of tables, in every format."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..errors import HSANError
from .encoding import choose_encoding
from .header import Header
from .json_rows import read_json
from .limits import check_expansion
from .rows import BadRow, Columns, RawRow, Row, parse_row
from .sources import as_file, naming, source_name
from .text import open_text

Reader = Callable[[], Iterator[RawRow]]

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_CONTENT = re.compile(r'\s*(\[\s*)?\{|[^\t\n]*\n\s*\{"\w')  # the first line may be broken
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (*_JSON_SUFFIXES, ".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".xls", ".gz")


@dataclass(frozen=True)
class ReadOptions:
    """What a source may leave open. Each applies to the formats that have such a thing."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    subset: str | None = None
    split: str | None = None


@dataclass(frozen=True)
class _Table:
    source: str | Path
    read: Reader
    columns: Mapping[str, str]
    required: Collection[str]

    def __iter__(self) -> Iterator[Row | BadRow]:
        number = 0
        with naming(self.source):
            for number, raw in enumerate(self.read(), 1):
                yield parse_row(raw, number, self.columns, self.required)
            if number == 0:
                raise HSANError("there are no rows")


@contextmanager
def open_table(
    source: str | Path,
    columns: Columns | None = None,
    options: ReadOptions | None = None,
    *,
    required: Collection[str] = ("event", "document"),
    optional: Collection[str] = ("id", "label", "cluster"),
) -> Iterator[Iterable[Row | BadRow]]:
    """Give the rows of a file, a dataset or standard input ("-"), to be streamed any number of times.

    Only the `required` and `optional` fields are parsed. A fault in one row gives a `BadRow` in its place.
    A fault in the whole table raises `HSANError`.
    """
    if source == "":
        raise HSANError("the input's name is empty")
    names = {field: getattr(columns or Columns(), field) for field in (*required, *optional)}
    # An optional column that the user has named is expected as well.
    header = Header({field: name for field, name in names.items() if field in required or name != field})
    options = options or ReadOptions()
    with ExitStack() as stack:
        with naming(source):
            if _is_dataset(source):
                read = _dataset_reader(source, header, options)
            else:
                read = _file_reader(stack.enter_context(as_file(source)), source, header, options)
        yield _Table(source, read, names, required)


def read_table(
    source: str | Path,
    columns: Columns | None = None,
    options: ReadOptions | None = None,
    *,
    required: Collection[str] = ("event", "document"),
    optional: Collection[str] = ("id", "label", "cluster"),
) -> Iterator[Row | BadRow]:
    """Stream the rows once. See `open_table`."""
    with open_table(source, columns, options, required=required, optional=optional) as rows:
        yield from rows


def _is_dataset(source: str | Path) -> bool:
    path = Path(source)
    if path.exists():
        return path.is_dir()
    return bool(_HUB_ID.fullmatch(str(source))) and path.suffix.lower() not in _FILE_SUFFIXES


def _dataset_reader(source: str | Path, header: Header, options: ReadOptions) -> Reader:
    from .hub import load_split, read_dataset

    return partial(read_dataset, load_split(source, options.subset, options.split), header)


def _file_reader(path: Path, source: str | Path, header: Header, options: ReadOptions) -> Reader:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        from .parquet import read_parquet

        return partial(_bounded, path, partial(read_parquet, path, header))
    if magic == b"PK\3\4":
        from .excel import read_excel

        return partial(_bounded, path, partial(read_excel, path, header, options.sheet))
    if magic == b"\xd0\xcf\x11\xe0":
        raise HSANError("an old (.xls) or password-protected workbook. Save it as a plain .xlsx")
    encoding = choose_encoding(path, source_name(source), options.encoding)
    if _is_json(path, encoding):
        return partial(read_json, path, encoding)
    from .delimited import read_delimited

    return partial(read_delimited, path, encoding, header, options.delimiter)


def _bounded(path: Path, read: Reader) -> Iterator[RawRow]:
    """Stop a small file that repeats a huge cell, which its declared sizes do not show."""
    packed, chars = path.stat().st_size, 0
    for raw in read():
        chars += sum(len(cell) for cell in raw.cells.values() if isinstance(cell, str | bytes))
        check_expansion(packed, chars, repeats=True)
        yield raw


def _is_json(path: Path, encoding: str) -> bool:
    if path.suffix.lower() in _JSON_SUFFIXES:
        return True
    with open_text(path, encoding) as file:
        return bool(_JSON_CONTENT.match(file.read(2**16)))
