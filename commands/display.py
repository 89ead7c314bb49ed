"""Results as people read them on a terminal."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ..files import Result, Row
from ..files.terminal import inert
from ..labels import MEANINGS
from ..records import Evidence, Record, TextSpan

_COLOURS = {"CT+": "green", "CT-": "red", "PS+": "yellow", "PS-": "magenta", "Uu": "blue"}
_CONTEXT_CHARS = 60
_EVIDENCE_CHARS = 600


def show_predictions(results: Iterable[Result]) -> None:
    for row, records in results:
        for record in records:
            show_prediction(record, row.document if isinstance(row, Row) else "")


def show_prediction(record: Record, document: str) -> None:
    """Print the label, the scores, and the evidence among the words around it, with its cue and speaker."""
    console = Console(highlight=False)
    verdict = Text("error", "bold red") if "error" in record else label_text(record["label"])
    parts = (
        verdict,
        Text(one_line(record.get("event", ""))[:_EVIDENCE_CHARS]),
        Text(one_line(str(record["id"])), "dim"),
    )
    console.print(Text("  ").join(filter(None, parts)))
    if "error" in record:
        details = [Text(one_line(record["error"]))]
    else:
        evidence = (evidence_text(span, document, record) for span in record["evidence"])
        details = [scores_text(record["scores"]), *evidence, roles_text(record)]
    for line in filter(None, details):
        console.print(Padding.indent(line, 4))
    console.print()


def label_text(label: str) -> Text:
    return Text(f"{label} ({MEANINGS[label]})", f"bold {_COLOURS[label]}")


def scores_text(scores: dict[str, float]) -> Text:
    top = max(scores.values())
    parts = (Text(f"{label} {score:.2f}", "" if score == top else "dim") for label, score in scores.items())
    return Text("  ").join(parts)


def evidence_text(span: Evidence, document: str, record: Record | None = None) -> Text:
    """Evidence in its context, with the cue and the speaker of `record` marked where they fall within it."""
    start = max(0, span["start"] - _CONTEXT_CHARS)
    shown = min(span["end"], span["start"] + _EVIDENCE_CHARS)
    end = shown if shown < span["end"] else min(len(document), shown + _CONTEXT_CHARS)
    marks = [(role["start"], role["end"], style) for _, role, style in _roles(record or {})]
    edges = {start, span["start"], shown, end, *(at for mark in marks for at in mark[:2] if start < at < end)}
    page = f"p. {span['page']}  " if "page" in span else ""
    text = Text.assemble((f"{span['score']:.2f}  {page}{'…' if start else ''}", "dim"))
    for low, high in pairwise(sorted(edges)):
        styles = ["bold underline" if span["start"] <= low < shown else "dim"]
        styles += [style for first, last, style in marks if first <= low < last]
        text.append(one_line(re.sub(r"\n[ \t\r]*\n", " ¶ ", document[low:high])), " ".join(styles))
    return text.append("…" if end < len(document) else "", "dim")


def roles_text(record: Record) -> Text:
    """Name the cue and the speaker, which is also the key to their marks."""
    named = (
        Text.assemble((f"{name} ", "dim"), (one_line(role["text"]), style))
        for name, role, style in _roles(record)
    )
    return Text("   ").join(named)


def _roles(record: Record) -> Iterator[tuple[str, TextSpan, str]]:
    if cue := record.get("cue"):
        yield "cue:", cue, f"reverse {_COLOURS[record['label']]}"
    if speaker := record.get("said_by"):
        yield "said by:", speaker, "italic cyan"


def one_line(text: str) -> str:
    return inert(re.sub(r"\s+", " ", text))
