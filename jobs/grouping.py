"""Bringing each cluster's rows together, wherever they lie in the input, without holding them in memory."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar

from ..errors import HSANError
from ..files import BadRow, Row, Rows

_T = TypeVar("_T")
_IN_MEMORY = 8_000_000  # bytes


class _Shelf:
    """Objects that are set aside under a number, on disk once there are many."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(_IN_MEMORY, prefix="hsan-")  # noqa: SIM115
        self.offsets: dict[int, int] = {}

    def put(self, number: int, value: object) -> None:
        self.offsets[number] = self.file.seek(0, os.SEEK_END)
        pickle.dump(value, self.file)

    def get(self, number: int) -> Any:
        self.file.seek(self.offsets[number])
        return pickle.load(self.file)


class _Regrouped:
    """The rows, each with its cluster's name, and with a cluster's rows one after another."""

    def __init__(self, rows: Rows, names: Sequence[str | int], shelf: _Shelf) -> None:
        self._shelf, firsts = shelf, dict[str, int]()
        for number, (row, name) in enumerate(zip(rows, names, strict=False)):
            firsts.setdefault(str(name), number)
            self._shelf.put(number, replace(row, cluster=str(name)) if isinstance(row, Row) else row)
        if len(self._shelf.offsets) != len(names):
            raise HSANError("the input changed while it was being read. Run the command again")
        self._order = sorted(range(len(names)), key=lambda number: firsts[str(names[number])])

    def __iter__(self) -> Iterator[Row | BadRow]:
        return map(self._shelf.get, self._order)

    def in_input_order(self, values: Iterable[_T]) -> Iterator[_T]:
        """Put back values that come one for each of these rows. Each is yielded as soon as it is next."""
        waiting, due = _Shelf(), 0
        with waiting.file:
            for number, value in zip(self._order, values, strict=True):
                waiting.put(number, value)
                while due in waiting.offsets:
                    yield waiting.get(due)
                    due += 1


@contextmanager
def grouped(
    rows: Rows, name_clusters: Callable[[Rows], Sequence[str | int]] | None
) -> Iterator[tuple[Rows, Callable[[Iterable[Any]], Iterator[Any]]]]:
    """Give the rows in the order to judge them, and a function that puts results back in input order."""
    if name_clusters is None:
        yield rows, iter
        return
    with (shelf := _Shelf()).file:
        regrouped = _Regrouped(rows, name_clusters(rows), shelf)
        yield regrouped, regrouped.in_input_order
