"""What the chooser's networks see of an event and a document. They are trained on these columns, in order."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .text_embeddings import Embedded, Embeddings, is_chinese, unit

TRAITS = ("verdict", "report", "doubt")
"""What a sentence may do, whatever the event: judge something said before, say something that may be judged
later, and deny or hedge."""

_GRAM = 4


class Query(Embedded):
    """An event, embedded once for any number of documents.

    Attributes:
        shares: The weight of each distinct token, as a share of them all.
        grams: The pieces by which its words are matched letter for letter: 4-grams, so that "resigns" meets
            "resignation", or pairs of Chinese characters. `gram_weights` holds their weights.
    """

    def __init__(self, embeddings: Embeddings, event: str) -> None:
        super().__init__(embeddings, [event])
        self.shares = self.weights / self.weights.sum()
        grams: dict[str, float] = {}
        for word in self.folded[0].split():
            size, padded = (
                (2, word) if is_chinese(word) else (_GRAM, f" {word} " if len(word) < 3 else f" {word}")
            )
            pieces = [padded[start : start + size] for start in range(max(1, len(padded) - size + 1))]
            weight = embeddings.weights[list(embeddings.vocabulary.rows_of(word))].sum()
            grams |= dict.fromkeys(pieces, weight / len(pieces))
        self.grams, self.gram_weights = list(grams), np.array(list(grams.values()), np.float32)


class Index(Embedded):
    """A document's sentences, embedded once for any number of events.

    Attributes:
        topic: A unit vector for the whole document.
        traits: (sentence, trait): the probability of each of `TRAITS`. The chooser fills it in.
    """

    traits: np.ndarray

    def __init__(self, embeddings: Embeddings, sentences: Sequence[str]) -> None:
        super().__init__(embeddings, sentences)
        self.whole = "".join(self.folded)
        totals = np.bincount(self.tokens.places)
        self.topic = unit((np.sqrt(totals, dtype=np.float32) * self.weights) @ self.directions)
        self.masses = self.tokens.pool(np.add, self.weights)
        self.questions = np.array([text.endswith("? ") for text in self.folded])
        self.log_lengths = np.log(self.tokens.lengths, dtype=np.float32)

    @property
    def verdicts(self) -> np.ndarray:
        """For each sentence, the probability that it passes a verdict on something said before."""
        return self.traits[:, TRAITS.index("verdict")]

    @property
    def reports(self) -> np.ndarray:
        """For each sentence, the probability that it is a report, on which a verdict may follow."""
        return self.traits[:, TRAITS.index("report")]

    @property
    def doubts(self) -> np.ndarray:
        """For each sentence, the probability that it denies or hedges."""
        return self.traits[:, TRAITS.index("doubt")]

    @cached_property
    def layout(self) -> np.ndarray:
        """(feature, sentence): what can be said of each sentence before the event is known."""
        place = np.arange(len(self), dtype=np.float32)
        cohesion = np.einsum("ij,ij->i", self.vectors, _shifted(self.vectors, 1))
        own = np.array([*self.traits.T, self.log_lengths, self.questions, cohesion], np.float32).T
        return np.array(
            [
                *own.T,
                *_shifted(own, 1).T,
                *_shifted(own, -1).T,
                _shifted(self.reports, 2),
                1 / (1 + place),
                1 / (len(self) - place),
                place / len(self),
                self.vectors @ self.vectors[0],
                self.verdicts - self.verdicts.max(),
            ],
            np.float32,
        )


class Match:
    """How an event resembles each sentence of a document.

    Attributes:
        likeness: (measure, sentence), each about 1 where a sentence repeats the event.
        overall: What holds for the pair as a whole.
    """

    def __init__(self, query: Query, index: Index) -> None:
        self.index, self.is_foreign = index, query.is_foreign or index.is_foreign
        cosines = np.maximum(index.directions @ query.directions.T, 0)
        nearest = index.tokens.pool(np.maximum, cosines)  # for each token of the event, in each sentence
        anywhere, sharp = nearest.max(0), nearest * nearest
        rare = query.shares / np.sqrt(1 + (sharp * sharp).sum(0))
        rare /= rare.sum()
        overlap, overlap_anywhere = _overlap(query, index)
        self.likeness = np.array(
            [
                index.vectors @ query.vectors[0],
                nearest @ query.shares,
                sharp @ query.shares,
                sharp @ rare,
                (nearest > 0.99) @ query.shares,
                (nearest * (nearest >= anywhere)) @ rare,
                np.maximum(sharp, _shifted(sharp, 1)) @ rare,
                index.tokens.pool(np.add, cosines.max(1) ** 2 * index.weights) / index.masses,
                overlap,
            ],
            np.float32,
        )
        self.best = self.likeness.max(1)
        self.overall = np.array(
            [
                *self.best,
                anywhere @ query.shares,
                anywhere**3 @ query.shares,
                (anywhere > 0.99) @ query.shares,
                (anywhere > 0.99).mean(),
                overlap_anywhere,
                index.topic @ query.vectors[0],
                (anywhere**4 * query.weights).sum() / 4,
                (anywhere**4 * query.weights).max(),
                (sharp * sharp @ query.weights).max() / 4,
                anywhere[query.weights.argmax()],
                np.log(len(index)),
                np.log(len(anywhere)),
                np.log(query.weights.sum()),
                query.chinese_share,
                abs(query.chinese_share - index.chinese_share),
            ],
            np.float32,
        )

    @property
    def coverage(self) -> np.ndarray:
        """For each sentence, how much of the event it holds, where rare tokens count more."""
        return self.likeness[3]

    @cached_property
    def presence_features(self) -> np.ndarray:
        """For the gate: the pair as a whole, its closest sentence, and the next closest ones."""
        ordered = np.sort(self.likeness[:4], axis=1)
        return np.concatenate(
            [
                self.overall,
                self.likeness[:, self.likeness[:4].sum(0).argmax()],
                ordered[:, -3:].mean(1),
                ordered.mean(1),
            ]
        )

    @cached_property
    def mention_features(self) -> np.ndarray:
        """(sentence, feature), to find the sentence that names the event."""
        return np.vstack(
            [
                self.likeness,
                self.likeness - self.best[:, None],
                self.index.log_lengths,
                self.overall[-5:, None].repeat(len(self.index), 1),
            ]
        ).T

    def context_features(self, mention: np.ndarray) -> np.ndarray:
        """(sentence, feature), to find the evidence, given each sentence's chance of naming the event."""
        index, best = self.index, int(mention.argmax())
        place, share = np.arange(len(index)), mention / mention[best]
        after = place > best
        # The last clear mention before each sentence, and the traits of the sentences that lie between.
        last = _shifted(np.maximum.accumulate(np.where(share > 0.2, place + 1, 0)), 1)
        running = np.vstack([np.zeros(len(TRAITS)), index.traits.cumsum(0)])
        between = (running[:-1] - running[last]) * (last > 0)[:, None]
        later_verdicts = index.verdicts * after
        open_verdicts = later_verdicts * (1 - _shifted(index.reports * (1 - share), 1))
        topic = index.vectors @ index.vectors[best]
        around = np.array([share, self.likeness[0], self.coverage, topic]).T
        constant = np.array([mention[best], *index.traits[best], topic[0], *self.overall[9:12]], np.float32)
        rows = [
            mention,
            share,
            np.log(share + 1e-4),
            np.cumsum(mention) - mention,
            after,
            np.log1p(np.abs(place - best)),
            (last > 0) / (1 + place - last),
            last > 0,
            *np.log1p(between).T,
            later_verdicts / (later_verdicts.max() + 0.05),
            open_verdicts / (open_verdicts.sum() + 0.05),
            np.log1p(later_verdicts.sum() - later_verdicts.cumsum() + 1e-6),
            topic,
            *_shifted(around, 1).T,
            *_shifted(around, 2).T,
            *_shifted(around, -1).T,
        ]
        return np.vstack(
            [
                self.mention_features.T,
                index.layout,
                np.array(rows, np.float32),
                constant[:, None].repeat(len(index), 1),
            ]
        ).T


def _overlap(query: Query, index: Index) -> tuple[np.ndarray, float]:
    """The share of the event's grams in each sentence, where rare ones count more, and in the whole text."""
    held = np.zeros(len(index), np.float32)
    present = [number for number, gram in enumerate(query.grams) if gram in index.whole]
    if not present:
        return held, 0.0
    found = np.array([[query.grams[number] in text for text in index.folded] for number in present])
    weights = query.gram_weights.copy()
    anywhere = weights[present].sum() / weights.sum()
    weights[present] /= np.sqrt(np.maximum(found.sum(1), 1))
    return weights[present] @ found / weights.sum(), anywhere


def _shifted(values: np.ndarray, steps: int) -> np.ndarray:
    """For each sentence, the value of the one `steps` before it, or 0."""
    moved = np.zeros_like(values)
    if steps > 0:
        moved[steps:] = values[:-steps]
    else:
        moved[:steps] = values[-steps:]
    return moved
