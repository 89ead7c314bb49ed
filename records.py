"""The records that models give. docs/predict.md describes each field."""

from typing import Literal, NotRequired, TypedDict


class TextSpan(TypedDict):
    """Words of a document: `document[start:end] == text`."""

    start: int
    end: int
    text: str


class Evidence(TextSpan):
    score: float
    page: NotRequired[int]


class Mention(TextSpan):
    """The words that name an event, and whose word it is at that place."""

    said_by: TextSpan | None


class OtherSpan(TextSpan):
    """Words of the document called `id`."""

    id: str | int


class Conflict(TextSpan):
    """Words that other documents disagree with."""

    kind: Literal["stance", "number", "date", "name", "place", "unsupported"]
    others: list[OtherSpan]


class Opponent(TypedDict):
    """A document that takes the other side."""

    id: str | int
    evidence: list[Evidence]


class Record(TypedDict, total=False):
    """A result of any command. A row that cannot be judged has `error` in place of the results."""

    id: str | int
    event: str
    label: str
    scores: dict[str, float]
    evidence: list[Evidence]
    cue: TextSpan | None
    said_by: TextSpan | None
    error: str

    # scan
    mentions: list[Mention]

    # crosscheck
    cluster: str | int
    stated: "Record"
    hallucination: float
    disputed: bool
    conflicts: list[Conflict]
    against: list[Opponent]
    note: str
    main_event: str
    negated: bool


def text_span(document: str, start: int, end: int) -> TextSpan:
    return {"start": start, "end": end, "text": document[start:end]}
