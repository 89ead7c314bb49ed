"""A scanner whose tagger and reader answer from a script, so that all that lies around them can be tested."""

import copy
import re

import numpy as np
import pytest

from hsan.dataset_scripts.event_words import event_word
from hsan.labels import LABELS, PARTS, WORD_TAGS
from hsan.mentions_hsan import Windows, tokens_within
from hsan.scanning_hsan import Scanner
from hsan.training.tagging_examples import example_of

SURE = 8.0


class Scripted(Scanner):
    """Its tags are the training targets of the events that it was told of."""

    def __init__(self, processor):
        self.processor = copy.copy(processor)
        self.processor.config = copy.copy(processor.config)
        self.processor.config.tagger_layer = 1
        self.rows, self.read_tokens, self.reader_label, self._windows = {}, 0, "Uu", {}

    def tell(self, text, *events):
        """An event is (word, label, subject, predicate, cue, speaker). "word#2" is its second occurrence."""

        def span(words):
            words, _, number = words.partition("#")
            return [match.span() for match in re.finditer(re.escape(words), text)][int(number or 1) - 1]

        self.rows[text] = [
            event_word(
                *span(word),
                labels=[label],
                **{
                    name: span(part) if part else ()
                    for name, part in zip(PARTS, [*parts, "", ""], strict=False)
                },
            )
            for word, label, *parts in events
        ]
        return text

    def tag_windows(self, windows):
        self._windows = {window.input_ids.tobytes(): window for window in windows}
        return super().tag_windows(windows)

    def run_tagger(self, batch):
        rows, length = batch["input_ids"].shape
        tags = {
            "word_logits": np.zeros((rows, length, len(WORD_TAGS))),
            "label_logits": np.zeros((rows, length, len(LABELS))),
            "pointer_logits": np.zeros((rows, length, 2 * len(PARTS), length)),
            "vectors": np.zeros((rows, length, 1)),
        }
        for row, (ids, mask) in enumerate(zip(batch["input_ids"], batch["attention_mask"], strict=True)):
            window = self._windows[ids[mask == 1].tobytes()]
            places = window.places()
            events = [_as_seen(event, places) for event in self.rows[window.document.text]]
            example = example_of(window, {"complete": True, "events": events}, {})
            size = len(window)
            tags["word_logits"][row, :size] = SURE * np.eye(len(WORD_TAGS))[example.words]
            tags["label_logits"][row, :size] = SURE * example.labels
            tags["pointer_logits"][row, :size] = 2 * SURE * np.eye(length)[example.pointers.clip(0)]
        return tags

    def run(self, batch, outputs):
        self.read_tokens += int(batch["attention_mask"].sum())
        logits = SURE * np.eye(len(LABELS))[LABELS.index(self.reader_label)]
        return {"logits": np.tile(logits, (len(batch["input_ids"]), 1))}


def _as_seen(event, places):
    """An event whose cue lies outside the window reads as a fact."""
    if event["cue"] and not len(tokens_within(places, **event["cue"][0])):
        return event | {"labels": ["CT+"], "cue": []}
    return event


@pytest.fixture
def scripted(tiny):
    return Scripted(tiny.processor)


@pytest.fixture
def windows(tiny):
    return lambda text: list(Windows(tiny.processor, tiny.processor.index(text)))
