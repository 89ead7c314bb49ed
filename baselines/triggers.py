"""An event's triggers and their cues: the corpus's own, or else those of the tagger behind `scan`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..errors import HSANError
from ..mentions_hsan import Mention, TaggedWindow, Windows
from ..runtime.backends import open_backend
from ..runtime.folders import find_model, model_identity
from ..scanning_hsan import Scanner
from ..text_sentences import Span, tidy
from .annotation_cache import cached_annotations
from .base import Passage

_SAME_EVENT = 0.5  # the cosine from which a mention's clause is taken to state the event
_WORD_WEIGHT = 0.25  # the words of one clause are told apart by their own cosine with the event


class Trigger(NamedTuple):
    """A word that names the event, with the words that deny, hedge or confirm it."""

    span: Span
    cues: list[Span]


class PassageText(NamedTuple):
    """A passage as text, with what its corpus marks in it. Offsets are those of `Encoding.tokens_of`.

    Attributes:
        cues: None if the corpus does not mark cues.
    """

    event: str
    text: str
    sentences: list[Span]
    triggers: list[Span]
    cues: list[Span] | None

    @classmethod
    def of(cls, passage: Passage) -> Self:
        row, text, sentences = passage.row, "", []
        for index, start in passage.encoding.sentence_starts.items():
            # A headline's added full stop becomes a blank line, which ends the sentence as well.
            text = text.ljust(start, "\n") + passage.document.sentence(index)
            sentences.append((start, len(text)))
        triggers = row.get("triggers") or ([row] if row.get("start") is not None else [])
        cues = None if row.get("cue") is None else _within(passage, row["cue"])
        return cls(tidy(row["event"]), text, sentences, _within(passage, triggers), cues)


def find_triggers(
    passages: Sequence[PassageText], tag: Callable[[list[PassageText]], list[list[Trigger]]]
) -> list[list[Trigger]]:
    """Each passage's triggers. `tag` finds what the corpus does not mark."""
    found = [[Trigger(span, []) for span in passage.triggers] for passage in passages]
    unmarked = [row for row, passage in enumerate(passages) if not passage.triggers or passage.cues is None]
    if unmarked:
        for row, triggers in zip(unmarked, tag([passages[row] for row in unmarked]), strict=True):
            found[row] = triggers
    return [
        triggers if passage.cues is None else _with_cues([trigger.span for trigger in triggers], passage)
        for passage, triggers in zip(passages, found, strict=True)
    ]


class TriggerFinder:
    """Runs a model's tagger, and not its reader. The model is loaded only if the cache lacks a passage."""

    def __init__(self, name: str) -> None:
        self.folder = find_model(name)
        self.identity = model_identity(self.folder)

    def __call__(self, passages: Sequence[PassageText]) -> list[list[Trigger]]:
        return [
            [Trigger(tuple(span), list(map(tuple, cues))) for span, cues in triggers]
            for triggers in cached_annotations(self.identity, passages, self._tag)
        ]

    @property
    def scanner(self) -> Scanner:
        return _load_scanner(self.folder, self.identity)

    def _tag(self, passages: Sequence[PassageText]) -> list[list[Trigger]]:
        processor = self.scanner.processor
        for passage in passages:  # by the event, as a stray foreign page must not stop a corpus
            try:
                processor.check_language("event", passage.event)
            except HSANError as error:
                raise HSANError(f"network.tagger: {error}") from None
        windows = [list(Windows(processor, processor.index(passage.text))) for passage in passages]
        tagged = iter(self.scanner.tag_windows([window for own in windows for window in own]))
        return [
            [
                Trigger(mention.span, [mention.cue] if mention.cue else [])
                for mention in self._mentions(passage, [next(tagged) for _ in own])
            ]
            for passage, own in zip(passages, windows, strict=True)
        ]

    def _mentions(self, passage: PassageText, windows: Sequence[TaggedWindow]) -> list[Mention]:
        if passage.triggers:
            return _mentions_at(windows, passage.triggers)
        mentions = [mention for window in windows for mention in window.mentions()]
        mentions = mentions or _mentions_at(windows, passage.sentences)  # each one's likeliest event word
        texts = [text for mention in mentions for text in (mention.clause, mention.word)]
        vectors = self.scanner.processor.chooser.embed([passage.event, *texts])
        clauses, words = (vectors[1:] @ vectors[0]).reshape(-1, 2).T
        return of_the_event(mentions, clauses, words)


def of_the_event(mentions: Sequence[Mention], clauses: np.ndarray, words: np.ndarray) -> list[Mention]:
    """Of each sentence that states the event, the closest mention; the closest of all, if none does.

    `clauses` and `words` are the cosines of each mention's clause and word with the event.
    """
    chosen: dict[int, Mention] = {}
    for index in np.argsort(-(clauses + _WORD_WEIGHT * words), kind="stable"):
        if not chosen or clauses[index] >= _SAME_EVENT:
            chosen.setdefault(mentions[index].sentence, mentions[index])
    return [chosen[sentence] for sentence in sorted(chosen)]


@lru_cache(maxsize=1)  # by `identity` too, as a folder's model may be replaced
def _load_scanner(folder: Path, identity: str) -> Scanner:
    scanner = open_backend(folder, "auto")
    scanner.scan([])  # refuses a model that has no tagger
    return scanner


def _mentions_at(windows: Sequence[TaggedWindow], spans: Sequence[Span]) -> list[Mention]:
    found = (next(filter(None, (window.mention_at(*span) for window in windows)), None) for span in spans)
    return [mention for mention in found if mention]


def _with_cues(spans: Sequence[Span], passage: PassageText) -> list[Trigger]:
    """Give each of the corpus's cues to the nearest trigger, in its own sentence if that has one."""

    def distance(cue: Span, trigger: Span) -> tuple[bool, int]:
        low, high = sorted((cue[0], trigger[0]))
        return any(low < start <= high for start, _ in passage.sentences), high - low

    triggers = [Trigger(span, []) for span in spans]
    if triggers:
        for cue in passage.cues or []:
            min(triggers, key=lambda trigger: distance(cue, trigger.span)).cues.append(cue)
    return triggers


def _within(passage: Passage, spans: Sequence[dict]) -> list[Span]:
    """Where spans of the document lie in the passage. Those in sentences that are not read are left out."""
    document, found = passage.document, []
    for span in spans:
        for index, shift in passage.encoding.sentence_starts.items():
            if document.spans[index][0] < span["end"] and span["start"] < document.spans[index][1]:
                start, end = np.searchsorted(document.offsets(index), (span["start"], span["end"])).tolist()
                found += [(shift + start, shift + end)] if start < end else []
                break
    return found
