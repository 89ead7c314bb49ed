"""Results as people read them on a terminal."""

import re
from collections import defaultdict
from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from ..files import Result, Row
from ..files.terminal import inert
from ..labels import LABELS, MEANINGS
from ..records import Evidence, Record

_COLOURS = {"CT+": "green", "CT-": "red", "PS+": "yellow", "PS-": "magenta", "Uu": "blue"}
_CONTEXT_CHARS = 60
_EVIDENCE_CHARS = 600


def show_predictions(results: Iterable[Result]) -> None:
    for row, records in results:
        for record in records:
            show_prediction(record, row.document if isinstance(row, Row) else "")


def show_prediction(record: Record, document: str) -> None:
    """Print the label, the scores, and the evidence highlighted among the words around it."""
    console = Console(highlight=False)
    name = Text(_one_line(str(record["id"])), "dim")
    if "error" in record:
        console.print(Text.assemble(("error", "bold red"), "  ", name))
        details = [Text(_one_line(record["error"]))]
    else:
        console.print(
            Text.assemble(label_text(record["label"]), "  ", _one_line(record["event"]), "  ", name)
        )
        details = [
            scores_text(record["scores"]),
            *(evidence_text(span, document) for span in record["evidence"]),
        ]
    for line in details:
        console.print(Padding.indent(line, 4))
    console.print()


def show_clusters(records: Iterable[Record]) -> None:
    """Print each event's verdict, then what each document states, with its evidence."""
    events = defaultdict(list)
    for record in records:
        if "error" in record:
            show_prediction(record, "")
        else:
            events[str(record["cluster"]), record["event"].casefold()].append(record)
    console = Console(highlight=False)
    for group in events.values():
        scores = {label: sum(record["scores"][label] for record in group) / len(group) for label in LABELS}
        console.print(
            Text.assemble(label_text(max(LABELS, key=scores.__getitem__)), "  ", _one_line(group[0]["event"]))
        )
        lines = [scores_text(scores), *([Text(group[0]["note"], "italic")] if "note" in group[0] else [])]
        for line in lines:
            console.print(Padding.indent(line, 4))
        for record in group:
            name, stated = Text(_one_line(str(record["id"])), "bold"), record["stated"]
            chance = (f"  hallucination {record['hallucination']:.2f}", "dim")
            console.print(
                Padding.indent(Text.assemble(name, " states ", label_text(stated["label"]), chance), 4)
            )
            for span in stated["evidence"][:1]:
                console.print(Padding.indent(Text(_one_line(span["text"]), "underline"), 8))
        console.print()


def label_text(label: str) -> Text:
    return Text(f"{label} ({MEANINGS[label]})", f"bold {_COLOURS[label]}")


def scores_text(scores: dict[str, float]) -> Text:
    top = max(scores.values())
    parts = (Text(f"{label} {score:.2f}", "" if score == top else "dim") for label, score in scores.items())
    return Text("  ").join(parts)


def evidence_text(span: Evidence, document: str) -> Text:
    start, end = max(0, span["start"] - _CONTEXT_CHARS), span["end"] + _CONTEXT_CHARS
    before = ("…" if start else "") + document[start : span["start"]]
    after = document[span["end"] : end] + ("…" if end < len(document) else "")
    text = span["text"][:_EVIDENCE_CHARS] + ("…" if len(span["text"]) > _EVIDENCE_CHARS else "")
    return Text.assemble(
        (f"{span['score']:.2f}  {_one_line(before)}", "dim"),
        (_one_line(text), "bold underline"),
        (_one_line(after), "dim"),
    )


def _one_line(text: str) -> str:
    return inert(re.sub(r"\s+", " ", text))
