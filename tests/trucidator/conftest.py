from dataclasses import replace

import numpy as np
import pytest

import hsan
from hsan.prediction_hsan import Predictor

CUES = {"not": "CT-", "denied": "CT-", "hoax": "CT-", "may": "PS+", "weather": "Uu"}


class CueReader(Predictor):
    """The tiny HSAN's passages, with labels that a test can foresee."""

    def __init__(self, model):
        self.processor, self.run = model.processor, model.run

    def read(self, events, documents, read_all=False, states=False):
        for reading in super().read(events, documents, read_all, states):
            if not isinstance(reading, Exception):
                words, own = (
                    text.replace(".", " ").split() for text in (reading.document.text, reading.event)
                )
                label = next((label for cue, label in CUES.items() if cue in words), "CT+")
                label = hsan.labels.OPPOSITE[label] if "not" in own else label
                scores = [
                    0.92 if name == ("Uu" if "weather" in own else label) else 0.02 for name in hsan.LABELS
                ]
                scores = [0.42, 0.04, 0.5, 0.02, 0.02] if "perhaps" in words else scores
                reading = replace(reading, scores=np.array(scores), roles={})
            yield reading


@pytest.fixture(scope="session")
def reader(tiny):
    return CueReader(tiny)


@pytest.fixture(scope="session")
def model(reader):
    """The shipped graphs. They see only the reader's scores, so any reader serves."""
    return hsan.TrucidatorModel.from_pretrained(hsan.runtime.names.WEIGHTS / "trucidator", reader=reader)
