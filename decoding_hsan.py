"""The model's outputs to records. It needs no torch."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from .encoding_hsan import Encoding
from .labels import LABELS, ROLES
from .records import Record, TextSpan, text_span
from .text_document import Document
from .text_passages import Ranking
from .text_sentences import Span

if TYPE_CHECKING:
    from .configuration_hsan import HSANConfig

_MIN_EVIDENCE_SCORE = 0.25
_UNLIKE_LOSS = 0.35  # in format 1, of the evidence score of a sentence with none of the event's wording
_MAX_ROLE_TOKENS = 24


@dataclass
class Reading:
    """What the model made of one passage.

    Attributes:
        scores: The calibrated probability of each label.
        encoding: The model's input. It is None, as `ranking` is, where the event is so plainly absent that
            the model did not run.
        relevance: For each sentence of the document, how much of the event it holds.
        evidence: For each sentence read, by its index in the document, how surely it is evidence.
        roles: Where the cue and the speaker lie in the document, if there are any.
        presence: The chooser's part in `scores`. It has none, and this is 1, if the document was read whole.
    """

    event: str
    document: Document
    scores: np.ndarray
    encoding: Encoding | None = None
    ranking: Ranking | None = None
    relevance: np.ndarray = field(default_factory=lambda: np.zeros(0))
    evidence: dict[int, float] = field(default_factory=dict)
    roles: dict[str, Span] = field(default_factory=dict)
    states: np.ndarray | None = None
    presence: float = 1.0

    @property
    def label(self) -> str:
        return LABELS[int(self.scores.argmax())]

    @property
    def mentioned(self) -> float:
        """The probability that the document says anything either way."""
        return float(1 - self.scores[LABELS.index("Uu")])

    def record(self, max_evidence: int) -> Record:
        """Only a `Uu` can be without evidence, and it then has no cue or speaker either."""
        label, text = self.label, self.document.text
        ranked = _best_first(self.evidence)[:max_evidence]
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


def with_presence(config: "HSANConfig", scores: np.ndarray, presence: float) -> np.ndarray:
    """Add the chooser's view of the whole document: one passage of another story can mislead a reader."""
    weighed = scores * np.where(np.array(LABELS) == "Uu", 1.0, presence**config.calibration_presence)
    return weighed / weighed.sum()


def absent_scores(presence: float) -> np.ndarray:
    """The five labels' probabilities where the model did not run: the other four share `presence`."""
    return np.array([1 - presence if label == "Uu" else presence / (len(LABELS) - 1) for label in LABELS])


def sentence_scores(encoding: Encoding, span_logits: np.ndarray | None, ranking: Ranking) -> dict[int, float]:
    """For each sentence of a passage, how surely it is evidence. The one that decides comes first.

    The model's first span is taught the deciding sentence, and its others the rest of the evidence. The
    chooser has a view on both, from the whole document, and the two are multiplied as experts. Whether a span
    lies in the passage at all stays the model's to say. Without a span layer, the chooser's view stands.
    """
    sentences = list(encoding.sentences)
    if span_logits is None:
        return dict(zip(sentences, ranking.deciding[sentences].tolist(), strict=True))
    tokens = softmax(span_logits, axis=0).mean(-1)
    spans = np.array([tokens[start:end].sum(0) for start, end in encoding.sentences.values()]).T
    joint = spans * np.array([ranking.deciding[sentences], *[ranking.evidence[sentences]] * (len(spans) - 1)])
    joint *= spans.sum(1, keepdims=True) / np.maximum(joint.sum(1, keepdims=True), 1e-300)
    # A later span counts for less, and never outranks the first.
    scores = np.minimum((joint / np.arange(1, len(joint) + 1)[:, None]).max(0), joint[0].max())
    return {sentences[place]: float(scores[place]) for place in np.argsort(-joint[0], kind="stable")}


def format_1_sentence_scores(
    encoding: Encoding, span_logits: np.ndarray, wording: np.ndarray
) -> dict[int, float]:
    """`sentence_scores` as a format-1 model gave them, from each sentence's share of the event's wording."""
    mass = softmax(span_logits, axis=0).mean(-1) / np.arange(1, span_logits.shape[1] + 1)
    likeness = 1 - _UNLIKE_LOSS * (1 - wording / max(wording.max(), 1e-9))
    return {
        index: float((1 - np.prod(1 - mass[start:end].sum(0))) * likeness[index])
        for index, (start, end) in encoding.sentences.items()
    }


def has_cue(attribution_logits: np.ndarray) -> bool:
    return not _is_nowhere(*softmax(attribution_logits, axis=0)[:, ROLES.index("cue")].T)


def mention_first(evidence: dict[int, float], ranking: Ranking) -> dict[int, float]:
    """Of two sentences that are both evidence for a flat fact, the one that names the event decides."""
    best = [index for index in _best_first(evidence)[:2] if evidence[index] >= _MIN_EVIDENCE_SCORE]
    by_mention = sorted(best, key=lambda index: -ranking.mention[index])
    return evidence | {index: evidence[place] for index, place in zip(by_mention, best, strict=True)}


def attributions(
    encoding: Encoding, document: Document, logits: np.ndarray, evidence: dict[int, float]
) -> dict[str, Span]:
    """The likeliest span of each role, unless "nowhere" is likelier than all spans together.

    Whoever speaks outside the deciding sentence and the cue's is speaking of something else.
    """
    telling = set(_best_first(evidence)[:1] or encoding.sentences)
    probabilities = softmax(logits, axis=0)
    found = {}
    for place, role in enumerate(ROLES):
        starts, ends = probabilities[:, place].T
        if _is_nowhere(starts, ends):
            continue
        candidates = []
        for index, (low, high) in encoding.sentences.items():
            if high > low:
                joint = np.tril(np.triu(np.outer(starts[low:high], ends[low:high])), _MAX_ROLE_TOKENS)
                first, last = divmod(int(joint.argmax()), high - low)
                candidates.append((joint.max(), index, low + first, low + last))
        if candidates:
            _, index, first, last = max(candidates)
            if role == "cue" or index in telling:
                found[role] = encoding.span_in_document(document, index, first, last)
                telling.add(index)
    return found


def _best_first(evidence: dict[int, float]) -> list[int]:
    return sorted(evidence, key=evidence.__getitem__, reverse=True)


def _is_nowhere(starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether the first token, which stands for "nowhere", has at least half of a span's probability."""
    return bool(starts[0] + ends[0] >= 1)


def softmax(logits: np.ndarray, axis: int = -1) -> np.ndarray:
    powers = np.exp(logits.astype(np.float64) - logits.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)
