"""The general (event, document, label) table: ExDLEF, and users' own data."""

import json
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from datasets import DatasetDict, Features, Value

from ..errors import HSANError
from ..files import rows
from ..files.table import ReadOptions, read_table
from ..labels import parse_label
from ..text_limits import MAX_DOCUMENT_CHARS, MAX_EVENT_CHARS
from .builder import CorpusBuilder
from .corpus_files import Source
from .features import FACTUALITY, TEXT, TRIGGERS, CorpusRow

_OPTIONAL = {
    "truth": TEXT,
    "stated": TEXT,
    "hallucinated": Value("bool"),
    "synthetic": Value("bool"),
    "original": TEXT,
    "method": TEXT,
    "triggers": TRIGGERS,
}
_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_ERRORS_SHOWN = 10


class TableBuilder(CorpusBuilder):
    """A table with bad rows is refused, so that nothing trains on less than it was given."""

    FEATURES = Features({**FACTUALITY, **_OPTIONAL})
    DEFAULT_WRITER_BATCH_SIZE = 64  # small, as one document can be very long

    def locate(self, data_dir: Path | None) -> list[Source]:
        if data_dir and (data_dir / "state.json").is_file():  # one split, from `Dataset.save_to_disk`
            return [Source("train", data_dir.name, (data_dir,))]
        return super().locate(data_dir)

    def read(self, source: Source) -> Iterator[CorpusRow]:
        names = {f.name: self.settings.get(f"{f.name}_column", f.name) for f in fields(rows.Columns)}
        delimiter = self.settings.get("delimiter")
        options = ReadOptions(
            encoding=self.settings.get("encoding"),
            delimiter="\t" if delimiter == "tab" else delimiter,
            sheet=self.settings.get("sheet"),
        )
        errors = []
        for row in read_table(
            source.paths[0],
            rows.Columns(**names),
            options,
            required=("event", "document", "label"),
            optional=("id", "cluster"),
        ):
            if isinstance(row, rows.BadRow):
                errors.append(row.error)
            else:
                try:
                    yield _to_row(row)
                except HSANError as error:
                    errors.append(f"{row.place}: {error}")
            if len(errors) == _ERRORS_SHOWN:
                errors.append("the rest was not read")
                break
        if errors:
            raise HSANError("; ".join(errors))

    def load(self) -> DatasetDict:
        """Return the splits, without the optional columns that no row fills."""
        splits = super().load()
        return splits.remove_columns(
            [name for name in _OPTIONAL if all(s.data[name].null_count == len(s) for s in splits.values())]
        )


def _to_row(row: rows.Row) -> CorpusRow:
    for name, text, limit in (
        ("event", row.event, MAX_EVENT_CHARS),
        ("document", row.document, MAX_DOCUMENT_CHARS),
    ):
        if len(text) > limit:
            raise HSANError(f"the {name} has {len(text):,} characters, and the limit is {limit:,}")
    truth, stated = _text(row.get("truth")), _text(row.get("stated"))
    return {
        "id": str(row.id),
        "event": row.event,
        "document": row.document,
        "label": row.label,
        "cluster": row.cluster or "",
        "evidence": read_spans(row, "evidence") or [],
        "truth": truth.lower() if truth else None,
        "stated": parse_label(stated) if stated else None,
        "hallucinated": _flag(row, "hallucinated"),
        "synthetic": _flag(row, "synthetic"),
        "original": _text(row.get("original")),
        "method": _text(row.get("method")),
        "triggers": read_spans(row, "triggers", labelled=True),
    }


def _text(cell: Any) -> str | None:
    if rows.is_blank(cell):
        return "" if isinstance(cell, str) else None
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _flag(row: rows.Row, column: str) -> bool | None:
    if not (text := _text(row.get(column))):
        return None
    if text.lower() not in _YES_OR_NO:
        raise HSANError(f"{column} must be true or false, not {text!r}")
    return _YES_OR_NO[text.lower()]


def read_spans(row: rows.Row, column: str, *, labelled: bool = False) -> list[CorpusRow] | None:
    if rows.is_blank(cell := row.get(column)):
        return None
    example = {"start": 0, "end": 12, **({"label": "CT+"} if labelled else {})}
    try:
        spans = [
            {key: span[key] for key in example}
            for span in (json.loads(cell) if isinstance(cell, str) else cell)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise HSANError(f"the {column} must be a list such as {json.dumps([example])}") from error
    for span in spans:
        start, end = span["start"], span["end"]
        if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(row.document)):
            raise HSANError(f"{column} from {start!r} to {end!r} is not a span of the document")
        if labelled:
            span["label"] = parse_label(str(span["label"]))
    return spans
