"""From (event, document) pairs to records, over any back end."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from .decoding_hsan import (
    Reading,
    absent_scores,
    attributions,
    format_1_sentence_scores,
    has_cue,
    label_scores,
    mention_first,
    sentence_scores,
    with_presence,
)
from .encoding_hsan import Encoding, InputEncoder
from .errors import HSANError
from .records import Record
from .text_document import Document
from .text_passages import Ranking
from .text_wording import shared_wording

_CHUNK = 256  # inputs encoded at once, which bounds memory
_SURE = 0.9  # how sure the model must be that a text speaks of the event, for a survey to overturn a Uu

_T = TypeVar("_T")
_R = TypeVar("_R")


class Passage(NamedTuple):
    """Some sentences of a document, to be read for an event. An empty document has no `ranking`.

    `presence` is the chooser's part in the scores, as in a `Reading`.
    """

    event: str
    document: Document
    sentences: list[int]
    ranking: Ranking | None
    presence: float = 1.0


class Predictor:
    """Gives `predict` to anything that has a `processor` and can `run` a batch."""

    processor: InputEncoder
    batch_tokens = 1024  # larger batches are no faster on a CPU, and pad more

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """The named fields of the model's output for a collated batch, those that it has."""
        raise NotImplementedError

    def judge(
        self, batch: dict[str, np.ndarray], outputs: Sequence[str], presence: Sequence[float]
    ) -> dict[str, np.ndarray]:
        """As `run`. A back end that rounds needs each row's `presence`, to know which are close calls."""
        return self.run(batch, outputs)

    def map(self, work: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
        """Do `work` on each item. A back end may share the items out among threads."""
        return [work(item) for item in items]

    @overload
    def predict(self, event: str | Mapping, document: str, read_all: bool = ...) -> Record: ...  # type: ignore[overload-overlap]
    @overload
    def predict(
        self, event: Sequence[str | Mapping], document: Sequence[str], read_all: bool = ...
    ) -> list[Record]: ...
    def predict(
        self,
        event: str | Mapping | Sequence[str | Mapping],
        document: str | Sequence[str],
        read_all: bool = False,
    ) -> Record | list[Record]:
        """Say how a document presents an event.

        Two strings give a record; two lists or columns give a list of records, and so does a list with one
        string. A record has `event`, `label`, `scores`, `evidence`, `cue` and `said_by`, or only `error` if
        the pair cannot be judged. With `read_all`, the model reads every sentence before it answers `Uu`.
        An HSAN also takes an event as the offsets of its words: `{"start": 25, "end": 31}`.
        """
        events, documents, is_single = pair_up(event, document)
        records = [self.record(reading) for reading in self.read(events, documents, read_all)]
        return records[0] if is_single else records

    def record(self, reading: Reading | HSANError) -> Record:
        if isinstance(reading, HSANError):
            return {"error": str(reading)}
        return reading.record(self.processor.config.num_spans)

    def read(
        self, events: Sequence, documents: Sequence, read_all: bool = False, states: bool = False
    ) -> Iterator[Reading | HSANError]:
        """Yield, in order, each pair's reading or why it has none. `states` keeps token states."""
        self.check_processor()
        pairs = zip(events, documents, strict=True)
        while chunk := list(islice(pairs, _CHUNK)):
            for reading in self._read_chunk(chunk, states):
                if read_all and isinstance(reading, Reading) and reading.label == "Uu":
                    yield self._survey(reading, states)
                else:
                    yield reading

    def check_processor(self) -> None:
        if not hasattr(self, "processor"):
            raise HSANError(
                "this model has no processor: set model.processor = HSANProcessor(tokenizer, config)"
            )

    def read_passages(self, passages: Sequence[Passage], states: bool = False) -> list[Reading]:
        """Run the model on each passage, in batches of about one length."""
        processor = self.processor
        wanted = ["logits", "span_logits", "attribution_logits", *(["last_hidden_state"] if states else [])]
        encodings = [processor.encode_passage(*passage[:3]) for passage in passages]

        def read_batch(rows: list[int]) -> dict[int, Reading]:
            batch = processor.collate([encodings[row] for row in rows])
            output = self.judge(batch, wanted, [passages[row].presence for row in rows])
            outputs = ({name: values[place] for name, values in output.items()} for place in range(len(rows)))
            return {
                row: self._decode(passages[row], encodings[row], own)
                for row, own in zip(rows, outputs, strict=True)
            }

        batches = batches_by_length([len(encoding) for encoding in encodings], self.batch_tokens)
        readings = {row: reading for done in self.map(read_batch, batches) for row, reading in done.items()}
        return [readings[row] for row in range(len(passages))]

    def _decode(self, passage: Passage, encoding: Encoding, output: dict[str, np.ndarray]) -> Reading:
        config, (event, document, sentences, ranking, presence) = self.processor.config, passage
        scores = with_presence(config, label_scores(config, output["logits"]), presence)
        reading = Reading(event, document, scores, encoding, ranking, presence=presence)
        if "last_hidden_state" in output:
            reading.states = output["last_hidden_state"][: len(encoding)]
        if ranking is None:
            return reading
        spans = output.get("span_logits")
        if config.use_chooser_evidence or len(sentences) < len(document) or spans is None:
            reading.relevance, reading.evidence = ranking.likeness, sentence_scores(encoding, spans, ranking)
        else:
            reading.relevance = shared_wording(event, document.sentences)
            reading.evidence = format_1_sentence_scores(encoding, spans, reading.relevance)
        if "attribution_logits" in output:
            logits = output["attribution_logits"]
            if reading.label == "CT+" and not has_cue(logits):
                reading.evidence = mention_first(reading.evidence, ranking)
            reading.roles = attributions(encoding, document, logits, reading.evidence)
        return reading

    def _read_chunk(self, pairs: Sequence[tuple], states: bool) -> list[Reading | HSANError]:
        processor = self.processor
        results: dict[int, Reading | HSANError] = {}
        rows_of: dict[str, list[int]] = {}
        for row, (event, text) in enumerate(pairs):
            try:
                processor.check(event, text)
            except HSANError as error:
                results[row] = error
            else:
                rows_of.setdefault(text, []).append(row)

        plans: list[tuple[int, Passage | None, Reading | None]] = []
        for text, rows in rows_of.items():
            document = processor.index(text)
            plans += [(row, *self._choose(pairs[row][0], document, states)) for row in rows]
        readings = iter(self.read_passages([passage for _, passage, _ in plans if passage], states))
        for row, passage, absent in plans:
            if absent and passage:  # it was read only for its states
                reading = next(readings)
                nothing = dict.fromkeys(reading.evidence, 0.0)
                results[row] = replace(
                    reading, scores=absent.scores, evidence=nothing, roles={}, presence=1.0
                )
            else:
                results[row] = absent or next(readings)
        return [results[row] for row in range(len(pairs))]

    def _choose(self, event: str, document: Document, states: bool) -> tuple[Passage | None, Reading | None]:
        """The passage to read, if the model must run, and the answer, if the event is plainly absent."""
        processor, chooser = self.processor, self.processor.chooser
        if not len(document):
            nothing = Reading(event, document, absent_scores(0.0))
            return (Passage(event, document, [], None) if states else None), nothing
        match, absent = chooser.match(event, document), None
        presence = 1.0 if document.fits(processor.budget(event)) else chooser.presence(match)
        if presence < chooser.threshold:
            absent = Reading(event, document, absent_scores(presence))
            if not states:
                return None, absent
        ranking = chooser.rank(match)
        sentences = processor.choose(event, document, ranking=ranking)
        return Passage(event, document, sentences, ranking, presence), absent

    def _survey(self, reading: Reading, states: bool) -> Reading:
        """Read the whole text in windows, for an event that the chosen passage did not speak of.

        Among many windows some will seem to by chance. So the likeliest sentence is read again, with the
        chosen passage, and `reading` stands unless the model is sure both times.
        """
        event, document, processor = reading.event, reading.document, self.processor
        budget = processor.budget(event)
        if not len(document) or document.fits(budget):
            return reading
        ranking = reading.ranking or processor.rank(event, document)
        windows, best = document.windows(budget), reading
        while chunk := [Passage(event, document, window, ranking) for window in islice(windows, _CHUNK)]:
            best = max(best, *self.read_passages(chunk), key=lambda window: window.mentioned)
        if best.mentioned < _SURE:
            return reading
        found = max(best.evidence, key=best.evidence.__getitem__)
        sentences = processor.choose(event, document, required=[found], ranking=ranking)
        [again] = self.read_passages([Passage(event, document, sentences, ranking)], states)
        return again if again.mentioned >= _SURE else reading


def batches_by_length(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Group row numbers by similar length, with at most `max_tokens` in a batch once it is padded."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > max_tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def pair_up(event: Any, document: Any) -> tuple[list, list, bool]:
    """Two lists of one length, in which a single value meets every item, and whether both were single."""
    events, documents = as_list(event), as_list(document)
    is_single = events is None and documents is None
    if events is None:
        events = [event] * (1 if documents is None else len(documents))
    if documents is None:
        documents = [document] * len(events)
    if len(events) != len(documents):
        raise HSANError(f"got {len(events)} events and {len(documents)} documents: give one for each")
    return events, documents, is_single


def as_list(value: Any) -> list | None:
    """The items of a list, or of a NumPy, pandas or Arrow column. None for a single value, such as a dict."""
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) != 1:
        return None
    if hasattr(value, "to_pylist"):  # iterating would give Arrow's scalars
        return value.to_pylist()
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if hasattr(value, "__len__") else None
