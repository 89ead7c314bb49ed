"""People-labelled corpora of event words and attributions. Each labels a part of what the tagger learns."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..labels import LABELS, PARTS
from .builder import CorpusBuilder
from .corpus_files import Source, read_json_lines
from .detokenize import Text
from .features import TAGGED, CorpusRow

_SENTENCES_PER_ROW = 5
_NEGATION = re.compile(r"not|n['’]?t|never|no|cannot|neither|nor|nothing|nobody|none|without", re.IGNORECASE)
_FUTURE = re.compile(r"will|['’]ll|shall|going|gon|tomorrow|next", re.IGNORECASE)
_HEDGE = re.compile(
    r"if|unless|may|might|would|should|could|probably|maybe|perhaps|whether|\?", re.IGNORECASE
)
_PARTICLE = re.compile(r" (?:in|into|out|up|down|off|on|over|away|back|to|for|with|through)\b")


def event_word(start: int, end: int, exact: bool = True, **known: Any) -> dict[str, Any]:
    """An item of a row's `events`. A part is given as its two offsets, or as nothing where there is none."""
    parts = {name: known.pop(name, None) for name in PARTS}
    spans = {
        name: None if span is None else [{"start": span[0], "end": span[1]}] if span else []
        for name, span in parts.items()
    }
    return {"start": start, "end": end, "exact": exact, "labels": None, "chain": None} | spans | known


class UwBuilder(CorpusBuilder):
    """Tokenised sentences whose event words are scored from -3 to 3. A row is a few consecutive sentences."""

    FEATURES = TAGGED
    COMPLETE = True

    def read(self, source: Source) -> Iterator[CorpusRow]:
        sentences = read_json_lines(source.paths[0])
        while batch := list(islice(sentences, _SENTENCES_PER_ROW)):
            text, events = Text(), []
            for sentence in batch:
                words = sentence["text"].split()
                spans = [text.add(word) for word in words]
                text.add("\n\n")
                for target in sentence["targets"]:
                    first, after = target["span1"]
                    labels = self.labels(target["label"], words[:first], words[after:])
                    events.append(event_word(spans[first]["start"], spans[after - 1]["end"], labels=labels))
            row_id = f"{source.split}-{batch[0]['idx']}"
            row = {"id": row_id, "document": str(text).rstrip(), "cluster": row_id}
            yield row | {"complete": self.COMPLETE, "events": events}

    def labels(self, score: float, before: Sequence[str], after: Sequence[str]) -> list[str] | None:
        """A score between the clear ranges has no label."""
        return (
            ["CT+"] if score >= 2.5 else ["CT-"] if score <= -2 else ["PS+"] if 0.5 <= score <= 1.5 else None
        )


class UdsBuilder(UwBuilder):
    """Its question is "did it happen?", so plans and futures score as denials do. Nouns are not marked."""

    COMPLETE = False

    def labels(self, score: float, before: Sequence[str], after: Sequence[str]) -> list[str] | None:
        """The score narrows the label down, and the words around narrow it further."""

        def has(pattern: re.Pattern[str], words: Sequence[str]) -> bool:
            return any(map(pattern.fullmatch, words))

        if score >= 2:
            return None if has(_NEGATION, before[-3:]) else ["CT+"]
        if score > -1.5 or has(_FUTURE, before):
            return None
        if has(_NEGATION, before[-3:]) and not has(_HEDGE, [*before, *after]):
            return ["CT-"]
        return list(LABELS[1:]) if has(_NEGATION, before) else ["PS+", "Uu"]


class EcbBuilder(CorpusBuilder):
    """Only some sentences are marked, and a row holds those of one article. Every fourth topic validates."""

    FEATURES = TAGGED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for article in read_json_lines(source.paths[0]):
            topic = int(article["cluster"].partition("ecb")[0])
            if (topic % 4 == 0) != (source.split == "validation"):
                continue
            actions = [mention for mention in article["mentions"] if "ACTION" in mention["type"]]
            document, events = "", []
            for line in re.finditer(".+", article["document"]):
                if marked := [
                    mention for mention in actions if line.start() <= mention["start"] < line.end()
                ]:
                    shift = len(document) - line.start()
                    events += [_action(mention, article, shift) for mention in marked]
                    document += line[0] + "\n\n"
            if events:
                row = {"id": article["id"], "document": document.rstrip(), "cluster": str(topic)}
                yield row | {"complete": True, "events": events}


def _action(mention: dict, article: dict, shift: int) -> dict[str, Any]:
    """A phrasal verb is marked at its first word. Which word heads any other phrase is not known."""
    start, end = mention["start"], mention["end"]
    words = article["document"][start:end]
    if " " in words and _PARTICLE.match(words, words.index(" ")):
        words = words.partition(" ")[0]
    return event_word(
        start + shift,
        start + shift + len(words),
        exact=" " not in words,
        labels=["CT-", "PS-"] if mention["type"].startswith("NEG") else None,
        chain=mention["chain"] or f"{article['id']}/{start}",
    )


class PolnearBuilder(CorpusBuilder):
    """An event word's speaker is the source of the innermost attribution whose content holds it."""

    FEATURES = TAGGED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for article in read_json_lines(source.paths[0]):
            events = [event_word(0, len(article["text"]), exact=False, said_by=())]
            events += [
                event_word(start, end, exact=False, said_by=next(iter(attribution["source"]), ()))
                for attribution in article["attributions"]
                for start, end in attribution["content"]
            ]
            events.sort(key=lambda event: event["start"] - event["end"])
            row = {"id": article["id"], "document": article["text"], "cluster": article["id"]}
            yield row | {"complete": False, "events": events}
