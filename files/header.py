"""Finding the header of a table, and naming the cells below it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from ..errors import HSANError
from .limits import MAX_TITLE_ROWS
from .rows import RawRow, column_key, listing


class MissingColumnsError(HSANError):
    """The source lacks a column that it must have, and may be no table at all."""


class GridRow(NamedTuple):
    """A row of a sheet or a delimited file, before its cells have names."""

    place: str
    cells: Sequence[str]
    error: str | None = None


@dataclass(frozen=True)
class Header:
    """The columns that a table must have, by the fields that they hold."""

    columns: Mapping[str, str]

    def missing_from(self, names: Sequence[str]) -> list[str]:
        keys = {column_key(name[:200]) for name in names}
        return [field for field, column in self.columns.items() if column_key(column) not in keys]

    def check(self, names: Sequence[str]) -> None:
        if missing := self.missing_from(names):
            wanted = " or ".join(repr(self.columns[field]) for field in missing)
            options = " and ".join(f"--{field}-column" for field in missing)
            found = listing(name for name in names if name.strip())
            raise MissingColumnsError(f"no column {wanted}: found {found}. Name the right one with {options}")
        keys = [column_key(name) for name in names]
        for column in self.columns.values():
            if keys.count(column_key(column)) > 1:
                raise HSANError(f"more than one column is called {column!r}. Rename the others")

    def find(self, rows: Iterator[GridRow]) -> Sequence[str]:
        """Advance `rows` past any title and the header, and return the header."""
        nearest: tuple[tuple[int, int], Sequence[str]] | None = None
        for row in islice(filter(_is_filled, rows), MAX_TITLE_ROWS + 1):
            distance = (len(self.missing_from(row.cells)), len(row.cells) < 2)
            if nearest is None or distance < nearest[0]:
                nearest = distance, row.cells
            if distance[0] == 0:
                break
        if nearest is None:
            raise HSANError("there are no rows")
        self.check(nearest[1])
        return nearest[1]


def name_cells(rows: Iterator[GridRow], names: Sequence[str]) -> Iterator[RawRow]:
    """Yield the rows below a header, less empty ones and repeats of the header."""
    for row in filter(_is_filled, rows):
        if row.cells != names:
            pairs = zip_longest(names, row.cells[: len(names)], fillvalue="")
            cells: dict[str, str] = {}
            for name, cell in pairs:
                # A trailing space keeps a second column of one name, so that using it is an error.
                cells[f"{name} " if name in cells else name] = cell
            yield RawRow(row.place, cells, row.error)


def _is_filled(row: GridRow) -> bool:
    return row.error is not None or any(cell.strip() for cell in row.cells)
