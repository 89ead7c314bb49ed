"""The rumours corpus: Emergent's claims joined to FNC-1's article bodies, through their headlines."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from datasets import Features

from ..disk import digest
from .builder import CorpusBuilder
from .corpus_files import Source
from .features import LABELLED, TEXT, CorpusRow

# The label, given (the body's stance on the headline, the headline's stance on the claim).
_FIRM_VOTES = {
    ("agree", "for"): "CT+",
    ("disagree", "against"): "CT+",
    ("agree", "against"): "CT-",
    ("disagree", "for"): "CT-",
}

BODIES_ALSO_IN_TEST = frozenset({"1095", "1854"})
"""Articles of FNC-1's train split that its test split repeats. Nothing that ships is fitted on them."""


class RumoursBuilder(CorpusBuilder):
    """A row is an article and a claim, labelled by the votes of the headlines that link them."""

    FEATURES = Features({**LABELLED, "truth": TEXT})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        stances, bodies_path, emergent = source.paths
        headlines = list(read_csv(emergent))
        claims = {row["claimId"]: row for row in headlines}
        bodies = read_bodies(bodies_path)
        for (body_id, claim_id), votes in _count_votes(stances, headlines).items():
            if source.split != "test" and is_validation_claim(claim_id) != (source.split == "validation"):
                continue
            labels = votes - {"PS+"} or votes
            if len(labels) == 1:
                yield {
                    "id": f"{body_id}-{claim_id}",
                    "event": claims[claim_id]["claimHeadline"],
                    "document": bodies[body_id],
                    "label": labels.pop(),
                    "cluster": claim_id,
                    "truth": claims[claim_id]["claimTruth"].lower(),
                }


def is_validation_claim(claim_id: str) -> bool:
    """Whether a claim of FNC-1's train split is held out. Trained models depend on this rule."""
    return int(digest([claim_id]), 16) % 5 == 0


def _count_votes(stances: Path, headlines: list[dict[str, str]]) -> dict[tuple[str, str], set[str]]:
    """Return the labels that each (body, claim) got a vote for."""
    by_headline = defaultdict(set)  # A headline votes only if it has one claim, and one stance on it.
    for row in headlines:
        by_headline[_reduce(row["articleHeadline"])].add((row["claimId"], row["articleHeadlineStance"]))
    votes = defaultdict(set)
    for row in read_csv(stances):
        if row["Stance"] == "unrelated" or len(claims := by_headline[_reduce(row["Headline"])]) != 1:
            continue
        [(claim_id, stance)] = claims
        if vote := "PS+" if row["Stance"] == "discuss" else _FIRM_VOTES.get((row["Stance"], stance)):
            votes[row["Body ID"], claim_id].add(vote)
    return votes


def _reduce(headline: str) -> str:
    return re.sub("[^a-z0-9]", "", headline.lower())


def read_bodies(path: Path) -> dict[str, str]:
    """Return the unchanged text of FNC-1's articles, by `Body ID`."""
    return {row["Body ID"]: row["articleBody"] for row in read_csv(path)}


def read_csv(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        yield from csv.DictReader(stream)
