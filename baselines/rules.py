"""Baselines without weights. They are always sure: their label's score is 1."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Self

from ..dataset_scripts.cues import HEDGE, NEGATION
from ..labels import LABELS
from ..text_document import Document
from ..text_sentences import Span, is_blank, tidy
from ..text_wording import shared_wording

_MIN_RELEVANCE = 0.15  # below this, no sentence mentions the event
_HEDGE_REACH = 5  # characters from a hedge to the negation that it softens: "probably did not"


class Rule(ABC):
    @abstractmethod
    def judge(self, event: str, document: str) -> tuple[str, list[Span]]:
        """The label, and the spans of the document that decide it."""

    def predict(self, events: Sequence[str], documents: Sequence[str]) -> list[dict[str, Any]]:
        return [self._record(event, document) for event, document in zip(events, documents, strict=True)]

    def _record(self, event: str, document: str) -> dict[str, Any]:
        if is_blank(event) or is_blank(document):
            return {"error": f"the {'event' if is_blank(event) else 'document'} is blank"}
        label, spans = self.judge(event, document)
        return {
            "event": event,
            "label": label,
            "scores": {name: float(name == label) for name in LABELS},
            "evidence": [
                {"start": start, "end": end, "text": document[start:end], "score": 1.0}
                for start, end in spans
            ],
        }


class Majority(Rule):
    """Always one label: by default CT+, the commonest in ordinary news."""

    def __init__(self, label: str = "CT+") -> None:
        self.label = label

    @classmethod
    def fit(cls, labels: Iterable[str]) -> Self:
        """The commonest of some training labels. A tie goes to the lower id."""
        return cls(max(LABELS, key=Counter(labels).__getitem__))

    def judge(self, event: str, document: str) -> tuple[str, list[Span]]:
        return self.label, []


class CueRule(Rule):
    """Looks for a negation or a hedge in the sentence closest to the event, in English or Chinese."""

    def judge(self, event: str, document: str) -> tuple[str, list[Span]]:
        indexed = _index(document)
        relevance = shared_wording(event, indexed.sentences)
        if relevance.max(initial=0) < _MIN_RELEVANCE:
            return "Uu", []
        closest = int(relevance.argmax())
        return _label(tidy(event), indexed.sentence(closest)), [indexed.spans[closest]]


def _label(event: str, sentence: str) -> str:
    """A cue that the event has as well is part of the event, and says nothing about it."""
    negation = NEGATION.search(sentence)
    hedge = None if HEDGE.search(event) else HEDGE.search(sentence)
    if bool(negation) == bool(NEGATION.search(event)):
        return "PS+" if hedge else "CT+"
    softened = hedge and (not negation or hedge.start() <= negation.start() <= hedge.end() + _HEDGE_REACH)
    return "PS-" if softened else "CT-"


@lru_cache(maxsize=1)  # the events of one document tend to follow each other
def _index(text: str) -> Document:
    return Document(text, count_tokens=len)
