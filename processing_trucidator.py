"""Rows to graphs, graphs to tensors, and tensors to `crosscheck` records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from .clustering_trucidator import Article, Cluster, event_key
from .decoding_hsan import softmax
from .errors import HSANError
from .graphs_trucidator import document_graph
from .labels import LABELS
from .prediction_hsan import Predictor
from .records import Record
from .text_duplicates import signature

MAX_AGAINST = 10
"""The most documents that a record lists as disagreeing, so that the output grows in step with the input."""

_CHUNK = 64
_SIDE = {"CT+": 1, "PS+": 1, "CT-": -1, "PS-": -1, "Uu": 0}
_ALONE = "no other independent document speaks of this event, so this is only what one document states"
_SILENT = "no document speaks of this event"


class TrucidatorProcessor:
    def __init__(self, reader: Predictor) -> None:
        self.reader = reader

    def read(self, rows: Iterable[Mapping]) -> Iterator[Article | Record]:
        """For each row, its article, or an error record. Rows stream: no document's text is kept."""
        numbered = enumerate(rows)
        while chunk := list(islice(numbered, _CHUNK)):
            events, documents = ([row.get(key) for _, row in chunk] for key in ("event", "document"))
            for (number, row), reading in zip(
                chunk, self.reader.read(events, documents, states=True), strict=True
            ):
                name, record = row.get("id", number + 1), self.reader.record(reading)
                if isinstance(reading, HSANError):
                    yield {"id": name, **record}
                else:
                    graph = document_graph(
                        reading, [(item["start"], item["end"]) for item in row.get("triggers") or ()]
                    )
                    yield Article(number, name, row.get("cluster"), record, graph, signature(row["document"]))

    @staticmethod
    def collate(clusters: Sequence[Cluster]) -> dict[str, np.ndarray]:
        """The model's arguments: all the graphs as one, with indexes from each level to the next."""
        articles = [article for cluster in clusters for article in cluster.articles]
        graphs = [article.graph for article in articles]
        nodes = [len(graph.kinds) for graph in graphs]
        sources = [max(cluster.sources) + 1 for cluster in clusters]
        return {
            "states": np.concatenate([graph.states for graph in graphs]),
            "kinds": np.concatenate([graph.kinds for graph in graphs]),
            "evidence": np.concatenate([graph.evidence for graph in graphs]),
            "edges": _renumbered([graph.edges for graph in graphs], nodes),
            "scores": np.stack([article.scores for article in articles], dtype=np.float32),
            "document_of_node": np.repeat(np.arange(len(graphs)), nodes),
            "source_of_document": _renumbered([cluster.sources for cluster in clusters], sources),
            "cluster_of_source": np.repeat(np.arange(len(clusters)), sources),
        }

    @staticmethod
    def decode(cluster: Cluster, logits: np.ndarray, hallucination: np.ndarray) -> list[Record]:
        """The records of a cluster's articles, from the model's label logits and hallucination scores."""
        voices: dict[int, Article] = {}  # for each source that takes a side, its clearest copy
        for article, source in sorted(
            zip(cluster.articles, cluster.sources, strict=True), key=lambda pair: _rank(pair[0])
        ):
            if _SIDE[article.label]:
                voices.setdefault(source, article)
        sides = {
            side: [a for a in voices.values() if _SIDE[a.label] == side][:MAX_AGAINST] for side in (1, 0, -1)
        }

        records = []
        for article, own, chance in zip(
            cluster.articles, softmax(logits), hallucination.tolist(), strict=True
        ):
            if len(voices) < 2:
                speaker = article if _SIDE[article.label] else next(iter(voices.values()), article)
                own = speaker.scores
                chance = float(
                    sum(own[n] for n, label in enumerate(LABELS) if _opposed(label, article.label))
                )
            scores = article.turn(own)
            records.append(
                {
                    "id": article.id,
                    "event": article.stated["event"],
                    "cluster": event_key(article.stated["event"])
                    if article.cluster in (None, "")
                    else article.cluster,
                    "stated": {"id": article.id, **article.stated},
                    "label": LABELS[int(scores.argmax())],
                    "scores": dict(zip(LABELS, scores.tolist(), strict=True)),
                    "hallucination": chance,
                    "against": [
                        {"id": a.id, "evidence": a.stated["evidence"]} for a in sides[-_SIDE[article.label]]
                    ],
                    **({} if len(voices) > 1 else {"note": _ALONE if voices else _SILENT}),
                }
            )
        return records


def _opposed(one: str, other: str) -> bool:
    return _SIDE[one] * _SIDE[other] < 0


def _rank(article: Article) -> tuple[float, str]:
    return -round(float(article.scores.max()), 3), str(article.id)


def _renumbered(indexes: Sequence, sizes: Sequence[int]) -> np.ndarray:
    offsets = np.cumsum([0, *sizes[:-1]])
    return np.concatenate([np.asarray(own) + offset for own, offset in zip(indexes, offsets, strict=True)])
