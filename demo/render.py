"""Records as HTML. Every piece of a user's text goes through `text`."""

import html
from collections.abc import Mapping, Sequence

from ..files import Record
from ..files.terminal import inert
from ..labels import LABELS, MEANINGS

PREVIEW_ROWS = 50
_CONTEXT_CHARS = 400
_CELL_CHARS = 300

CSS = """
.hsan-card { border: 1px solid var(--border-color-primary); border-radius: 8px; padding: 12px 16px;
  margin-bottom: 12px; overflow-wrap: anywhere; }
.hsan-card h3 { margin: 0 0 8px !important; }
.hsan-label { border-radius: 4px; padding: 2px 8px; white-space: nowrap; color: white !important; }
.hsan-label-0 { background: #15803d; } .hsan-label-1 { background: #b91c1c; }
.hsan-label-2 { background: #a16207; } .hsan-label-3 { background: #a21caf; }
.hsan-label-4 { background: #1d4ed8; }
.hsan-scores { display: flex; gap: 12px; margin-bottom: 8px; font-size: 0.85em; }
.hsan-scores label { flex: 1; } .hsan-scores meter { display: block; width: 100%; }
.hsan-document { white-space: pre-wrap; line-height: 1.7; }
.hsan-document mark { background: #fef9c3; color: black; }
.hsan-document mark.hsan-best { background: #fde047; }
.hsan-error { color: var(--error-text-color) !important; }
.hsan-preview td { overflow-wrap: anywhere; }
"""


def text(value: object) -> str:
    return html.escape(inert(str(value).replace("\r", "")))


def problem(message: str) -> str:
    return f'<p class="hsan-card hsan-error" role="alert">{text(message)}</p>'


def prediction(record: Record, document: str) -> str:
    if "error" in record:
        return problem(record["error"])
    heading = f"{_label(record['label'])} {text(record['event'])}"
    return _card(heading, _scores(record["scores"]), highlighted(document, record["evidence"]))


def crosschecked(record: Record, document: str) -> str:
    if "error" in record:
        return problem(record["error"])
    stated, against = record["stated"], ", ".join(text(other["id"]) for other in record["against"])
    remarks = [
        f"By itself it states {_label(stated['label'])}",
        f"Hallucination {record['hallucination']:.2f}",
        *([f"Against it: {against}"] if against else []),
        *([text(record["note"])] if "note" in record else []),
    ]
    return _card(
        f"Article {text(record['id'])}, in the light of all: {_label(record['label'])}",
        _scores(record["scores"]),
        f"<p>{' · '.join(remarks)}</p>",
        highlighted(document, stated["evidence"]),
    )


def preview(records: Sequence[Record]) -> str:
    """A count of the rows, and a table of the first."""
    errors = sum("error" in record for record in records)
    summary = f"{len(records) - errors:,} of {len(records):,} rows were judged."
    if len(records) > PREVIEW_ROWS:
        summary += f" These are the first {PREVIEW_ROWS}."
    header = "".join(f"<th>{name}</th>" for name in ("id", "event", "label", "score", "evidence"))
    rows = "".join(f"<tr>{_cells(record)}</tr>" for record in records[:PREVIEW_ROWS])
    return f'<p>{summary}</p><table class="hsan-preview"><tr>{header}</tr>{rows}</table>'


def highlighted(document: str, evidence: Sequence[Record]) -> str:
    """Mark the evidence. It is cut out here, as offsets count code points and a browser's strings do not."""
    parts, done = [], 0
    for span in sorted(evidence, key=lambda span: span["start"]):
        start, end = max(done, span["start"]), max(done, span["end"])
        best = ' class="hsan-best"' if span is evidence[0] else ""
        parts += [
            _context(document[done:start]),
            f'<mark{best} title="evidence {span["score"]:.2f}">{text(document[start:end])}</mark>',
        ]
        done = end
    return f'<div class="hsan-document">{"".join(parts)}{_context(document[done:])}</div>'


def _context(passage: str) -> str:
    if len(passage) <= 3 * _CONTEXT_CHARS:
        return text(passage)
    gap = f"<em> [{len(passage) - 2 * _CONTEXT_CHARS:,} characters not shown] </em>"
    return text(passage[:_CONTEXT_CHARS]) + gap + text(passage[-_CONTEXT_CHARS:])


def _cells(record: Record) -> str:
    name = f"<td>{_short(record['id'])}</td>"
    if "error" in record:
        return f'{name}<td colspan="4" class="hsan-error">{text(record["error"])}</td>'
    evidence = record.get("stated", record)["evidence"]
    cells = (
        _short(record["event"]),
        _label(record["label"]),
        f"{record['scores'][record['label']]:.2f}",
        _short(evidence[0]["text"]) if evidence else "",
    )
    return name + "".join(f"<td>{cell}</td>" for cell in cells)


def _short(value: object) -> str:
    whole = str(value)
    return text(whole[:_CELL_CHARS]) + ("…" if len(whole) > _CELL_CHARS else "")


def _card(heading: str, *parts: str) -> str:
    return f'<section class="hsan-card"><h3>{heading}</h3>{"".join(parts)}</section>'


def _label(label: str) -> str:
    return f'<span class="hsan-label hsan-label-{LABELS.index(label)}">{label} {MEANINGS[label]}</span>'


def _scores(scores: Mapping[str, float]) -> str:
    bars = (
        f'<label>{label} {score:.2f}<meter value="{score:.3f}"></meter></label>'
        for label, score in scores.items()
    )
    return f'<div class="hsan-scores">{"".join(bars)}</div>'
