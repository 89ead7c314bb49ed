"""Parquet."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import HSANError
from .header import Header
from .limits import MAX_ROW_CHARS, check_expansion
from .rows import RawRow

_UNREPRESENTABLE = (ValueError, OverflowError, KeyError, pa.ArrowException)
_BATCH_BYTES = 64 * 2**20
_BATCH_ROWS = 256
_BYTES_PER_VALUE = 8  # a long run of equal values takes no room in the file, but does in memory


def read_parquet(path: Path, header: Header) -> Iterator[RawRow]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            header.check(file.schema_arrow.names)
            groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
            sizes = [_expanded_size(group) for group in groups]
            check_expansion(path.stat().st_size, sum(sizes))
            for number, cells in enumerate(_rows(file, sizes), 1):
                yield RawRow(f"row {number}", number, cells)
    except HSANError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise HSANError(f"not a readable Parquet file ({error})") from error


def _rows(file: pq.ParquetFile, sizes: list[int]) -> Iterator[dict[str, Any]]:
    for index, size in enumerate(sizes):
        # One value may be nearly the whole group, and be repeated in every row.
        batch_size = max(1, min(_BATCH_ROWS, _BATCH_BYTES // max(size, 1)))
        for batch in file.iter_batches(batch_size, row_groups=[index], use_threads=False):
            if batch.num_rows == 1 and batch.nbytes > MAX_ROW_CHARS:
                raise HSANError(f"a row is larger than the limit of {MAX_ROW_CHARS:,} bytes")
            for values in zip(*map(_values, batch.columns), strict=True):
                yield dict(zip(batch.schema.names, values, strict=True))


def _values(column: pa.Array) -> list[Any]:
    try:
        return column.to_pylist()
    except _UNREPRESENTABLE:
        return list(map(_value, column))


def _value(scalar: pa.Scalar) -> Any:
    """Python has no type for some values, such as a time in nanoseconds. They must not spoil the row."""
    with suppress(*_UNREPRESENTABLE):
        return scalar.as_py()
    with suppress(*_UNREPRESENTABLE):
        return scalar.cast(pa.string()).as_py()
    return None


def _expanded_size(group: pq.RowGroupMetaData) -> int:
    columns = map(group.column, range(group.num_columns))
    return sum(column.total_uncompressed_size + _BYTES_PER_VALUE * column.num_values for column in columns)
