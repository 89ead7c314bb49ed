"""Scores as tables, and tables as Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tabulate import tabulate

from ..files.terminal import inert
from .results import METRICS

Table = Sequence[Sequence[str]]
"""A header, then rows."""

_FIGURE = re.compile(r"[-+–\d]|no rows|$")
_MARKUP = re.compile(r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells are Markdown, so pass users' text through `escape_markdown`."""
    cells = [list(map(str, row)) for row in rows]
    sides = ["right" if all(map(_FIGURE.match, column)) else "left" for column in zip(*cells, strict=True)]
    return tabulate(cells, header, "pipe", disable_numparse=True, colalign=sides) + "\n"


def escape_markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(" ".join(text.split())))


def percent(share: float | None, bounds: Sequence[float] | None = None) -> str:
    """Such as "70.5", or with an interval "70.5 (68.1–72.0)"."""
    if share is None:
        return "–"
    return f"{100 * share:.1f}" + (f" ({percent(bounds[0])}–{percent(bounds[1])})" if bounds else "")


def summary_table(scores: Mapping[str, Any]) -> Table:
    names = METRICS | {
        "accuracy": "Accuracy",
        "confident_half_accuracy": "Accuracy, most confident half",
        "ece": "Calibration error (ECE)",
        "evidence_overlap": f"Evidence overlap ({scores['evidence_rows']:,} rows)",
    }
    measured = (key for key in names if scores[key] is not None)
    return [
        ("Measure", "% (95% interval)"),
        *((names[key], percent(scores[key], scores["intervals"].get(key))) for key in measured),
    ]


def confusion_table(scores: Mapping[str, Any]) -> Table:
    confusion = scores["confusion"]
    return [
        ("Gold ↓ predicted →", *next(iter(confusion.values()))),
        *((gold, *(f"{count:,}" for count in counts.values())) for gold, counts in confusion.items()),
    ]
