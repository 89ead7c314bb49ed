"""The model's outputs for a cluster, as `crosscheck` records."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from .clustering_trucidator import Article
from .conflicts_trucidator import Dispute
from .labels import LABELS, SIDES
from .records import Conflict, OtherSpan, Record, TextSpan
from .reports_trucidator import MAX_DETAILS
from .witnesses_trucidator import Cluster, clearest_first

MAX_AGAINST = 10
"""The most documents that a record or a conflict lists as disagreeing, which keeps the output linear."""

_ALONE = "no other independent document speaks of this event, so this is only what one document states"
_SILENT = "no document speaks of this event"
_CUT = f"only the first {MAX_DETAILS:,} details of this document were compared"


def decode(
    cluster: Cluster, scores: np.ndarray, hallucination: np.ndarray, claims: np.ndarray
) -> list[Record]:
    """`scores` and `hallucination` have a row for each article, and `claims` one for each of their claims."""
    voices: dict[tuple[int, int], Article] = {}  # for each witness that takes a side, its clearest article
    for article, witness in sorted(
        zip(cluster.articles, cluster.witnesses if cluster.config.tallies else cluster.sources, strict=True),
        key=lambda pair: clearest_first(pair[0]),
    ):
        if article.side:
            voices.setdefault((witness, article.side), article)
    sides = {
        side: [each for each in voices.values() if each.side == side][:MAX_AGAINST] for side in (1, 0, -1)
    }
    has_trusted, doubts = any(each.report.trusted for each in cluster.articles), iter(claims.tolist())

    records = []
    for number, article in enumerate(cluster.articles):
        own, chance, report = scores[number], float(hallucination[number]), article.report
        if len(voices) < 2 and not cluster.config.tallies:
            own = (article if article.side else next(iter(voices.values()), article)).scores
            if not article.claims:
                chance = float(own[[SIDES[label] * article.side < 0 for label in LABELS]].sum())
        own, opponents = article.turn(own), sides[-article.side]
        conflicts = [_detail_conflict(cluster, article, dispute) for dispute in cluster.disputes[number]]
        conflicts += _claim_conflicts(article, list(islice(doubts, len(article.claims))), conflicts)
        if article.has_event or not has_trusted:
            conflicts += _stance_conflict(cluster, article, opponents, conflicts)
        record: Record = {
            "id": report.id,
            "event": article.stated["event"],
            "cluster": article.cluster,
            "stated": {"id": report.id, **article.stated},
            "label": LABELS[int(own.argmax())],
            "scores": dict(zip(LABELS, own.tolist(), strict=True)),
            "hallucination": chance,
            "disputed": cluster.disputed,
            "conflicts": sorted(conflicts, key=lambda conflict: (conflict["start"], conflict["end"])),
            "against": [{"id": each.report.id, "evidence": each.stated["evidence"]} for each in opponents],
        }
        if len(voices) < 2 and not (has_trusted and len(cluster) > 1):
            record["note"] = _ALONE if voices else _SILENT
        elif len(report.details) == MAX_DETAILS and not report.trusted:
            record["note"] = _CUT
        if record["event"] != cluster.event:
            record["main_event"], record["negated"] = cluster.event, article.negated
        records.append(record)
    _answer_claims(cluster, records)
    return records


def _conflict(span: TextSpan, kind: str, others: Sequence[OtherSpan]) -> Conflict:
    own = {"start": span["start"], "end": span["end"], "text": span["text"]}
    return {**own, "kind": kind, "others": list(others)}  # type: ignore[typeddict-item]


def _detail_conflict(cluster: Cluster, article: Article, dispute: Dispute) -> Conflict:
    placed = article.report.details[dispute.detail]
    rivals = [(cluster.articles[number].report, detail) for number, detail in dispute.rivals[:MAX_AGAINST]]
    kinds = {placed.detail.kind, *(report.details[detail].detail.kind for report, detail in rivals)}
    others = [report.quote(report.span(report.details[detail])) for report, detail in rivals]
    return _conflict(article.report.span(placed), "place" if "place" in kinds else placed.detail.kind, others)


def _claim_conflicts(article: Article, doubts: list[float], marked: list[Conflict]) -> list[Conflict]:
    """For each doubted claim, the fewest words that account for the doubt."""
    conflicts = []
    for claim, doubt in zip(article.claims, doubts, strict=True):
        if doubt <= 0.5:
            continue
        missing = [span for span in claim.missing if not _overlaps(span, marked)]
        conflicts += [_conflict(span, "unsupported", []) for span in missing if claim.label != "Uu"]
        if claim.support.clash or (missing and claim.label != "Uu"):
            continue
        if claim.label in ("CT+", "Uu") or not claim.evidence:
            conflicts.append(_conflict(claim.span, "unsupported", []))
        else:
            conflicts.append(_conflict(claim.span, "stance", claim.evidence))
    return conflicts


def _stance_conflict(
    cluster: Cluster, article: Article, opponents: list[Article], marked: list[Conflict]
) -> Iterator[Conflict]:
    if (
        not opponents
        and cluster.has_trusted_word
        and article.label[:2] == "CT"
        and not article.report.trusted
    ):
        trusted = [each for each in cluster.articles if each.report.trusted and each.side]
        opponents = trusted if all(each.label[:2] == "PS" for each in trusted) else []  # a hardened hedge
    others = [each.report.quote(span) for each in opponents for span in each.stated["evidence"][:1]]
    for span in article.stated["evidence"][:1]:
        if others and not _overlaps(span, [conflict for conflict in marked if conflict["kind"] == "stance"]):
            yield _conflict(span, "stance", others[:MAX_AGAINST])


def _answer_claims(cluster: Cluster, records: list[Record]) -> None:
    """Mark the trusted sentences that a claim contradicts, so that a conflict shows on both sides."""
    trusted = {
        record["id"]: record
        for each, record in zip(cluster.articles, records, strict=True)
        if each.report.trusted
    }
    for article, record in zip(cluster.articles, records, strict=True):
        stances = [each for each in record["conflicts"] if each["kind"] == "stance"]
        for conflict, other in [(each, other) for each in stances for other in each["others"]]:
            if article.report.trusted or other["id"] not in trusted:
                continue
            theirs, own = trusted[other["id"]]["conflicts"], article.report.quote(conflict)
            same = [each for each in theirs if each["kind"] == "stance" and each["start"] == other["start"]]
            if not same:
                theirs.append(_conflict(other, "stance", [own]))
                theirs.sort(key=lambda each: (each["start"], each["end"]))
            elif own not in same[0]["others"] and len(same[0]["others"]) < MAX_AGAINST:
                same[0]["others"].append(own)


def _overlaps(span: TextSpan, others: Sequence[Conflict]) -> bool:
    return any(other["start"] < span["end"] and span["start"] < other["end"] for other in others)
