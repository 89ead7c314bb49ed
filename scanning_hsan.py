"""Finding a document's events unprompted, and judging events that are given by offsets. It needs no torch."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np

from .coreference_hsan import group_mentions
from .decoding_hsan import Reading
from .errors import HSANError
from .events_hsan import Event, Outline, Question, assign_verdicts, conclude, deciding_sentence, with_mentions
from .labels import LABELS
from .mentions_hsan import Mention, TaggedWindow, Window, Windows, collate
from .prediction_hsan import Passage, Predictor, as_list, batches_by_length
from .records import Record
from .text_document import Document
from .text_limits import MAX_EVENT_CHARS
from .text_sentences import Span, is_blank, tidy

_CHUNK = 32  # windows or passages at once, which bounds memory and paces progress

# The reader gets this many tokens for each of the document's, which keeps a scan within three times the
# backbone's time. A short document gets enough for a few questions all the same.
_READER_SHARE, _MIN_READER_TOKENS = 1.3, 300
_TAGGING_SHARE = 0.4  # of a scan's time

# How far the reader's scores count against the tagger's: where it has seen a later sentence that decides,
# for a main event, and where it has seen no more than the tagger.
_TRUST_LATER, _TRUST_MAIN, _TRUST_SAME = 0.7, 0.65, 0.3

_PROBE = "Officials denied that the port had reopened after the storm."
_PROBE_WIDTH = 8
_MIN_PROBE_COSINE = 0.9


class Scanner(Predictor):
    """Adds `scan`, and events by offsets, to a predictor that can `run_tagger`."""

    def run_tagger(self, batch: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The fields of the tagger's `Tags` for a collated batch of windows."""
        raise NotImplementedError

    @overload
    def scan(self, document: str, progress: Callable[[float], None] | None = ...) -> list[Record]: ...  # type: ignore[overload-overlap]
    @overload
    def scan(
        self, document: Sequence[str], progress: Callable[[float], None] | None = ...
    ) -> list[list[Record]]: ...
    def scan(
        self, document: str | Sequence[str], progress: Callable[[float], None] | None = None
    ) -> list[Record] | list[list[Record]]:
        """Find a document's events, and say how it presents each.

        There is one record for each distinct event, in document order, with the fields of `predict` and
        `mentions`. A document that cannot be read gives one record, with only `error`. A list of documents
        gives a list for each. `progress` is told how many documents are done, in fractions.
        """
        self.check_processor()
        if problem := self._tagger_problem:
            raise HSANError(f"this model cannot scan: {problem}")
        documents, report = as_list(document), progress or (lambda done: None)
        scans = [
            self._scan(text, lambda part, before=number: report(before + part))  # type: ignore[misc]
            for number, text in enumerate([document] if documents is None else documents)
        ]
        return scans[0] if documents is None else scans

    def read(
        self, events: Sequence, documents: Sequence, read_all: bool = False, states: bool = False
    ) -> Iterator[Reading | HSANError]:
        """As `Predictor.read`, where an event may also be `{"start": ..., "end": ...}`."""
        self.check_processor()
        pairs = list(zip(events, documents, strict=True))
        worded = [pair for pair in pairs if not isinstance(pair[0], Mapping)]
        placed = iter([pair for pair in pairs if isinstance(pair[0], Mapping)])
        by_words = super().read([pair[0] for pair in worded], [pair[1] for pair in worded], read_all, states)
        chunks = iter(lambda: list(islice(placed, _CHUNK)), [])
        by_offsets = (reading for chunk in chunks for reading in self._read_offsets(chunk))
        for event, _ in pairs:
            yield next(by_offsets if isinstance(event, Mapping) else by_words)

    def tag_windows(self, windows: Sequence[Window]) -> list[TaggedWindow]:
        def tag(rows: list[int]) -> dict[int, TaggedWindow]:
            tags = self.run_tagger(collate([windows[row] for row in rows], self.processor.pad_token_id))
            bias = self.processor.config.tagger_bias
            return {row: TaggedWindow(windows[row], tags, place, bias) for place, row in enumerate(rows)}

        batches = list(batches_by_length([len(window) for window in windows], self.batch_tokens))
        tagged = {row: window for done in self.map(tag, batches) for row, window in done.items()}
        return [tagged[row] for row in range(len(windows))]

    @cached_property
    def _tagger_problem(self) -> str | None:
        if self.processor.config.tagger_layer is None:
            return "it has no tagger. Use the default model, or train with a `tagging` stage (docs/scan.md)"
        if not tagger_fits(self):
            return (
                "fine-tuning has changed the layers that its tagger reads. Freeze the embeddings and the "
                f"first {self.processor.config.tagger_layer} layers, or add a `tagging` stage (docs/scan.md)"
            )
        return None

    def _scan(self, text: Any, progress: Callable[[float], None]) -> list[Record]:
        try:
            self.processor.check_text("document", text)
        except HSANError as error:
            return [{"error": str(error)}]
        document = self.processor.index(text)
        mentions: list[Mention] = []
        windows, tokens = iter(Windows(self.processor, document)), 0
        while chunk := list(islice(windows, _CHUNK)):
            mentions += [mention for tagged in self.tag_windows(chunk) for mention in tagged.mentions()]
            tokens += sum(int((window.sentence_ids >= window.first).sum()) for window in chunk)
            progress(_TAGGING_SHARE * (chunk[-1].sentence_ids[-1] + 1) / len(document))

        mentions = self._check_distant_cues(document, mentions)
        outline = Outline(document, [Event(group) for group in group_mentions(mentions)])
        plans = self._plan(outline, max(_MIN_READER_TOKENS, _READER_SHARE * tokens)) if mentions else []
        settled: dict[int, Reading] = {}
        for done in range(0, len(plans), _CHUNK):
            questions, passages = zip(*plans[done : done + _CHUNK], strict=True)
            for question, reading in zip(questions, self.read_passages(passages), strict=True):
                settled[id(question.event)] = conclude(
                    outline, question.event, reading, _trust(question, reading)
                )
            progress(_TAGGING_SHARE + (1 - _TAGGING_SHARE) * (done + len(questions)) / len(plans))
        progress(1.0)
        return [
            with_mentions(self.record(settled.get(id(event)) or conclude(outline, event)), event, text)
            for event in outline.events
        ]

    def _check_distant_cues(self, document: Document, mentions: Sequence[Mention]) -> list[Mention]:
        """Tag once more, alone, each sentence whose events take their cue from another."""
        doubted = [mention for mention in mentions if mention.has_distant_cue]
        if not doubted:
            return list(mentions)
        windows, pairs = Windows(self.processor, document), []
        for done in range(0, len(doubted), _CHUNK):
            chunk = doubted[done : done + _CHUNK]
            sentences = sorted({mention.sentence for mention in chunk})
            tagged = dict(zip(sentences, self.tag_windows(list(map(windows.alone, sentences))), strict=True))
            pairs += [
                (mention, tagged[mention.sentence].mention_at(*mention.span) or mention) for mention in chunk
            ]
        checked = iter(assign_verdicts(pairs, self.processor.chooser.index(document).reports))
        return [next(checked) if mention.has_distant_cue else mention for mention in mentions]

    def _plan(self, outline: Outline, budget: float) -> list[tuple[Question, Passage]]:
        """The questions that the reader has time for."""
        plans = []
        index = self.processor.chooser.index(outline.document)
        for question in outline.questions(index.verdicts, index.reports):
            if passage := self._passage(question, outline.document):
                cost = self.processor.count_tokens(passage.event) + sum(
                    map(outline.document.size, passage.sentences)
                )
                if cost <= budget:
                    budget -= cost
                    plans.append((question, passage))
        return plans

    def _passage(self, question: Question, document: Document) -> Passage | None:
        """What the reader is to see, or None if it cannot take the clause or the sentences.

        Ranking takes time in proportion to the document, so only a main event gets it.
        """
        processor, clause = self.processor, question.event.wording.clause
        if is_blank(tidy(clause)) or processor.count_tokens(clause) > processor.config.max_event_tokens:
            return None
        if question.main:
            ranking = processor.rank(clause, document)
            sentences = processor.choose(clause, document, question.sentences, ranking=ranking)
        else:
            ranking, sentences = None, sorted(question.sentences)
        if sum(map(document.size, sentences)) > processor.budget(clause, processor.config.max_length):
            return None
        return Passage(clause, document, sentences, ranking)

    def _read_offsets(self, pairs: Sequence[tuple[Mapping, Any]]) -> list[Reading | HSANError]:
        results: dict[int, Reading | HSANError] = {}
        places: dict[int, tuple[Document, int, Span]] = {}
        documents: dict[str, Document] = {}
        for row, (offsets, text) in enumerate(pairs):
            try:
                self.processor.check_text("document", text)
                span = _checked_span(offsets, text)
                if text not in documents:
                    documents[text] = self.processor.index(text)
                places[row] = (documents[text], _sentence_at(documents[text], span), span)
            except HSANError as error:
                results[row] = error
        judge = self._judge_words if self._tagger_problem else self._judge_mentions
        results.update(zip(places, judge(list(places.values())), strict=True))
        return [results[row] for row in range(len(pairs))]

    def _judge_mentions(self, places: Sequence[tuple[Document, int, Span]]) -> list[Reading | HSANError]:
        sentences = {(id(document), index): (document, index) for document, index, _ in places}
        windows = [Windows(self.processor, document).around(index) for document, index in sentences.values()]
        tagged = dict(zip(sentences, self.tag_windows(windows), strict=True))
        results: dict[int, Reading | HSANError] = {}
        asked: list[tuple[int, Outline, Question, Passage]] = []
        for row, (document, index, span) in enumerate(places):
            window = tagged[id(document), index]
            if (mention := window.mention_at(*span)) is None:
                results[row] = _no_words(span)
                continue
            others = []
            if mention.has_distant_cue:  # whose it is, and who says it, depends on the window's other events
                others = window.mentions(every_sentence=True)
                mention, *others = self._check_distant_cues(document, [mention, *others])
            question = Question(Event([mention]), {mention.sentence}, main=True)
            outline = Outline(document, [Event([other]) for other in others])
            passage = self._passage(question, document)
            if passage and passage.sentences[-1] > mention.sentence:
                asked.append((row, outline, question, passage))
            else:
                results[row] = conclude(outline, question.event)
        readings = self.read_passages([passage for *_, passage in asked])
        for (row, outline, question, _), reading in zip(asked, readings, strict=True):
            # The reader knows the event only by its clause, and cannot tell two like mentions apart.
            later = deciding_sentence(reading) > question.event.mentions[0].sentence
            results[row] = conclude(outline, question.event, reading, _TRUST_LATER if later else _TRUST_SAME)
        return [results[row] for row in range(len(places))]

    def _judge_words(self, places: Sequence[tuple[Document, int, Span]]) -> list[Reading | HSANError]:
        """Without a tagger, the words themselves are the event, and their sentence is the passage."""
        results: dict[int, Reading | HSANError] = {}
        passages: dict[int, Passage] = {}
        for row, (document, index, span) in enumerate(places):
            words = document.text[slice(*span)]
            try:
                self.processor.check(words, document.text)
                passages[row] = Passage(tidy(words), document, [index], None)
            except HSANError as error:
                results[row] = error
        for row, reading in zip(passages, self.read_passages(list(passages.values())), strict=True):
            reading.scores[LABELS.index("Uu")] = 0  # the words are there, however little they say alone
            reading.scores /= reading.scores.sum()
            reading.evidence = {passages[row].sentences[0]: 1.0}
            results[row] = reading
        return [results[row] for row in range(len(places))]


def probe_tagger(scanner: Scanner) -> np.ndarray:
    """A sample of the tagger's output on a fixed sentence."""
    processor = scanner.processor
    window = Windows(processor, Document(_PROBE, processor.count_tokens)).around(0)
    vectors = scanner.run_tagger(collate([window], processor.pad_token_id))["vectors"]
    return vectors[0, 1:-1, :_PROBE_WIDTH].ravel().astype(float)


def tagger_fits(scanner: Scanner) -> bool:
    """Whether the backbone still gives the tagger about the states that it was trained on."""
    if (stored := scanner.processor.config.tagger_probe) is None:
        return True
    found = probe_tagger(scanner)
    if len(found) != len(stored):
        return False
    return bool(found @ stored >= _MIN_PROBE_COSINE * np.linalg.norm(found) * np.linalg.norm(stored))


def _trust(question: Question, reading: Reading) -> float:
    event = question.event
    if event.disputed or deciding_sentence(reading) > event.mentions[-1].sentence:
        return _TRUST_LATER
    return _TRUST_MAIN if question.main else _TRUST_SAME


def _checked_span(offsets: Mapping, text: str) -> Span:
    try:
        if any(isinstance(offsets[key], bool) for key in ("start", "end")):
            raise TypeError
        start, end = operator.index(offsets["start"]), operator.index(offsets["end"])
    except (KeyError, TypeError):
        raise HSANError(
            'an event must be text, or whole-number offsets such as {"start": 25, "end": 31}'
        ) from None
    if end <= start:
        raise HSANError(f"the event's end ({end}) must come after its start ({start})")
    if start < 0 or end > len(text):
        raise HSANError(f"the offsets {start} to {end} lie outside the document, of {len(text):,} characters")
    if end - start > MAX_EVENT_CHARS:
        raise HSANError(
            f"the event is too long: {end - start:,} characters, and the limit is {MAX_EVENT_CHARS:,}"
        )
    if isinstance(words := offsets.get("text"), str) and words != text[start:end]:
        raise HSANError(f"the offsets {start} to {end} hold {text[start:end][:60]!r}, not {words[:60]!r}")
    if is_blank(text[start:end]):
        raise _no_words((start, end))
    return start, end


def _sentence_at(document: Document, span: Span) -> int:
    index = bisect_right(document.spans, span[0], key=operator.itemgetter(1))
    if index == len(document) or document.spans[index][0] >= span[1]:
        raise _no_words(span)
    return index


def _no_words(span: Span) -> HSANError:
    return HSANError(f"the offsets {span[0]} to {span[1]} hold no word, only space, punctuation or markup")
