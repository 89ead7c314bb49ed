"""Clusters in which one report is forged, as in Factualusion, and summaries beside their sources."""

import random
from collections.abc import Iterator, Sequence

from ..claims_trucidator import check_claims
from ..dataset_scripts.factualusion.substitution import substitute, substitute_one
from ..dataset_scripts.features import CorpusRow
from ..text_sentences import split_sentences
from .clusters import LabelledCluster, StandIn, by_cluster

_MAX_REPORTS = 7
_EVENT_CHARS = 80


def forged_clusters(
    stories: Sequence[CorpusRow], count: int, stand_in: StandIn, rng: random.Random
) -> Iterator[LabelledCluster]:
    """In turn: a report with one entity changed, a changed copy beside its original, and no forgery."""
    groups = by_cluster(stories)
    if any(len(group) > 2 for group in groups):
        groups = [group for group in groups if len(group) > 2]
    for number in range(count if groups else 0):
        group = rng.choice(groups)
        group = group if len(group) > 1 else [group[0], *_excerpts(group[0], rng)]
        first, *others = map(_unchecked, rng.sample(group, min(len(group), rng.randint(3, _MAX_REPORTS))))
        rows = [first]
        if number % 3 == 0:
            if altered := substitute_one(first["document"], [row["document"] for row in others], rng):
                rows = [first | {"document": altered, "method": "substitution", "hallucinated": True}]
        elif number % 3 == 1:
            copies = substitute([first], rng.randrange(2**31))
            rows += [
                copy | {"event": first["event"], "method": "substitution", "hallucinated": True}
                for copy in copies
            ]
        yield stand_in.cluster(rows + others, rng)


def rewritten_clusters(
    rewrites: Sequence[CorpusRow], stories: Sequence[CorpusRow], stand_in: StandIn, rng: random.Random
) -> Iterator[LabelledCluster]:
    """Each rewrite among real reports. One of those is cut short, so that being short gives nothing away."""
    groups = {group[0]["cluster"]: group for group in by_cluster(stories)}
    for rewrite in rewrites:
        if group := groups.get(rewrite["cluster"]):
            first, *others = map(_unchecked, rng.sample(group, min(len(group), rng.randint(5, 12))))
            forged = first | rewrite | {"method": "rewrite", "hallucinated": True}
            yield stand_in.cluster([forged, first | {"document": opening(first["document"])}, *others], rng)


def summary_cluster(row: CorpusRow, stand_in: StandIn) -> LabelledCluster:
    """A sentence of a summary, which the reader holds against its document."""
    shared = {"event": row["summary"][:_EVENT_CHARS], "label": "CT+", "truth": "unknown"}
    summary = {"document": row["summary"], "faithful": row["faithful"], "hallucinated": not row["faithful"]}
    source = {"document": row["document"], "trusted": True}
    rows, rng = [shared | summary, shared | source], random.Random(row["summary"])
    item = stand_in.cluster(rows, rng)
    claimed, trusted = item.cluster.articles
    claimed.has_event = False
    claimed.claims = check_claims(stand_in.processor.reader, claimed.report, [trusted.report])
    return item


def opening(document: str, sentences: int = 3) -> str:
    return document[: max((end for _, end in split_sentences(document)[:sentences]), default=None)]


def _unchecked(row: CorpusRow) -> CorpusRow:
    """A real report, from which no verdict is learnt."""
    event = row.get("event") or opening(row["document"], 1)[:_EVENT_CHARS]
    return {"label": "CT+", **row, "event": event, "truth": "unknown"}


def _excerpts(row: CorpusRow, rng: random.Random) -> Iterator[CorpusRow]:
    """For a story with a single report: others that each quote some of it."""
    sentences = [row["document"][start:end] for start, end in split_sentences(row["document"])]
    for _ in range(3):
        yield row | {"document": "\n\n".join(rng.sample(sentences, (len(sentences) + 1) // 2))}
