"""Excel workbooks (.xlsx)."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ..errors import HSANError
from .header import GridRow, Header, SeveralSheetsError, name_cells
from .limits import MAX_SHEET_ROWS, check_expansion
from .rows import RawRow, SheetCell, listing


def read_excel(path: Path, header: Header, sheet: str | None) -> Iterator[RawRow]:
    with path.open("rb") as file:  # given a path, openpyxl would insist on the suffix
        try:
            with zipfile.ZipFile(file) as archive:  # zipfile never reads past a member's declared size
                check_expansion(path.stat().st_size, sum(part.file_size for part in archive.infolist()))
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                rows = _grid(_choose_sheet(book.worksheets, header, sheet))
                yield from name_cells(rows, header.find(rows))
        except (HSANError, MemoryError):
            raise
        except Exception as error:  # openpyxl lets through whatever zipfile, zlib and expat raise
            raise HSANError(f"not a readable Excel workbook ({error.__cause__ or error})") from error


def _choose_sheet(sheets: list[Any], header: Header, name: str | None) -> Any:
    """Return the sheet of that name, or else the only visible one that has the columns."""
    if name is not None:
        for sheet in sheets:
            if sheet.title.casefold() == name.casefold():
                return sheet
        raise HSANError(f"no sheet {name!r}: found {listing(sheet.title for sheet in sheets)}")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    fitting = [sheet for sheet in visible if _fits(sheet, header)]
    if len(fitting) > 1:
        titles = [sheet.title for sheet in fitting]
        error = SeveralSheetsError(f"the sheets {listing(titles)} all have the columns")
        error.sheets = titles
        error.add_note("choose one with --sheet")
        raise error
    return (fitting or visible)[0]


def _fits(sheet: Any, header: Header) -> bool:
    try:
        header.find(_grid(sheet))
    except HSANError:
        return False
    return True


def _grid(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # some programs declare too few rows, and openpyxl would stop there
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > MAX_SHEET_ROWS:
            raise HSANError(f"the sheet has more than Excel's limit of {MAX_SHEET_ROWS:,} rows")
        yield GridRow(f"row {number}", number, [_read_cell(cell) for cell in cells])


def _read_cell(cell: Any) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return unescape(cell.value or "")  # Excel stores a carriage return as _x000D_
    shown = SheetCell(_as_shown(cell))
    shown.value, shown.number_format = cell.value, cell.number_format
    return shown


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and float(value).is_integer():
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0
        return str(int(value)).zfill(digits)  # the format 000 shows 7 as 007
    return str(value)
