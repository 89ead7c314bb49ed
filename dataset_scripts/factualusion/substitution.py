"""Rule-driven entity substitution: other numbers, dates and places, but the same persons."""

from collections.abc import Sequence
from random import Random

from ..features import CorpusRow
from .mentions import Edit
from .places import Places
from .quantities import Quantities


def substitute(rows: Sequence[CorpusRow], seed: int) -> list[CorpusRow]:
    """Return copies of one document's rows, with entities changed alike in the document and the events.

    Return none if the document has nothing to change.
    """
    document = rows[0]["document"]
    texts = [document, *(row["event"] for row in rows)]
    in_document, *in_events = _plan(texts, Random(f"{seed} {document}"))
    if not in_document:
        return []
    altered = _apply(in_document, document)
    copies = []
    for row, in_event in zip(rows, in_events, strict=True):
        copy = {**row, "document": altered, "event": _apply(in_event, row["event"])}
        if row.get("triggers"):
            copy["triggers"] = [moved for span in row["triggers"] if (moved := _move(span, in_document))]
        if in_event and "truth" in row:
            copy["truth"] = "unknown"  # nobody checked the altered claim
        copies.append(copy)
    return copies


def substitute_one(document: str, others: Sequence[str], random: Random) -> str | None:
    """Change a single entity that `others` also give, wherever it stands. Return None if there is none."""
    [edits] = _plan([document], random)
    shared = sorted({e.entity for e in edits if any(document[e.start : e.end] in text for text in others)})
    entity = random.choice(shared) if shared else None
    return _apply([edit for edit in edits if edit.entity == entity], document) if entity else None


def _plan(texts: Sequence[str], random: Random) -> list[list[Edit]]:
    """Return the edits of a document and its events. An entity that must stay in one place stays in all."""
    rules = (Places(texts[0], texts[1:], random), Quantities(random))
    found = [[edit for rule in rules for edit in rule.edits(text)] for text in texts]
    kept = {edit.entity for edits in found for edit in edits if edit.replacement is None}
    return [
        sorted(e for e in edits if e.entity not in kept and e.replacement != text[e.start : e.end])
        for text, edits in zip(texts, found, strict=True)
    ]


def _apply(edits: Sequence[Edit], text: str) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.replacement or ""]
        position = edit.end
    return "".join(pieces) + text[position:]


def _move(span: CorpusRow, edits: Sequence[Edit]) -> CorpusRow | None:
    """Return `span` as it lies after the edits, or None if they touch it."""
    if any(edit.start < span["end"] and span["start"] < edit.end for edit in edits):
        return None
    shift = sum(len(e.replacement or "") - (e.end - e.start) for e in edits if e.end <= span["start"])
    return {**span, "start": span["start"] + shift, "end": span["end"] + shift}
