"""The project's own model-labelled examples, kept in `data/`."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from ..errors import HSANError
from ..labels import ROLES
from ..runtime.names import DATA
from .builder import CorpusBuilder
from .claims import as_lines
from .cmrc2018 import read_contexts
from .corpus_files import Source, read_json_lines
from .features import ATTRIBUTED, EXTRACTIVE, FACTUALITY, CorpusRow
from .rumours import read_bodies

_SPLITS = ("train", "validation")
_NTREX_LANGUAGES = {"eng": "en", "zho-CN": "zh", "zho-TW": "zh", "spa": "es", "fra": "fr", "deu": "de"}


class WrittenBuilder(CorpusBuilder):
    """Documents that a model wrote and labelled. The variants of one document form a cluster."""

    FEATURES = FACTUALITY

    def locate(self, data_dir: Path | None) -> list[Source]:
        return [Source(split, "written.jsonl", (DATA / "written.jsonl",)) for split in _SPLITS]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for entry in _entries(source.paths[0], source.split, self.settings):
            yield from _rows(entry, entry["document"], entry["group"], self.settings)


class QuestionsBuilder(WrittenBuilder):
    """The written examples as extractive questions: the event asks, and its evidence answers."""

    FEATURES = EXTRACTIVE

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for row in super().read(source):
            start, end = row["evidence"][0].values() if row["evidence"] else (-1, -1)
            question = {"id": row["id"], "question": row["event"], "context": row["document"]}
            yield question | {"answer_start": start, "answer_text": row["document"][start:end]}


class RealBuilder(CorpusBuilder):
    """Events that a model labelled on public text. The package holds ids and offsets, and this adds the text.

    An entry's `end` is how far the text was read. An event's `insert` is a sentence that the model added.
    """

    FEATURES = ATTRIBUTED

    def locate(self, data_dir: Path | None) -> list[Source]:
        self._texts = super().locate(data_dir)
        texts = [text.paths[0] for text in self._texts]
        return [Source(split, "real.jsonl", (DATA / "real.jsonl", *texts)) for split in _SPLITS]

    def read(self, source: Source) -> Iterator[CorpusRow]:
        texts: dict[str, dict[str, str]] = defaultdict(dict)
        corpus_of = {Path(part.files[0]).name: Path(part.files[0]).parent.name for part in self.corpus.parts}
        for text in self._texts:
            folder = text.paths[0].parent.name
            corpus = folder if folder in TEXT_READERS else corpus_of[text.name]
            texts[corpus] |= TEXT_READERS[corpus](text.paths[0])
        for entry in _entries(source.paths[0], source.split, self.settings):
            corpus, name = entry["corpus"], entry["document_id"]
            if name not in texts[corpus]:
                self.report(f"documents left out, as {corpus} in the data folder lacks them", entry["id"])
                continue
            if len(texts[corpus][name]) != entry["length"]:
                raise HSANError(f"{corpus} text {name} differs from the one labelled")
            yield from _rows(
                entry, texts[corpus][name][: entry.get("end")], f"{corpus}-{name}", self.settings, roles=True
            )


class ParallelBuilder(CorpusBuilder):
    """Events that a model labelled on NTREX's English articles. Its translations carry the labels over."""

    FEATURES = ATTRIBUTED

    def read(self, source: Source) -> Iterator[CorpusRow]:
        articles = defaultdict(list)
        for sentence in read_json_lines(source.paths[0]):
            articles[sentence["document"]].append(sentence)
        for entry in _entries(source.paths[1], source.split, {}):
            sentences = articles[entry["document_id"]][: entry["sentences"]]
            for column, language in _NTREX_LANGUAGES.items():
                if self.settings.get("language", language) == language:
                    document, spans = as_lines([sentence[column] for sentence in sentences])
                    for number, item in enumerate(entry["events"]):
                        row = {
                            "id": f"{entry['id']}.{number}.{column}",
                            "document": document,
                            "label": item["label"],
                            "cluster": entry["document_id"],
                            "evidence": [spans[index] for index in item["evidence"]],
                        }
                        row |= _roles(item if language == "en" else {})
                        yield from self._wordings(row, item, language)

    def locate(self, data_dir: Path | None) -> list[Source]:
        [text] = super().locate(data_dir)
        return [Source(split, text.name, (*text.paths, DATA / "parallel.jsonl")) for split in _SPLITS]

    def _wordings(self, row: CorpusRow, item: dict, language: str) -> Iterator[CorpusRow]:
        """The event in the document's language, and in one other."""
        wordings = {"en": item["event"], **item["wordings"]}
        if language == "en" and "own" in wordings:
            yield from _worded(row, {"own": wordings["own"]}, self.settings)
        wordings.pop("own", None)
        same = wordings.pop(language)
        foreign = wordings.get("en") or random.Random(row["id"]).choice(list(wordings.values()))
        yield from _worded(row, {"text": same, "foreign": foreign}, self.settings)


def _entries(path: Path, split: str, settings: dict[str, str]) -> Iterator[dict]:
    wanted = {key: settings[key] for key in ("language", "kind", "batch") if key in settings}
    return (entry for entry in read_json_lines(path) if (wanted | {"split": split}).items() <= entry.items())


def _rows(
    entry: dict, document: str, cluster: str, settings: dict[str, str], roles: bool = False
) -> Iterator[CorpusRow]:
    for number, item in enumerate(entry["events"]):
        kind = (
            "late" if "insert" in item else next((key for key in ("main", "bare") if item.get(key)), "side")
        )
        if settings.get("events", kind) != kind:
            continue
        insert = item.get("insert", {"at": 0, "text": ""})
        row = {
            "id": f"{entry['id']}.{number}",
            "document": document[: insert["at"]] + insert["text"] + document[insert["at"] :],
            "label": item["label"],
            "cluster": cluster,
            "evidence": [{"start": start, "end": end} for start, end in item["evidence"]],
        }
        others = {
            "own" if key == "own" else "foreign": text for key, text in item.get("wordings", {}).items()
        }
        yield from _worded(row | (_roles(item) if roles else {}), {"text": item["event"], **others}, settings)


def _worded(row: CorpusRow, wordings: dict[str, str], settings: dict[str, str]) -> Iterator[CorpusRow]:
    """A row for each wording that was asked for: near the `text`'s words, in a user's `own`, or `foreign`."""
    for kind, event in wordings.items():
        if settings.get("wording", kind) == kind:
            yield row | {"id": row["id"] if kind == "text" else f"{row['id']}.{kind}", "event": event}


def _roles(item: dict) -> CorpusRow:
    spans = {role: item.get(role) for role in ROLES}
    return {role: span and [{"start": span[0], "end": span[1]}] for role, span in spans.items()}


def _by_id(key: str | None, column: str) -> Callable[[Path], dict[str, str]]:
    """A reader of texts in JSON Lines. Without `key`, a text's id is its line's number from 0."""
    return lambda path: {
        str(entry[key] if key else number): entry[column]
        for number, entry in enumerate(read_json_lines(path))
    }


TEXT_READERS = {
    "fnc1": read_bodies,
    "cmrc2018": read_contexts,
    "polnear": _by_id("id", "text"),
    "ecb": _by_id("id", "document"),
    "chef": _by_id(None, "evidences"),
    "news_zh": _by_id(None, "text"),
}
