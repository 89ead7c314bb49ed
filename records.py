"""The records that models give. docs/predict.md describes each field."""

from typing import TypedDict


class TextSpan(TypedDict):
    """Words of a document: `document[start:end] == text`."""

    start: int
    end: int
    text: str


class Evidence(TextSpan):
    score: float


class Record(TypedDict, total=False):
    """The result for one row. A row that cannot be judged has `error` in place of the results."""

    id: str | int
    event: str
    label: str
    scores: dict[str, float]
    evidence: list[Evidence]
    cue: TextSpan | None
    said_by: TextSpan | None
    error: str


def text_span(document: str, start: int, end: int) -> TextSpan:
    return {"start": start, "end": end, "text": document[start:end]}
