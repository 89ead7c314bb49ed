"""The project's own model-labelled event words, for the tagger."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import HSANError
from ..labels import PARTS, ROLES
from ..runtime.names import DATA
from ..text_languages import HAN
from .builder import CorpusBuilder
from .corpus_files import Source, read_json_lines
from .event_words import event_word
from .features import TAGGED, CorpusRow
from .frames import Frames, FramesBuilder, assemble
from .model_labelled import TEXT_READERS, RealBuilder

FRAME_ROWS = {"en": 3000, "zh": 2500}
_FRAME_KINDS = {"clause": 0.48, "statement": 0.28, "sequel": 0.14, "other_story": 0.1}

_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_NEGATIVE = re.compile(r"\b(?:not|no|never|den\w+|refus\w+|fail\w*)\b|n't|[不没未无否拒]", re.IGNORECASE)
_HELPERS = (
    "has|have|had|is|are|was|were|be|been|did|does|do|will|not|never|yet|already|just|finally|also|since|to"
)
_BEFORE_VERB = re.compile(rf"(?:\b(?:{_HELPERS}) )*$|[已经早就将曾刚会并尚还没有未不]*$")
_MODAL_PERFECT = re.compile(r"(?:to|not) have ")


class TaggedBuilder(CorpusBuilder):
    """Passages of public text with every event word labelled. The package holds ids and offsets only."""

    FEATURES = TAGGED

    def locate(self, data_dir: Path | None) -> list[Source]:
        self._texts = [text.paths[0] for text in super().locate(data_dir)]
        paths = (DATA / "tagged.jsonl", *self._texts)
        return [Source(split, "tagged.jsonl", paths) for split in ("train", "validation")]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        readers = {**TEXT_READERS, "ntrex": _ntrex_articles}
        texts = {path.parent.name: readers[path.parent.name](path) for path in self._texts}
        for entry in read_json_lines(source.paths[0]):
            if not (self.settings | {"split": source.split}).items() <= entry.items():
                continue
            corpus, name = entry["corpus"], entry["document_id"]
            if (text := texts.get(corpus, {}).get(name)) is None:
                self.report(f"passages left out, as {corpus} in the data folder lacks them", entry["id"])
                continue
            if len(text) != entry["length"]:
                raise HSANError(f"{corpus} text {name} differs from the one labelled")
            row = {"id": entry["id"], "document": text[entry["start"] : entry["end"]], "complete": True}
            yield row | {"cluster": f"{corpus}-{name}", "events": list(_labelled_events(entry))}


def _labelled_events(entry: dict) -> Iterator[dict[str, Any]]:
    events = entry["events"]
    for number, event in enumerate(events):
        while "same_as" in events[number]:
            number = events[number]["same_as"]
        spans = {
            name: [offset - entry["start"] for offset in event[name]]
            for name in ("word", *PARTS)
            if name in event
        }
        start, end = spans.pop("word")
        yield event_word(start, end, True, labels=[event["label"]], chain=f"{entry['id']}/{number}", **spans)


def _ntrex_articles(path: Path) -> dict[str, str]:
    """Each article in each language, as "article/language", with a sentence on each line."""
    lines = defaultdict(list)
    for sentence in read_json_lines(path):
        article = sentence.pop("document")
        for language, text in sentence.items():
            lines[f"{article}/{language}"].append(text)
    return {name: "\n".join(texts) for name, texts in lines.items()}


class RealTaggedBuilder(RealBuilder):
    """A row is an event's evidence. Its event word is among the words that it shares with the event."""

    FEATURES = TAGGED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for row in super().read(source):
            # A denial with no cue rests on a contradicted detail. A negative event would flip the label.
            if (
                row["cue"] is None
                or not (row["cue"] or row["label"] == "CT+")
                or _NEGATIVE.search(row["event"])
            ):
                continue
            document = ""
            roles: dict[str, list[int]] = {role: [] for role in ROLES}
            for sentence in sorted(row["evidence"], key=lambda span: span["start"]):
                shift = len(document) - sentence["start"]
                for role in ROLES:
                    for span in row[role] or ():
                        if sentence["start"] <= span["start"] < span["end"] <= sentence["end"]:
                            roles[role] = [span["start"] + shift, span["end"] + shift]
                document += row["document"][sentence["start"] : sentence["end"]] + "\n\n"
            known = {
                "labels": [row["label"]],
                "cue": roles["cue"] if roles["cue"] or not row["cue"] else None,
            }
            stems = {word.lower()[:5] for word in _WORD.findall(row["event"])}
            events = [
                event_word(word.start(), word.end(), exact=False, **known)
                for word in _WORD.finditer(document)
                if word[0].lower()[:5] in stems and word[0].lower() not in _HELPERS.split("|")
            ]
            if events:
                kept = {"id": row["id"], "document": document.rstrip(), "cluster": row["cluster"]}
                yield kept | {"complete": False, "events": events}


class FramesTaggedBuilder(FramesBuilder):
    """Only the event that a template is about is marked."""

    FEATURES = TAGGED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for language, count in FRAME_ROWS.items():
            if self.settings.get("language", language) != language:
                continue
            rng = random.Random(f"tagged/{language}/{source.split}")
            frames = Frames(language, source.split, rng)
            for number in range(count // (1 if source.split == "train" else 10)):
                event = rng.choice(frames.events)
                [kind] = rng.choices(list(_FRAME_KINDS), list(_FRAME_KINDS.values()))
                label, sentences, evidence = frames.document(kind, event)
                row = assemble(sentences, evidence, frames.separator)
                if not (found := _find_clause(row["document"], row["evidence"][-1], event["slots"])):
                    continue
                word, parts = found
                cue, said_by = (row[role] and list(row[role][0].values()) for role in ROLES)
                # Other templates may name a speaker without marking it, or mark the one of a later verdict.
                speaker = said_by if kind == "clause" else None if kind == "sequel" else said_by or None
                known = {"labels": [label], "cue": cue, "said_by": speaker, **parts}
                kept = {"id": f"{language}.{number}", "document": row["document"], "cluster": event["id"]}
                yield kept | {"complete": False, "events": [event_word(word[0], word[1], True, **known)]}


def _find_clause(document: str, sentence: dict, slots: dict[str, str]) -> tuple[tuple[int, int], dict] | None:
    """The event word, subject and predicate of a filled template. None where it has the event as a noun."""

    def find(texts: list[str], start: int) -> re.Match[str] | None:
        choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
        return re.compile(rf"(?<![a-z])(?:{choices})(?![a-z])", re.IGNORECASE).search(
            document, start, sentence["end"]
        )

    forms = [slots[name] for name in ("past", "present", "base", "participle", "bare") if name in slots]
    if not (subject := find([slots["subject"]], sentence["start"])) or not (
        verb := find(forms, subject.end())
    ):
        return None
    if "participle" in slots:
        head = re.match(r"(?:(?:is|are|was|were|be|been) )?(\S+)", verb[0])
        assert head is not None
        word = (verb.start() + head.start(1), verb.start() + head.end(1))
    else:  # the two characters before 了, in the past form
        end = slots["past"].index("了")
        word = (verb.start() + max(0, end - 2), verb.start() + end)
    helpers = _BEFORE_VERB.search(document, subject.end(), verb.start())
    start = helpers.start() if helpers else verb.start()
    if perfect := _MODAL_PERFECT.match(document, start) or re.compile("have ").match(document, start):
        start = perfect.end() if document[subject.end() : start].strip() else start
    return word, {"subject": subject.span(), "predicate": (start, verb.end())}
