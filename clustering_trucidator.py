"""Which articles are held against each other, and which of them word the event the other way round."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .claims_trucidator import Claim
from .graphs_trucidator import DocumentGraph
from .labels import LABELS, OPPOSITE, SIDES
from .prediction_hsan import Predictor
from .records import Record
from .reports_trucidator import Report, cell, is_trusted
from .speakers_trucidator import Speaker
from .stories_trucidator import Sketch, group_by_story
from .text_chooser import Chooser
from .text_details import without_details
from .text_sentences import tidy

REVERSED = [LABELS.index(OPPOSITE[label]) for label in LABELS]
"""Indexes label scores to give those of the event's negation."""

_CANDIDATES = 3  # how many of a cluster's events a wording is read against: the closest
_MIN_LIKENESS = {"CT+": 0.3, "CT-": 0.5}  # a reader too readily takes another event for a denial
_MIN_SCORE = 0.6


@dataclass
class Article:
    """A row, once it is read.

    Attributes:
        row: Its place in the input.
        cluster: The name of its cluster.
        stated: The reader's record for this document alone.
        has_event: Whether the row came with its event.
        negated: Whether its event is the negation of its cluster's.
        claims: Its sentences, as held against the cluster's trusted documents.
    """

    row: int
    cluster: str | int
    report: Report
    stated: Record
    graph: DocumentGraph
    speaker: Speaker
    has_event: bool = True
    negated: bool = False
    claims: list[Claim] = field(default_factory=list)

    @property
    def scores(self) -> np.ndarray:
        """What it states of the cluster's event."""
        return self.turn(np.array([self.stated["scores"][label] for label in LABELS]))

    @property
    def label(self) -> str:
        return OPPOSITE[self.stated["label"]] if self.negated else self.stated["label"]

    @property
    def side(self) -> int:
        return SIDES[self.label]

    def turn(self, scores: np.ndarray) -> np.ndarray:
        """From scores for its own event to scores for the cluster's, or back."""
        return scores[REVERSED] if self.negated else scores


def event_key(event: str) -> str:
    """An event without the differences of case, spacing and final stop."""
    return unicodedata.normalize("NFKC", tidy(event)).casefold().rstrip(".。! ")


def name_clusters(rows: Iterable[Mapping], chooser: Chooser, all_sourced: bool = False) -> list[str | int]:
    """Each row's cluster: the one that it names, else its event, else its story. `rows` is read twice.

    With `all_sourced`, every story that has no trusted document joins the closest one that has.
    """
    given = [(cell(row, "cluster"), cell(row, "event"), is_trusted(row)) for row in rows]
    # A trusted document with no event can only be matched to the others by its story.
    by_event = not any(trusted and cluster is None and event is None for cluster, event, trusted in given)
    names: list[str | int] = []
    loose, sketches = [], []
    for number, (row, (cluster, event, _)) in enumerate(zip(rows, given, strict=True)):
        if cluster is not None:
            names.append(cluster if isinstance(cluster, int) else str(cluster))
        elif by_event and isinstance(event, str):
            names.append(event_key(event))
        else:
            names.append("")
            if isinstance(text := cell(row, "document"), str):
                loose.append(number)
                sketches.append(Sketch.of(text, chooser))

    sources = [place for place, number in enumerate(loose) if given[number][2]]
    stories = group_by_story(sketches, sources if all_sourced else ())
    checked = {story for story, number in zip(stories, loose, strict=True) if not given[number][2]}
    if sources and len(checked) == 1:  # one summary, of all the sources
        stories = [0] * len(stories)
    numbers: dict[int, int] = {}
    for number, story in zip(loose, stories, strict=True):
        names[number] = f"story {numbers.setdefault(story, len(numbers) + 1)}"
    return names


def align_events(articles: Sequence[Article], reader: Predictor) -> list[list[Article]]:
    """Split a cluster by event. In each part, the first article has the event in its main wording.

    The reader says how one wording bears on another, taking it as a document. Wordings that differ only in a
    number, a date or a place are one event, whose reports conflict.
    """
    by_key = defaultdict(list)
    for article in sorted(articles, key=lambda article: article.stated["event"]):
        by_key[event_key(article.stated["event"])].append(article)
    groups = list(by_key.values())
    if len(groups) == 1:
        return groups
    wordings = [group[0].stated["event"] for group in groups]
    index = reader.processor.chooser.index_sentences([tidy(wording) for wording in wordings])
    order = sorted(
        range(len(groups)), key=lambda n: (index.doubts[n] > 0.5, -len(groups[n]), len(wordings[n]))
    )

    events: dict[int, list[Article]] = {}
    by_outline: dict[str, tuple[int, bool]] = {}
    for number in order:
        outline, mains = event_key(without_details(tidy(wordings[number]))), list(events)
        if outline not in by_outline:
            likeness = index.vectors[mains] @ index.vectors[number]
            closest = [(mains[place], likeness[place]) for place in np.argsort(-likeness)[:_CANDIDATES]]
            by_outline[outline] = _same_event(reader, wordings, number, closest) or (number, False)
        main, negated = by_outline[outline]
        events.setdefault(main, []).extend(replace(article, negated=negated) for article in groups[number])
    return list(events.values())


def _same_event(
    reader: Predictor, wordings: list[str], number: int, closest: list[tuple[int, float]]
) -> tuple[int, bool] | None:
    """The first of the `closest` events that a wording restates or negates, and whether it negates it."""
    for main, likeness in closest:
        if likeness < min(_MIN_LIKENESS.values()):
            break
        pair = [wordings[main], wordings[number]]
        scores = [record["scores"] for record in reader.predict(pair, pair[::-1])]
        # One wording may say more than the other, but a negation is one both ways.
        if max(own["CT+"] for own in scores) > _MIN_SCORE:
            return main, False
        if min(own["CT-"] for own in scores) > _MIN_SCORE and likeness >= _MIN_LIKENESS["CT-"]:
            return main, True
    return None
