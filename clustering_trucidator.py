"""Which articles are held against each other, and which of them word the event the other way round."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .configuration_trucidator import TrucidatorConfig
from .graphs_trucidator import DocumentGraph
from .labels import LABELS, OPPOSITE
from .prediction_hsan import Predictor
from .records import Record
from .text_duplicates import group_by_shared_key
from .text_sentences import tidy

REVERSED = [LABELS.index(OPPOSITE[label]) for label in LABELS]
"""Indexes label scores to give those of the event's negation."""

_ROUNDS = 3  # how many events of a cluster the others are compared with; the rest stay by their wording


@dataclass
class Article:
    """A row after reading, without its text.

    Attributes:
        row: Its place in the input.
        stated: The reader's record for this document alone.
        negated: Whether its event is the negation of its cluster's.
    """

    row: int
    id: object
    cluster: object
    stated: Record
    graph: DocumentGraph
    signature: list[bytes]
    negated: bool = False

    @property
    def scores(self) -> np.ndarray:
        """What it states of the cluster's event."""
        return self.turn(np.array([self.stated["scores"][label] for label in LABELS]))

    @property
    def label(self) -> str:
        return OPPOSITE[self.stated["label"]] if self.negated else self.stated["label"]

    def turn(self, scores: np.ndarray) -> np.ndarray:
        """From scores for its own event to scores for the cluster's, or back."""
        return scores[REVERSED] if self.negated else scores


@dataclass
class Cluster:
    """Articles on one event. `sources` numbers them, with one number for the copies of a story."""

    articles: list[Article]
    sources: list[int]

    @classmethod
    def of(cls, articles: list[Article], merge_duplicates: bool) -> "Cluster":
        keys = [
            [(article.label, key) for key in article.signature if merge_duplicates] for article in articles
        ]
        return cls(articles, group_by_shared_key(keys))

    def __len__(self) -> int:
        return len(self.articles)


def event_key(event: str) -> str:
    """An event without the differences of case, spacing and final stop."""
    return unicodedata.normalize("NFKC", tidy(event)).casefold().rstrip(".。! ")


def form_clusters(articles: Sequence[Article], reader: Predictor, config: TrucidatorConfig) -> list[Cluster]:
    """Group articles by their `cluster`, or by their event where they have none."""
    given = defaultdict(list)
    for article in articles:
        named = article.cluster not in (None, "")
        given[named, str(article.cluster) if named else event_key(article.stated["event"])].append(article)
    groups = [
        part
        for group in given.values()
        for part in (_align(group, reader) if config.align_events else [group])
    ]
    return [Cluster.of(group, config.merge_duplicates) for group in groups]


def _align(articles: list[Article], reader: Predictor) -> list[list[Article]]:
    """Split a cluster by event. The reader says how one wording bears on another, taking it as a document."""
    by_event = defaultdict(list)
    for article in articles:
        by_event[event_key(article.stated["event"])].append(article)
    wording = {key: min(article.stated["event"] for article in group) for key, group in by_event.items()}
    counts = Counter({key: len(group) for key, group in by_event.items()})
    negative = dict(
        zip(by_event, reader.processor.chooser.index_sentences(list(by_event)).doubts > 0.5, strict=True)
    )
    left = sorted(by_event, key=lambda key: (negative[key], -counts[key], len(key), key))

    groups = []
    for _ in range(_ROUNDS):
        if len(left) < 2:
            break
        main, *others = left
        groups.append(by_event[main])
        left = []
        for key, record in zip(
            others, reader.predict([wording[main]] * len(others), [wording[k] for k in others]), strict=True
        ):
            if record.get("label") in ("CT+", "CT-"):
                groups[-1] += [
                    replace(article, negated=record["label"] == "CT-") for article in by_event[key]
                ]
            else:
                left.append(key)
    return groups + [by_event[key] for key in left]
