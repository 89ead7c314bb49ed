"""Short documents from templates, in which tense, speaker, position and language are crossed with the label.

No frame then predicts a label, so a model has to read the words that decide (Ribeiro et al. 2020).
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import yaml

from ..labels import OPPOSITE
from ..runtime.names import DATA
from .builder import CorpusBuilder
from .corpus_files import Source
from .features import ATTRIBUTED, CorpusRow

ROWS = {"en": 4500, "zh": 3500, "es": 700, "fr": 600, "de": 600}
"""In the train split. The validation split has a tenth as many, from other events and other templates."""

KINDS = {"clause": 0.46, "statement": 0.27, "sequel": 0.14, "other_story": 0.08, "absent": 0.05}

_MARK = re.compile(r"[\[\]<>]")  # a filled template has [cue] and <speaker>
_SENTENCE_START = re.compile(r'(?:^|(?<=[.?!] )|(?<=: )(?=["„“«]))[\[<¿"„“« ]*\w')
_SPEAKS = re.compile(r"\{speaker\}[^.。,，]{0,12}\[|\] \{speaker\}")  # the speaker's own verb is the cue


class Sentence(NamedTuple):
    """`text` has its marks. Without `speaker_known`, whose word it is cannot be told from the template."""

    text: str
    speaker_known: bool = True


class Frames:
    """One language's templates, for one split."""

    def __init__(self, language: str, split: str, rng: random.Random) -> None:
        stored = yaml.load((DATA / "frames" / f"{language}.yaml").read_bytes(), yaml.CSafeLoader)
        self.rng, self.separator = rng, "" if language == "zh" else " "
        self.speakers, self.fillers, self.reports = (
            stored[key] for key in ("speakers", "fillers", "reports")
        )
        self.events, self.clauses, self.attributions, self.statements, self.sequels = (
            [item for item in stored[key] if item.get("split", "train") == split]
            for key in ("events", "clauses", "attributions", "statements", "sequels")
        )

    def document(self, kind: str, event: dict) -> tuple[str, list[Sentence], list[int]]:
        """The label, the sentences, and the places of the evidence among them, the deciding one first."""
        rng, other = self.rng, self.other_than(event)
        if kind == "absent":
            sentence = self.clause(other)[1] if rng.random() < 0.7 else self.fill("{subject}", event)
            return "Uu", [sentence], []
        if kind == "sequel":
            report, sequel = rng.choice(self.reports), rng.choice(self.sequels)
            sentences = [self.fill(report["text"], event, speaker_known=False), *self.padding(2)]
            sentences.append(self.fill(sequel["text"], event))
            if sequel["label"] == "same":
                return report["label"], sentences, [0]
            return sequel["label"], sentences, [len(sentences) - 1, 0]
        label, sentence = self.statement(event) if kind == "statement" else self.clause(event)
        if kind == "other_story":
            story = self.settled_rumour(other)
            before, after = (story, []) if rng.random() < 0.3 else ([], story)
        else:
            before, after = (self.padding(1) if rng.random() < 0.25 else [] for _ in range(2))
        return label, [*before, sentence, *after], [len(before)]

    def clause(self, event: dict) -> tuple[str, Sentence]:
        clause = self.rng.choice([item for item in self.clauses if event["agent"] or "needs" not in item])
        bare = "{clause}." if self.separator else "{clause}。"
        frame = self.rng.choice(self.attributions)["text"] if self.rng.random() < 0.65 else bare
        return clause["label"], self.fill(frame.replace("{clause}", clause["text"]), event)

    def statement(self, event: dict) -> tuple[str, Sentence]:
        statement = self.rng.choice(self.statements)
        text = statement["text"]
        known = "{speaker}" not in text or (statement["label"] != "CT+" and bool(_SPEAKS.search(text)))
        return statement["label"], self.fill(text, event, known)

    def settled_rumour(self, event: dict) -> list[Sentence]:
        """A rumour, and the verdict on it."""
        rumour = self.rng.choice([report for report in self.reports if report["label"] == "PS+"])
        return [self.fill(item["text"], event) for item in (rumour, self.rng.choice(self.sequels))]

    def fill(self, template: str, event: dict, speaker_known: bool = True) -> Sentence:
        other = SimpleNamespace(**self.other_than(event)["slots"])
        text = template.format(**event["slots"], other=other, speaker=f"<{self.rng.choice(self.speakers)}>")
        return Sentence(_SENTENCE_START.sub(lambda start: start[0].upper(), text), speaker_known)

    def other_than(self, event: dict) -> dict:
        return self.rng.choice([other for other in self.events if other is not event])

    def padding(self, most: int) -> list[Sentence]:
        return [Sentence(text) for text in self.rng.sample(self.fillers, self.rng.randint(0, most))]


class FramesBuilder(CorpusBuilder):
    """An event is worded as in the text, in other words, as a question, negated, or in another language."""

    FEATURES = ATTRIBUTED

    def locate(self, data_dir: Path | None) -> list[Source]:
        return [Source(split, "frames", (DATA / "frames",)) for split in ("train", "validation")]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        rng = random.Random(source.split)
        languages = {language: Frames(language, source.split, rng) for language in ROWS}
        for language, frames in languages.items():
            for number in range(ROWS[language] // (1 if source.split == "train" else 10)):
                event, [kind] = rng.choice(frames.events), rng.choices(list(KINDS), list(KINDS.values()))
                label, sentences, evidence = frames.document(kind, event)
                spoken, wording = language, rng.choices(event["wordings"], (4, 2, 2, 1))[0]
                if (draw := rng.random()) < 0.07 and label != "PS+":  # "may" does not say "may not"
                    wording, label = event["negated"], OPPOSITE[label]
                elif draw > 0.88:
                    spoken, twin = rng.choice(_translations(event, languages))
                    wording = rng.choice(twin["wordings"])
                chosen = {"kind": kind, "language": language if spoken == language else "mixed"}
                if self.settings.items() <= chosen.items():
                    row = {
                        "id": f"{language}.{number}",
                        "event": wording,
                        "label": label,
                        "cluster": event["id"],
                    }
                    yield row | assemble(sentences, evidence, frames.separator)


def assemble(sentences: list[Sentence], evidence: list[int], separator: str) -> dict[str, Any]:
    """The document without its marks, and the spans of its evidence, cue and speaker."""
    document, spans = "", []
    for sentence in sentences:
        document += separator if document else ""
        spans.append({"start": len(document), "end": len(document) + len(_MARK.sub("", sentence.text))})
        document += _MARK.sub("", sentence.text)
    row: dict[str, Any] = {"document": document, "evidence": [spans[place] for place in evidence]}
    if not evidence:
        return row | {"cue": [], "said_by": []}
    deciding, shift = sentences[evidence[0]], spans[evidence[0]]["start"]
    said_by = _marked(deciding.text, "<>", shift) if deciding.speaker_known else None
    return row | {"cue": _marked(deciding.text, "[]", shift), "said_by": said_by}


def _marked(text: str, marks: str, shift: int) -> list[dict[str, int]]:
    if marks[0] not in text:
        return []
    start, end = (shift + len(_MARK.sub("", text[: text.index(mark)])) for mark in marks)
    return [{"start": start, "end": end}]


def _translations(event: dict, languages: dict[str, Frames]) -> list[tuple[str, dict]]:
    """The event in each language that has it, its own included."""
    return [
        (language, twin)
        for language, frames in languages.items()
        for twin in frames.events
        if twin["id"] == event["id"]
    ]
