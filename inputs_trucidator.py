"""Clusters as the arrays that the model takes."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from .claims_trucidator import Support
from .conflicts_trucidator import Dispute, Standing
from .labels import LABELS
from .speakers_trucidator import FEATURES as SPEAKER_FEATURES
from .witnesses_trucidator import Cluster, Novelty

EDGE_TYPES = MEMBER, COPIES, GIVES, AGREES, CONFLICTS = range(5)
"""Across a cluster: a source and the meta-event, two sources, a source and its detail, another source and
that detail, and two details."""

Arrays = dict[str, np.ndarray]

_MAX_DETAILS = 12  # nodes for one source: its surest disputes
_MAX_LINKS = 4
# For each array of indexes, the array whose rows it counts.
_POINTS_INTO = {
    "edges": "kinds",
    "document_of_node": "scores",
    "source_of_document": "cluster_of_source",
    "cluster_of_source": "settled",
    "speaking": "scores",
    "source_of_detail": "cluster_of_source",
    "copy_edges": "cluster_of_source",
    "conflict_edges": "standing",
    "agreeing_source": "cluster_of_source",
    "agreed_detail": "standing",
    "document_of_claim": "scores",
}
_ENCODED: WeakKeyDictionary[Cluster, Arrays] = WeakKeyDictionary()


def collate(clusters: Sequence[Cluster]) -> Arrays:
    """All the graphs as one, with indexes from each level to the next."""
    for cluster in clusters:
        if cluster not in _ENCODED:
            _ENCODED[cluster] = _documents(cluster) | _claims(cluster) | _across(cluster)
    encoded = [_ENCODED[cluster] for cluster in clusters]
    return {
        name: _renumbered([own[name] for own in encoded], [len(own[_POINTS_INTO[name]]) for own in encoded])
        if name in _POINTS_INTO
        else np.concatenate([own[name] for own in encoded])
        for name in encoded[0]
    }


def _documents(cluster: Cluster) -> Arrays:
    graphs = [article.graph for article in cluster.articles]
    nodes = [len(graph.kinds) for graph in graphs]
    return {
        "states": np.concatenate([graph.states for graph in graphs]),
        "kinds": np.concatenate([graph.kinds for graph in graphs]),
        "evidence": np.concatenate([graph.evidence for graph in graphs]),
        "edges": _renumbered([graph.edges for graph in graphs], nodes),
        "scores": _floats([article.scores for article in cluster.articles], len(LABELS)),
        "speakers": _floats([article.speaker[1:] for article in cluster.articles], len(SPEAKER_FEATURES)),
        "negated": np.array([article.negated for article in cluster.articles]),
        "document_of_node": np.repeat(np.arange(len(graphs)), nodes),
        "source_of_document": np.array(cluster.sources),
        "cluster_of_source": np.zeros(len(cluster.speaking), np.int64),
    }


def _claims(cluster: Cluster) -> Arrays:
    """A report on a given event may say more than the sources do. A summary may not."""
    claims = [
        (
            number,
            claim.support,
            not article.has_event or claim.support.clash or claim.label not in ("CT+", "Uu"),
        )
        for number, article in enumerate(cluster.articles)
        for claim in article.claims
    ]
    return {
        "support": _floats([support for _, support, _ in claims], len(Support._fields)),
        "claim_counts": np.array([bool(counts) for *_, counts in claims], np.float32),
        "document_of_claim": np.array([number for number, *_ in claims], np.int64),
    }


def _across(cluster: Cluster) -> Arrays:
    only = cluster.only_voice if cluster.config.tallies else None
    arrays = {"settled": _floats([only.scores if only else np.zeros(len(LABELS))], len(LABELS))}
    if not cluster.config.tallies:
        return arrays
    articles = [cluster.articles[number] for number in cluster.speaking]
    first_copy: dict[int, int] = {}
    for source in sorted(range(len(articles)), key=lambda source: articles[source].report.document.text):
        first_copy.setdefault(cluster.copies[cluster.speaking[source]], source)
    copy_edges = [
        (source, first_copy[cluster.copies[number]]) for source, number in enumerate(cluster.speaking)
    ]
    # A summary is judged by its claims, and an updated figure is nobody's fault.
    answerable = [
        not cluster.updates[number] and not (article.claims and not article.has_event)
        for number, article in zip(cluster.speaking, articles, strict=True)
    ]
    return (
        arrays
        | _details(cluster)
        | {
            "speaking": np.array(cluster.speaking),
            "voices": np.array(cluster.voices, np.float32),
            "trusted": np.array([article.report.trusted for article in articles]),
            "answerable": np.array(answerable, np.float32),
            "novelty": _floats(
                [cluster.novelty(number) for number in cluster.speaking], len(Novelty._fields)
            ),
            "copy_edges": _pairs([pair for pair in copy_edges if pair[0] != pair[1]]),
        }
    )


def _details(cluster: Cluster) -> Arrays:
    nodes: list[tuple[int, Dispute]] = []
    for source, number in enumerate(cluster.speaking if cluster.config.use_details else ()):
        # Against a trusted document, the claim that holds the detail answers for it.
        disputes = [
            dispute
            for dispute in cluster.disputes[number]
            if not (cluster.articles[number].claims and dispute.standing.overruled > 0)
        ]
        disputes.sort(key=lambda dispute: -dispute.chance * (2 + np.tanh(dispute.standing.outnumbered)))
        nodes += [(source, dispute) for dispute in disputes[:_MAX_DETAILS]]
    node_of = {
        (cluster.speaking[source], dispute.detail): node for node, (source, dispute) in enumerate(nodes)
    }
    conflicts, agreements = set(), []
    for node, (_, dispute) in enumerate(nodes):
        rivals = [node_of[rival] for rival in dispute.rivals if rival in node_of]
        conflicts |= {(min(node, rival), max(node, rival)) for rival in rivals[:_MAX_LINKS]}
        allies = dict.fromkeys(cluster.sources[ally.report] for ally in dispute.allies)
        agreements += [(ally, node) for ally in allies if ally != nodes[node][0]][:_MAX_LINKS]
    return {
        "standing": _floats([dispute.standing for _, dispute in nodes], len(Standing._fields)),
        "chance": np.array([dispute.chance * (not dispute.update) for _, dispute in nodes], np.float32),
        "source_of_detail": np.array([source for source, _ in nodes], np.int64),
        "conflict_edges": _pairs(sorted(conflicts)),
        "agreeing_source": _pairs(agreements)[:, 0],
        "agreed_detail": _pairs(agreements)[:, 1],
    }


def _floats(rows: Sequence, width: int) -> np.ndarray:
    return np.array(rows, np.float32).reshape(-1, width)


def _pairs(rows: Sequence) -> np.ndarray:
    return np.array(rows, np.int64).reshape(-1, 2)


def _renumbered(indexes: Sequence[np.ndarray], sizes: Sequence[int]) -> np.ndarray:
    offsets = np.cumsum([0, *sizes[:-1]])
    return np.concatenate([own + offset for own, offset in zip(indexes, offsets, strict=True)])
