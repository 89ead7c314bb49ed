"""Labelled rows as the chooser learns from them: sentences, and the places of the evidence among them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..dataset_scripts.features import CorpusRow
from ..text_document import Document
from ..text_languages import script_of
from ..text_sentences import tidy

_STORIES = (1, 1, 2, 3, 5)  # how many other stories pad a document


@dataclass(frozen=True)
class Case:
    """An event and a document.

    Attributes:
        name: The same for all wordings of one event.
        evidence: Its sentences, the deciding one first. Empty where the event is absent, or none is marked.
    """

    name: str
    event: str
    sentences: tuple[str, ...]
    evidence: tuple[int, ...]
    label: str
    cluster: str

    @property
    def is_present(self) -> bool:
        return bool(self.evidence) or self.label != "Uu"

    @property
    def is_decided_late(self) -> bool:
        return len(self.evidence) > 1 and self.evidence[0] > max(self.evidence[1:])


def to_cases(rows: Iterable[CorpusRow], documents: dict[str, Document]) -> list[Case]:
    """`documents` gathers the texts, so that each is split once."""
    cases = []
    for row in rows:
        if (text := row["document"]) not in documents:
            documents[text] = Document(text, len)
        document = documents[text]
        spans = row.get("evidence") or []
        evidence = dict.fromkeys(
            i for span in spans for i in document.overlapping(span["start"], span["end"])
        )
        name = row["id"].removesuffix(".own").removesuffix(".foreign")
        if len(document):
            cluster = row["cluster"] or text
            cases.append(
                Case(
                    name,
                    tidy(row["event"]),
                    tuple(document.sentences),
                    tuple(evidence),
                    row["label"],
                    cluster,
                )
            )
    return cases


def by_document(cases: Iterable[Case]) -> dict[tuple[str, ...], list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.sentences].append(case)
    return groups


def padded(cases: Sequence[Case], stories: Sequence[Case], rng: random.Random) -> list[Case]:
    """The same cases in longer documents, among other `stories` and their verdicts.

    Where a later sentence decides an event, other text may also come just before that sentence.
    """
    others = defaultdict(list)
    for sentences, group in by_document(stories).items():
        others[script_of(sentences[0])].append(group[0])
    result = []
    for sentences, group in by_document(cases).items():
        pool = others[script_of(sentences[0])] or stories
        late = [case.evidence[0] for case in group if case.is_decided_late]
        gap = max(late) if late and rng.random() < 0.7 else len(sentences)
        before: list[str] = []
        inside: list[str] = []
        after: list[str] = []
        for story in rng.choices(pool, k=rng.choice(_STORIES)):
            if story.cluster != group[0].cluster:
                rng.choice((before, inside, inside, after)).extend(story.sentences[-40:])
        longer = (*before, *sentences[:gap], *inside, *sentences[gap:], *after)
        for case in group:
            evidence = tuple(len(before) + place + len(inside) * (place >= gap) for place in case.evidence)
            result.append(replace(case, sentences=longer, evidence=evidence))
    return result


def unrelated(cases: Sequence[Case], rng: random.Random) -> list[Case]:
    """Each document with the event of another cluster in its script, which it is taken not to mention."""
    by_script: dict[str, list[Case]] = defaultdict(list)
    for sentences, group in by_document(cases).items():
        by_script[script_of(sentences[0])] += group
    return [
        replace(case, event=other.event, evidence=(), label="Uu")
        for own in by_script.values()
        for case, other in zip(own, rng.sample(own, len(own)), strict=True)
        if case.cluster != other.cluster
    ]
