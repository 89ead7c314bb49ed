"""From (event, document) pairs to records, over any back end."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import overload

import numpy as np

from .decoding_hsan import Reading, attributions, label_scores, sentence_scores
from .encoding_hsan import InputEncoder
from .errors import HSANError
from .labels import LABELS
from .records import Record
from .text_passages import Document

_CHUNK = 256  # inputs encoded at once, which bounds memory
_MIN_RELEVANCE = 0.2  # below this, nothing matches the event's words, and the whole text is read


class Predictor:
    """Gives `predict` to anything that has a `processor` and can `run` a batch."""

    processor: InputEncoder
    batch_tokens = 1024  # larger batches are no faster on a CPU, and pad more

    def run(self, batch: dict[str, np.ndarray], outputs: Sequence[str]) -> dict[str, np.ndarray]:
        """The named fields of the model's output for a collated batch, those that it has."""
        raise NotImplementedError

    @overload
    def predict(self, event: str, document: str, read_all: bool = ...) -> Record: ...  # type: ignore[overload-overlap]
    @overload
    def predict(
        self, event: Sequence[str], document: Sequence[str], read_all: bool = ...
    ) -> list[Record]: ...
    def predict(
        self, event: str | Sequence[str], document: str | Sequence[str], read_all: bool = False
    ) -> Record | list[Record]:
        """Say how a document presents an event.

        Two strings give a record; two lists give a list of records, and so does a list with one string. A
        record has `event`, `label`, `scores`, `evidence`, `cue` and `said_by`, or only `error` if the pair
        cannot be judged. With `read_all`, the model considers every sentence.
        """
        single = not (_is_many(event) or _is_many(document))
        count = 1 if single else len(event if _is_many(event) else document)
        events, documents = ([*side] if _is_many(side) else [side] * count for side in (event, document))
        if len(events) != len(documents):
            raise HSANError(f"got {len(events)} events and {len(documents)} documents: give one for each")
        records = [self.record(reading) for reading in self.read(events, documents, read_all)]
        return records[0] if single else records

    def record(self, reading: Reading | HSANError) -> Record:
        if isinstance(reading, HSANError):
            return {"error": str(reading)}
        return reading.record(self.processor.config.num_spans)

    def read(
        self, events: Sequence, documents: Sequence, read_all: bool = False, states: bool = False
    ) -> Iterator[Reading | HSANError]:
        """Yield, in order, each pair's reading or why it has none. `states` keeps token states."""
        if not hasattr(self, "processor"):
            raise HSANError(
                "this model has no processor: set model.processor = HSANProcessor(tokenizer, config)"
            )
        pairs = zip(events, documents, strict=True)
        while chunk := list(islice(pairs, _CHUNK)):
            yield from self._read_chunk(chunk, {}, read_all, states)

    def _read_chunk(
        self, pairs: Sequence[tuple], indexed: dict[str, Document], read_all: bool, states: bool
    ) -> list[Reading | HSANError]:
        """`indexed` gathers the documents, so that each is split once for all its events."""
        passages, errors = [], {}
        for row, (event, text) in enumerate(pairs):
            try:
                self.processor.check(event, text)
                if text not in indexed:
                    indexed[text] = self.processor.index(text)
            except HSANError as error:
                errors[row] = error
            else:
                passages.append((event, indexed[text], self._choose(event, indexed[text], read_all)))
        readings = iter(self._read_passages(passages, states))
        return [errors[row] if row in errors else next(readings) for row in range(len(pairs))]

    def _choose(self, event: str, document: Document, read_all: bool) -> list[int]:
        budget = self.processor.budget(event)
        relevance = document.relevance(event)
        if (read_all or relevance.max() < _MIN_RELEVANCE) and not document.fits(budget):
            relevance = self._survey(event, document, budget)
        return document.select(relevance, budget)

    def _survey(self, event: str, document: Document, budget: int) -> np.ndarray:
        """Each sentence's relevance as the model sees it, on reading the whole text in windows."""
        relevance = np.zeros(len(document))
        windows = document.windows(budget)
        while chunk := [(event, document, window) for window in islice(windows, _CHUNK)]:
            for reading in self._read_passages(chunk):
                mentioned = 1 - reading.scores[LABELS.index("Uu")]
                for index, score in reading.evidence.items():
                    relevance[index] = max(relevance[index], mentioned * (score + 1e-3))
        return relevance

    def _read_passages(
        self, passages: Sequence[tuple[str, Document, list[int]]], states: bool = False
    ) -> list[Reading]:
        processor = self.processor
        encodings = [processor.encode_passage(*passage) for passage in passages]
        wanted = ["logits", "span_logits", "attribution_logits", *(["last_hidden_state"] if states else [])]
        readings = {}
        for rows in batches_by_length([len(encoding) for encoding in encodings], self.batch_tokens):
            output = self.run(processor.collate([encodings[row] for row in rows]), wanted)
            for place, row in enumerate(rows):
                (event, document, sentences), encoding = passages[row], encodings[row]
                relevance = document.relevance(event)
                if "span_logits" in output:
                    evidence = sentence_scores(encoding, output["span_logits"][place], relevance)
                else:
                    evidence = dict(zip(sentences, relevance[sentences].tolist(), strict=True))
                scores = label_scores(processor.config, output["logits"][place])
                hidden = output["last_hidden_state"][place, : len(encoding)] if states else None
                roles = {}
                if "attribution_logits" in output:
                    roles = attributions(encoding, document, output["attribution_logits"][place])
                readings[row] = Reading(event, document, encoding, scores, evidence, roles, hidden)
        return [readings[row] for row in range(len(passages))]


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


def _is_many(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes)
