"""Labelled rows as clusters for Trucidator, with the three answers that it learns for each row."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..clustering_trucidator import Article, Cluster, form_clusters
from ..configuration_trucidator import TrucidatorConfig
from ..dataset_scripts.features import CorpusRow
from ..dataset_scripts.rumours import BODIES_ALSO_IN_TEST
from ..errors import HSANError
from ..labels import LABELS, OPPOSITE
from ..prediction_hsan import Predictor
from ..processing_trucidator import TrucidatorProcessor

_CHECKED = {"true": "CT+", "false": "CT-"}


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


@dataclass
class LabelledCluster:
    cluster: Cluster
    rows: list[CorpusRow]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def answers(self) -> list[Answer]:
        return [Answer.of(row) for row in self.rows]


def learnable(rows: Sequence[CorpusRow]) -> list[CorpusRow]:
    """Leave out claims of unknown truth, and the rumours articles that its test split repeats."""

    def repeated(row: CorpusRow) -> bool:
        body, dash, _ = str(row.get("original") or row["id"]).partition(f"-{row.get('cluster')}")
        return bool(dash) and body in BODIES_ALSO_IN_TEST

    return [row for row in rows if row.get("truth") != "unknown" and not repeated(row)]


def read_articles(reader: Predictor, rows: Sequence[CorpusRow]) -> list[Article]:
    articles = list(TrucidatorProcessor(reader).read(rows))
    for item in articles:
        if not isinstance(item, Article):
            raise HSANError(f"row {item['id']}: {item['error']}")
    return [item for item in articles if isinstance(item, Article)]


def labelled_clusters(
    articles: Sequence[Article], rows: Sequence[CorpusRow], reader: Predictor, config: TrucidatorConfig
) -> list[LabelledCluster]:
    numbered = [replace(article, row=number) for number, article in enumerate(articles)]
    return [
        LabelledCluster(cluster, [rows[article.row] for article in cluster.articles])
        for cluster in form_clusters(numbered, reader, config)
    ]


def agreeing_clusters(
    articles: Sequence[Article], rows: Sequence[CorpusRow], seed: int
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
            members = [article for article, _ in group]
            clusters.append(
                LabelledCluster(Cluster.of(members, merge_duplicates=False), [row for _, row in group])
            )
    return clusters


def thinned(
    item: LabelledCluster, keep: float, rng: random.Random, merge_duplicates: bool
) -> LabelledCluster:
    """A random part of a cluster, so that few clusters give many examples, of many sizes."""
    places = [place for place in range(len(item)) if rng.random() < keep] or list(range(len(item)))
    articles = [item.cluster.articles[place] for place in places]
    return LabelledCluster(Cluster.of(articles, merge_duplicates), [item.rows[place] for place in places])
