"""Counts of labels over time, on one axis for a whole report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from ...labels import LABELS

MAX_COLUMNS = 36

Dated = Counter[tuple[date, str]]
"""How many documents of each day give each label."""


class Block(NamedTuple):
    """One label's part of a column. Lengths are percentages of the chart, from its top left corner."""

    label: str
    documents: int
    period: str
    x: float
    y: float
    width: float
    height: float


def parse_day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text[:10]) if text else None
    except ValueError:
        return None


class Timeline:
    """An axis of days, weeks, months or years, whichever fits, and one scale for all the series."""

    def __init__(self, series: Iterable[Dated]) -> None:
        series = list(series)
        days = {day for dated in series for day, _ in dated}
        self.first, self.last = min(days), max(days)
        self._years = 1 + (self.last.year - self.first.year) // (MAX_COLUMNS - 1)
        for unit in ("day", "week", "month", "year"):
            self.unit = unit
            self._columns = self._column(self.last) + 1
            if self._columns <= MAX_COLUMNS:
                break
        self.tallest = max(column.total() for dated in series for column in self._stack(dated).values())

    @classmethod
    def of(cls, series: Iterable[Dated]) -> "Timeline | None":
        """None where there is nothing to draw: no dates, or a single one."""
        series = list(series)
        return cls(series) if len({day for dated in series for day, _ in dated}) > 1 else None

    @property
    def step(self) -> str:
        return f"{self._years} years" if self.unit == "year" and self._years > 1 else self.unit

    def blocks(self, dated: Dated) -> Iterator[Block]:
        slot = 100 / self._columns
        width = min(0.8 * slot, 6)
        for column, counts in sorted(self._stack(dated).items()):
            x, y = (column + 0.5) * slot - width / 2, 100.0
            for label in filter(counts.get, LABELS):
                height = 100 * counts[label] / self.tallest
                y -= height
                yield Block(label, counts[label], self._period(column), x, y, width, height)

    def _stack(self, dated: Dated) -> dict[int, Counter[str]]:
        columns: dict[int, Counter[str]] = defaultdict(Counter)
        for (day, label), count in dated.items():
            columns[self._column(day)][label] += count
        return columns

    def _column(self, day: date) -> int:
        days, years = (day - self.first).days, day.year - self.first.year
        return {
            "day": days,
            "week": (days + self.first.weekday()) // 7,
            "month": 12 * years + day.month - self.first.month,
            "year": years // self._years,
        }[self.unit]

    def _period(self, column: int) -> str:
        first = self.first
        if self.unit == "day":
            return str(date.fromordinal(first.toordinal() + column))
        if self.unit == "week":
            return f"week of {date.fromordinal(first.toordinal() - first.weekday() + 7 * column)}"
        if self.unit == "month":
            years, month = divmod(first.month - 1 + column, 12)
            return f"{first.year + years}-{month + 1:02}"
        year = first.year + column * self._years
        return f"{year}–{year + self._years - 1}" if self._years > 1 else str(year)
