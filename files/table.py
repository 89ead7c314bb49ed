"""The reader of tables, in every format."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..errors import HSANError
from .folders import (
    DOCUMENT_SUFFIXES,
    NEVER_TABLE_SUFFIXES,
    SAVED_DATASET_FILES,
    TABLE_SUFFIXES,
    suffix_of,
    walk,
)
from .header import Header, naming_advice
from .json_rows import json_row, read_json
from .limits import check_expansion
from .rows import BadRow, Columns, RawRow, Row
from .sources import as_file, naming, source_name
from .terminal import say
from .text import ENCODING_ADVICE, NOT_VALID_TEXT, announce_encoding, find_encoding, open_text

Reader = Callable[[], Iterator[RawRow]]

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_CONTENT = re.compile(r'\s*(\[\s*)?\{|[^\t\n]*\n\s*\{"\w')  # the first line may be broken
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_CELL = rb'[\w "-]{0,40}'
# JSON, or a header with a document's column. A lone "Article" is more likely a heading.
_TABLE_START = re.compile(
    rb'\s*(\[\s*)?\{\s*"|document\r?\n|(?=.*[,;\t|])(%b[,;\t|])*"?(%b)"?([,;\t|]%b)*[\r\n]'
    % (_CELL, rb"(?i:document|text|article|body|content)", _CELL)
)


@dataclass(frozen=True)
class ReadOptions:
    """What a source may leave open. Each applies to the formats that have such a thing."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    subset: str | None = None
    split: str | None = None


class Table:
    """Rows that can be streamed any number of times."""

    def __init__(self, source: str | Path, read: Reader, header: Header) -> None:
        self._source, self._read, self._header = source, read, header
        self._said: set[str] = set()
        self.guessed: dict[str, str] = {}
        """The columns taken for the event and the document under another name, in the rows read so far."""
        self.names: Collection[str] = ()
        """The columns of the row that was read last."""

    def __iter__(self) -> Iterator[Row | BadRow]:
        count, names = 0, None
        with naming(self._source):
            for count, raw in enumerate(self._read(), 1):
                if not raw.error and raw.cells.keys() != names:  # in JSON, each row has its own
                    self.names = names = raw.cells.keys()
                    self._explain(names)
                row = self._header.parse(raw, count)
                if isinstance(row, BadRow) and NOT_VALID_TEXT in row.error:
                    self._say(ENCODING_ADVICE)
                yield row
            if count == 0:
                raise HSANError("there are no rows")

    def _explain(self, names: Collection[str]) -> None:
        self.guessed |= self._header.guessed(names)
        for field, name in self.guessed.items():
            self._say(f"using the column {name!r} as the {field}")
        if missing := self._header.missing_from(names):
            self._say(f"some rows lack a field. If it has another name, {naming_advice(missing)}")

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            say(f"{source_name(self._source)}: {note}")


@contextmanager
def open_table(
    source: str | Path,
    columns: Columns | None = None,
    options: ReadOptions | None = None,
    *,
    required: Collection[str] = ("event", "document"),
    optional: Collection[str] = ("id", "label", "cluster"),
    name: str | Path | None = None,
) -> Iterator[Table]:
    """Give the rows of a file, a dataset or standard input ("-"), to be streamed any number of times.

    Only the `required` and `optional` fields are parsed. A fault in one row gives a `BadRow` in its place.
    A fault in the whole table raises `HSANError`. Messages call the table `name`, if one is given.
    """
    if source == "":
        raise HSANError("the input's name is empty")
    header = Header.of(columns, required, optional)
    options, name = options or ReadOptions(), name or source
    with ExitStack() as stack:
        with naming(name):
            if _is_dataset(source):
                read = _dataset_reader(source, header, options)
            else:
                read = _file_reader(stack.enter_context(as_file(source)), name, header, options)
        yield Table(name, read, header)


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


def parse_rows(
    items: Iterable[object],
    columns: Columns | None = None,
    *,
    required: Collection[str] = ("event", "document"),
    optional: Collection[str] = ("id", "label", "cluster"),
) -> Iterator[Row | BadRow]:
    """Parse dicts that are in memory, as the rows of a JSON file would be."""
    header = Header.of(columns, required, optional)
    for number, item in enumerate(items, 1):
        yield header.parse(json_row(f"row {number}", number, item), number)


def is_table(source: str | Path, path: Path | None = None) -> bool:
    """Whether `source` holds rows, and not documents. `path` is a copy of it, if it is a pipe."""
    path = path or Path(source)
    if path.is_dir():
        return _is_dataset_folder(path)
    if suffix_of(source) in NEVER_TABLE_SUFFIXES:
        return False
    if suffix_of(source) in TABLE_SUFFIXES or not path.exists():
        return suffix_of(source) in TABLE_SUFFIXES or _is_dataset(source)
    with path.open("rb") as file:
        head = file.read(2**16)
    if head.startswith((b"PAR1", b"PK\3\4")):
        return not Path(source).suffix and (head.startswith(b"PAR1") or b"xl/" in head)
    return bool(_TABLE_START.match(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))


def _is_dataset_folder(folder: Path) -> bool:
    """A dataset's folder has tables, and nothing to read but its card."""
    if any((folder / name).is_file() for name in SAVED_DATASET_FILES):
        return True
    has_tables = False
    for path in walk(folder):
        if suffix_of(path) in DOCUMENT_SUFFIXES and path.stem.upper() not in ("README", "LICENSE"):
            return False
        has_tables |= suffix_of(path) in TABLE_SUFFIXES
    return has_tables


def _is_dataset(source: str | Path) -> bool:
    path = Path(source)
    if path.exists():
        return path.is_dir()
    return bool(_HUB_ID.fullmatch(str(source))) and suffix_of(path) not in (
        *TABLE_SUFFIXES,
        *DOCUMENT_SUFFIXES,
    )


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
    encoding = find_encoding(path, options.encoding)
    if not options.encoding:
        announce_encoding(path, source_name(source), encoding)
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
