from dataclasses import replace

import numpy as np
import pytest

import hsan
from hsan.prediction_hsan import Predictor

CUES = {"not": "CT-", "may": "PS+", "weather": "Uu"}


class CueReader(Predictor):
    """The tiny HSAN's states, with labels that a test can foresee."""

    def __init__(self, model):
        self.processor, self.run = model.processor, model.run

    def read(self, events, documents, read_all=False, states=False):
        for reading in super().read(events, documents, read_all, states):
            if not isinstance(reading, Exception):
                words = reading.document.text.split()
                label = next((label for cue, label in CUES.items() if cue in words), "CT+")
                label = hsan.labels.OPPOSITE[label] if "not" in reading.event.split() else label
                reading = replace(
                    reading, scores=np.array([0.8 if name == label else 0.05 for name in hsan.LABELS])
                )
            yield reading


@pytest.fixture(scope="session")
def reader(tiny):
    return CueReader(tiny)


@pytest.fixture(scope="session")
def model(trucidator_folder, reader):
    return hsan.TrucidatorModel.from_pretrained(trucidator_folder, reader=reader)
