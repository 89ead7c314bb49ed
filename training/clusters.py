"""Labelled rows as clusters for Trucidator, with the answers that it learns for each row."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..clustering_trucidator import Article, align_events, name_clusters
from ..configuration_trucidator import TrucidatorConfig
from ..dataset_scripts.features import CorpusRow
from ..decoding_hsan import Reading
from ..errors import HSANError
from ..labels import LABELS, OPPOSITE
from ..modeling_trucidator import FAULTS
from ..processing_trucidator import TrucidatorProcessor
from ..reports_trucidator import Report
from ..witnesses_trucidator import Cluster
from .data import not_in_test

_CHECKED = {"true": "CT+", "false": "CT-"}
_FAULT_OF_METHOD = {"substitution": "detail", "rewrite": "invention"}
_CHUNK = 64
_MIN_READINGS = 5  # of a label, for the others to borrow from


class Answer(NamedTuple):
    """`alone` is the row's own label, and `world` what is so."""

    alone: str
    world: str
    hallucinated: bool

    @classmethod
    def of(cls, row: CorpusRow) -> "Answer":
        """A real row with a checked truth is hallucinated if it flatly states the opposite."""
        if row.get("label") not in LABELS:
            raise HSANError(f"row {row.get('id')} has no factuality label")
        if row.get("truth") in _CHECKED and not row.get("synthetic"):
            world = _CHECKED[row["truth"]]
            return cls(row["label"], world, row["label"] == OPPOSITE[world])
        return cls(row["label"], row["label"], bool(row.get("hallucinated")))


def verdict_of(row: CorpusRow, tallies: bool) -> list[float]:
    """The probability of each label in the light of the cluster. They are all 0 where that is not known.

    The paper gives a forgery the opposite of its original's label. A tally has one verdict for all documents.
    """
    if "verdict" in row:
        return row["verdict"]
    known = row.get("truth") != "unknown" and not (tallies and row.get("synthetic"))
    return [float(known and label == Answer.of(row).world) for label in LABELS]


def faults_of(row: CorpusRow) -> list[float]:
    """Whether a row has each of `FAULTS`, or NaN where that is not known."""
    faults = dict.fromkeys(FAULTS, math.nan)
    if "faithful" in row:
        faults["claim"] = not row["faithful"]
    elif row.get("method") in _FAULT_OF_METHOD:
        faults[_FAULT_OF_METHOD[row["method"]]] = True
    elif "verdict" in row:
        faults["detail"] = row.get("wrong_detail", math.nan)
    else:
        if not (hallucinated := Answer.of(row).hallucinated):
            faults["detail"] = faults["invention"] = False
        if row.get("truth") != "unknown":
            faults["stance"] = hallucinated
    return [float(value) for value in faults.values()]


@dataclass
class LabelledCluster:
    cluster: Cluster
    rows: list[CorpusRow]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def answers(self) -> list[Answer]:
        return [Answer.of(row) for row in self.rows]

    def part(self, places: Sequence[int]) -> "LabelledCluster":
        cluster = Cluster([self.cluster.articles[place] for place in places], self.cluster.config)
        return LabelledCluster(cluster, [self.rows[place] for place in places])


def learnable(rows: Sequence[CorpusRow]) -> list[CorpusRow]:
    """Leave out claims of unknown truth, and the rumours articles that its test split repeats."""
    return [row for row in not_in_test(rows) if row.get("truth") != "unknown"]


def read_articles(processor: TrucidatorProcessor, rows: Sequence[CorpusRow]) -> list[Article]:
    articles = []
    for first in range(0, len(rows), _CHUNK):
        chunk = rows[first : first + _CHUNK]
        events, documents = ([row.get(name) for row in chunk] for name in ("event", "document"))
        readings = processor.reader.read(events, documents, states=processor.config.use_states)
        for row, reading in zip(chunk, readings, strict=True):
            if isinstance(reading, HSANError):
                raise HSANError(f"row {row.get('id')}: {reading}")
            report = Report.of_row(
                row, row.get("id", ""), reading.document, processor.reader.processor.chooser
            )
            articles.append(processor.article(0, row, "", report, reading))
    return articles


def labelled_clusters(
    articles: Sequence[Article], rows: Sequence[CorpusRow], processor: TrucidatorProcessor
) -> list[LabelledCluster]:
    reader, config, groups = processor.reader, processor.config, defaultdict(list)
    for number, name in enumerate(name_clusters(rows, reader.processor.chooser)):
        groups[name].append(replace(articles[number], row=number, cluster=name))
    parts = [
        part
        for group in groups.values()
        for part in (align_events(group, reader) if config.align_events else [group])
    ]
    return [LabelledCluster(Cluster(part, config), [rows[article.row] for article in part]) for part in parts]


class StandIn:
    """Makes articles without running the reader.

    Each borrows the scores that the reader gave a held-out article with the same label, mistakes and all. Its
    evidence is the chooser's.
    """

    def __init__(
        self, processor: TrucidatorProcessor, read: Sequence[Article], rows: Sequence[CorpusRow]
    ) -> None:
        self.processor = processor
        self._scores = defaultdict(list)
        for article, row in zip(read, rows, strict=True):
            self._scores[row["label"]].append(article.scores)
        self._reports: dict[str, Report] = {}

    def article(self, row: CorpusRow, rng: random.Random) -> Article:
        if (report := self._reports.get(row["document"])) is None:
            report = self._reports[row["document"]] = self.processor.report(0, row)
        reading = Reading(row["event"], report.document, self.scores(row["label"], rng))
        if len(report.document):
            reading.ranking = self.processor.reader.processor.rank(row["event"], report.document)
            reading.relevance, chances = reading.ranking.likeness, reading.ranking.deciding
            reading.evidence = {int(n): float(chances[n] / chances.max()) for n in np.argsort(-chances)[:4]}
        return self.processor.article(0, row, row.get("cluster", ""), report, reading)

    def scores(self, label: str, rng: random.Random) -> np.ndarray:
        own = self._scores[label]
        return rng.choice(own) if len(own) >= _MIN_READINGS else sure_scores(label, rng)

    def cluster(self, rows: Sequence[CorpusRow], rng: random.Random) -> LabelledCluster:
        return LabelledCluster(
            Cluster([self.article(row, rng) for row in rows], self.processor.config), list(rows)
        )


def sure_scores(label: str, rng: random.Random) -> np.ndarray:
    """Scores for a plain statement, from a reader that may be more or less confident."""
    rest, top = np.array([rng.random() ** 2 for _ in LABELS]), rng.uniform(0.65, 0.99)
    return top * (np.array(LABELS) == label) + (1 - top) * rest / rest.sum()


def by_cluster(rows: Sequence[CorpusRow]) -> list[list[CorpusRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.get("cluster") or row["event"]].append(row)
    return list(groups.values())


def agreeing_clusters(
    articles: Sequence[Article], rows: Sequence[CorpusRow], config: TrucidatorConfig, seed: int
) -> list[LabelledCluster]:
    """Group rows that have one label, and were read so, as if they spoke of one event.

    Checked claims are only true or false. These teach that what all documents say stands, even a hedge.
    """
    rng, clusters = random.Random(seed), []
    for label in LABELS:
        pairs = [
            pair for pair in zip(articles, rows, strict=True) if pair[0].label == pair[1]["label"] == label
        ]
        while len(pairs) > 1:
            group, pairs = pairs[: (size := rng.randint(2, 5))], pairs[size:]
            clusters.append(
                LabelledCluster(Cluster([each for each, _ in group], config), [row for _, row in group])
            )
    return clusters


def some_places(count: int, keep: float, rng: random.Random) -> list[int]:
    """A random part of a cluster, so that few clusters give many examples, of many sizes."""
    return [place for place in range(count) if rng.random() < keep] or list(range(count))
