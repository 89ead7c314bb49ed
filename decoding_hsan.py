"""The model's outputs to records. It needs no torch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from .encoding_hsan import Encoding
from .labels import LABELS, ROLES
from .records import Record, TextSpan, text_span
from .text_passages import Document
from .text_sentences import Span

if TYPE_CHECKING:
    from .configuration_hsan import HSANConfig

_MIN_EVIDENCE_SCORE = 0.25
_UNLIKE_LOSS = 0.35  # of its evidence score, for a sentence with none of the event's wording
_MAX_ROLE_TOKENS = 24


@dataclass
class Reading:
    """What the model made of one passage.

    Attributes:
        scores: The calibrated probability of each label.
        evidence: For each sentence read, by its index in the document, how surely it is evidence.
        roles: Where the cue and the speaker lie in the document, if there are any.
    """

    event: str
    document: Document
    encoding: Encoding
    scores: np.ndarray
    evidence: dict[int, float]
    roles: dict[str, Span]
    states: np.ndarray | None

    def record(self, max_evidence: int) -> Record:
        """Only a `Uu` can be without evidence, and it then has no cue or speaker either."""
        label, text = LABELS[int(self.scores.argmax())], self.document.text
        ranked = sorted(self.evidence, key=self.evidence.__getitem__, reverse=True)[:max_evidence]
        shown = [index for index in ranked if self.evidence[index] >= _MIN_EVIDENCE_SCORE]
        shown = shown or ([] if label == "Uu" else ranked[:1])

        def role(name: str) -> TextSpan | None:
            return text_span(text, *self.roles[name]) if shown and name in self.roles else None

        return {
            "event": self.event,
            "label": label,
            "scores": dict(zip(LABELS, self.scores.tolist(), strict=True)),
            "evidence": [
                {**text_span(text, *self.document.spans[index]), "score": self.evidence[index]}
                for index in shown
            ],
            "cue": role("cue"),
            "said_by": role("said_by"),
        }


def label_scores(config: "HSANConfig", logits: np.ndarray) -> np.ndarray:
    """Calibrated probabilities of the five labels."""
    return softmax(logits / config.calibration_temperature + np.array(config.calibration_bias))


def sentence_scores(encoding: Encoding, span_logits: np.ndarray, relevance: np.ndarray) -> dict[int, float]:
    """For each sentence of a passage, how surely it is evidence: the chance that a span lies in it.

    The first span is taught the deciding sentence, so later ones count for less. So does a sentence with
    less of the event's wording, by `relevance`, than another in the passage.
    """
    mass = softmax(span_logits, axis=0).mean(-1) / np.arange(1, span_logits.shape[1] + 1)
    closest = max(relevance[list(encoding.sentences)].max(), 1e-9)
    return {
        index: float(
            (1 - np.prod(1 - mass[start:end].sum(0))) * (1 - _UNLIKE_LOSS * (1 - relevance[index] / closest))
        )
        for index, (start, end) in encoding.sentences.items()
    }


def attributions(encoding: Encoding, document: Document, logits: np.ndarray) -> dict[str, Span]:
    """The likeliest span of each role, unless "nowhere" is likelier than all spans together."""
    probabilities = softmax(logits, axis=0)
    found = {}
    for place, role in enumerate(ROLES):
        starts, ends = probabilities[:, place].T
        if starts[0] + ends[0] >= 1:
            continue
        candidates = []
        for index, (low, high) in encoding.sentences.items():
            if high > low:
                joint = np.tril(np.triu(np.outer(starts[low:high], ends[low:high])), _MAX_ROLE_TOKENS)
                first, last = divmod(int(joint.argmax()), high - low)
                candidates.append((joint.max(), index, low + first, low + last))
        if candidates:
            found[role] = encoding.span_in_document(document, *max(candidates)[1:])
    return found


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(logits.astype(np.float64) - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)
