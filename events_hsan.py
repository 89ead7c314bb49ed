"""An event that the tagger found: what its mentions say together, and what the reader should look at."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .coreference_hsan import content_words
from .decoding_hsan import Reading
from .labels import LABELS, ROLES
from .mentions_hsan import Mention
from .records import Record, text_span
from .text_document import Document
from .text_sentences import Span

_FACT, _UNSTATED = LABELS.index("CT+"), LABELS.index("Uu")

# How much a mention counts. A flat one may only be referring back, as "the arrest" does.
_FLAT, _HEDGED, _VERDICT, _LAST_VERDICT = 1, 4, 5, 16

_MAIN_EVENTS = 2
_LEAD_SENTENCES = 4
_VERDICT_REACH = 6  # how many sentences back a verdict looks for its report
_MAX_VERDICTS = 2  # read for one event
_UNSURE = 0.6
_FULL_CLAUSE = 6  # content words


@dataclass
class Event:
    """Mentions of one event, in document order."""

    mentions: list[Mention]

    @cached_property
    def _weights(self) -> np.ndarray:
        weights = np.array(
            [_FLAT if not m.cue else _VERDICT if m.label.startswith("CT") else _HEDGED for m in self.mentions]
        )
        weights[np.flatnonzero(weights == _VERDICT)[-1:]] = _LAST_VERDICT
        return weights

    @cached_property
    def scores(self) -> np.ndarray:
        return np.average([mention.scores for mention in self.mentions], axis=0, weights=self._weights)

    @cached_property
    def wording(self) -> Mention:
        """The mention whose clause stands for the event: the first that says who did what."""
        return max(self.mentions, key=lambda mention: min(_fullness(mention), 1.3))

    @property
    def disputed(self) -> bool:
        return len({mention.label for mention in self.mentions}) > 1

    def deciding(self, label: int) -> Mention:
        """The mention that speaks most for a label."""
        support = self._weights * [mention.scores[label] for mention in self.mentions]
        return self.mentions[int(support.argmax())]


@dataclass
class Question:
    """An event to put to the reader, with the sentences that it must see.

    Attributes:
        main: Whether the document is about this event, so that any of its sentences may bear on it.
    """

    event: Event
    sentences: set[int]
    main: bool = False


class Outline:
    """A document's events, by sentence."""

    def __init__(self, document: Document, events: Sequence[Event]) -> None:
        self.document, self.events = document, events
        self._in_sentence: dict[int, list[tuple[Mention, Event]]] = defaultdict(list)
        for event in events:
            for mention in event.mentions:
                self._in_sentence[mention.sentence].append((mention, event))
        mentions = [mention for event in events for mention in event.mentions]
        self._speakers, self._cues = (
            sorted({getattr(m, role) for m in mentions} - {None}) for role in ("said_by", "cue")
        )

    def questions(self, verdicts: np.ndarray, reports: np.ndarray) -> Iterator[Question]:
        """The events that one window cannot settle, the most pressing first, each once.

        `verdicts` and `reports` are each sentence's probability of judging something said before, and of
        being what may be judged.
        """
        asked: dict[int, Question] = {}

        def ask(event: Event, main: bool = False) -> Question:
            seen = {
                mention.sentence for mention in (event.wording, event.deciding(int(event.scores.argmax())))
            }
            seen.add(event.mentions[-1].sentence)
            return asked.setdefault(id(event), Question(event, seen, main))

        for event in self._salient(range(_LEAD_SENTENCES))[:_MAIN_EVENTS]:
            ask(event, main=True)
        for event in self.events:
            if event.disputed:
                ask(event)
            for mention in event.mentions[:1]:
                if mention.has_distant_cue:
                    ask(event).sentences.update((mention.sentence, mention.cue_sentence or 0))
        verdicts_read: dict[int, int] = defaultdict(int)
        for verdict in sorted(np.flatnonzero(verdicts > 0.5).tolist(), key=lambda index: -verdicts[index]):
            near = range(verdict - 1, max(-1, verdict - 1 - _VERDICT_REACH), -1)
            for before in [index for index in near if reports[index] > 0.5][:1] or near[:1]:
                for event in self._salient([before])[:1]:
                    verdicts_read[id(event)] += 1
                    if verdicts_read[id(event)] <= _MAX_VERDICTS:
                        ask(event).sentences.update((before, verdict - 1, verdict))
        unsure = [event for event in self.events if event.scores.max() < _UNSURE and event.wording.subject]
        for event in sorted(unsure, key=lambda event: event.scores.max()):
            ask(event)
        yield from asked.values()

    def speaker(self, mention: Mention) -> Span | None:
        """Whose word a mention's label is. With its cue in another sentence, that is whoever speaks there."""
        if mention.cue is None or not mention.has_distant_cue:
            return mention.said_by
        return self.speaker_of_cue(mention.cue, mention.cue_sentence or 0)

    def speaker_of_cue(self, cue: Span, sentence: int) -> Span | None:
        """The subject of a cue such as "denied", or else the one to whom its sentence is attributed."""
        there = [mention for mention, _ in self._in_sentence.get(sentence, ())]
        verbs = [mention for mention in there if _overlap(mention.span, cue) and mention.subject_span]
        return verbs[0].subject_span if verbs else next((m.said_by for m in there if m.said_by), None)

    def _salient(self, sentences: Sequence[int]) -> list[Event]:
        """The events of these sentences, those that they are about first. Saying and denying come nowhere."""
        salience: dict[int, tuple[float, Event]] = {}
        for place, index in enumerate(sentences):
            for mention, event in self._in_sentence.get(index, ()):
                if not self._frames_another(mention):
                    score = _fullness(mention) + (1 - mention.scores[_FACT]) - 0.3 * place
                    score += 0.3 * min(len(event.mentions) - 1, 2)
                    salience[id(event)] = max(salience.get(id(event), (-np.inf,))[0], score), event
        return [event for _, event in sorted(salience.values(), key=lambda pair: -pair[0])]

    def _frames_another(self, mention: Mention) -> bool:
        """Whether the word is another event's cue, or only tells who speaks, as in "police said"."""
        if _overlaps_any(mention.span, self._cues):
            return True
        beyond_subject = content_words(mention.clause) - content_words(mention.subject)
        return len(beyond_subject) <= 3 and _overlaps_any(mention.subject_span, self._speakers)


def assign_verdicts(pairs: Sequence[tuple[Mention, Mention]], reports: np.ndarray) -> list[Mention]:
    """Decide which mentions a cue in another sentence is about. The tagger lets it spill over its neighbours.

    Each pair is a mention as tagged in its window, and in its sentence alone. A verdict is on what was only
    reported, and failing that on the nearest sentence. `reports` is each sentence's chance of being a report.
    """

    def claim(mention: Mention, alone: Mention) -> float:
        reported = alone.label != "CT+" or alone.said_by or reports[mention.sentence] > 0.5
        return 0 if reported else -abs(mention.sentence - (mention.cue_sentence or 0))

    strongest: dict[int | None, float] = defaultdict(lambda: -1)
    for mention, alone in pairs:
        strongest[mention.cue_sentence] = max(strongest[mention.cue_sentence], claim(mention, alone))
    return [
        replace(mention, clause=alone.clause)
        if claim(mention, alone) == strongest[mention.cue_sentence] and mention.label != alone.label
        else replace(alone, said_by=alone.said_by or mention.said_by, vector=mention.vector)
        for mention, alone in pairs
    ]


def conclude(outline: Outline, event: Event, reading: Reading | None = None, trust: float = 0.0) -> Reading:
    """What the document says of an event, with the reader's `reading` counting for `trust`.

    The reader's Uu is set aside: the event is in the text, so it only means that the clause read badly.
    """
    scores = event.scores
    if reading is not None:
        stated = np.where(np.arange(len(LABELS)) == _UNSTATED, 0, reading.scores)
        scores = (1 - trust) * scores + trust * (stated + reading.scores[_UNSTATED] * scores)
    label = int(scores.argmax())
    deciding = event.deciding(label)
    sentences = [deciding.sentence, event.wording.sentence]
    roles: dict[str, Span | None] = dict(zip(ROLES, (deciding.cue, outline.speaker(deciding)), strict=True))
    if reading is not None and reading.label == LABELS[label] != deciding.label:
        sentences.insert(0, deciding_sentence(reading))
        if "cue" in reading.roles or sentences[0] != deciding.sentence or label == _FACT:
            roles = {role: reading.roles.get(role) for role in ROLES}
    elif deciding.cue_sentence is not None:
        sentences.insert(0, deciding.cue_sentence)
        if deciding.has_distant_cue and reading is not None and reading.label == LABELS[label]:
            roles["said_by"] = roles["said_by"] or reading.roles.get("said_by")
    # The mention's own sentence is evidence whatever else is, and comes right after the one that decides.
    evidence = dict(zip(dict.fromkeys(sentences), (1.0, 0.75, 0.5), strict=False))
    return Reading(
        event=event.wording.clause,
        document=outline.document,
        scores=scores,
        evidence={index: share * max(0.5, float(scores[label])) for index, share in evidence.items()},
        roles={role: span for role, span in roles.items() if span},
    )


def deciding_sentence(reading: Reading) -> int:
    """The reader's best evidence, or without that the sentence of its cue, or the last that it read."""
    assert reading.encoding is not None
    if reading.evidence:
        return max(reading.evidence, key=reading.evidence.__getitem__)
    read, cue = list(reading.encoding.sentences), reading.roles.get("cue")
    return next((index for index in read if cue and _overlap(cue, reading.document.spans[index])), read[-1])


def with_mentions(record: Record, event: Event, text: str) -> Record:
    return record | {
        "mentions": [
            {
                **text_span(text, *mention.span),
                "said_by": mention.said_by and text_span(text, *mention.said_by),
            }
            for mention in event.mentions
        ]
    }


def _fullness(mention: Mention) -> float:
    """From 0, for a bare word, to 2, for a clause with a named subject and several more words."""
    return bool(content_words(mention.subject)) + min(len(content_words(mention.clause)) / _FULL_CLAUSE, 1)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _overlaps_any(span: Span | None, ordered: Sequence[Span]) -> bool:
    """Whether `span` meets one of the `ordered` spans that start nearest before its end."""
    if span is None:
        return False
    after = bisect_left(ordered, (span[1], 0))
    return any(_overlap(span, other) for other in ordered[max(0, after - 3) : after])
