"""The project's own model-labelled examples, kept in `data/`."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..errors import HSANError
from ..runtime.names import DATA
from .builder import CorpusBuilder
from .cmrc2018 import read_contexts
from .corpus_files import Source
from .features import EXTRACTIVE, FACTUALITY, Row
from .rumours import read_bodies

_SPLITS = ("train", "validation")


class WrittenBuilder(CorpusBuilder):
    """Documents that a model wrote and labelled. The variants of one document form a cluster."""

    FEATURES = FACTUALITY

    def locate(self, data_dir: Path | None) -> list[Source]:
        return [Source(split, "written.jsonl", (DATA / "written.jsonl",)) for split in _SPLITS]

    def read(self, source: Source) -> Iterator[Row]:
        for entry in _entries(source.paths[0], source.split, self.settings):
            yield from _rows(entry, entry["document"], entry["group"], self.settings)


class QuestionsBuilder(WrittenBuilder):
    """The written examples as extractive questions: the event asks, and its evidence answers."""

    FEATURES = EXTRACTIVE

    def read(self, source: Source) -> Iterator[Row]:
        for row in super().read(source):
            start, end = row["evidence"][0].values() if row["evidence"] else (-1, -1)
            question = {"id": row["id"], "question": row["event"], "context": row["document"]}
            yield question | {"answer_start": start, "answer_text": row["document"][start:end]}


class RealBuilder(CorpusBuilder):
    """Events that a model labelled on FNC-1's train articles and CMRC 2018's passages, with their text."""

    FEATURES = FACTUALITY

    def locate(self, data_dir: Path | None) -> list[Source]:
        self._texts = super().locate(data_dir)
        texts = [text.paths[0] for text in self._texts]
        return [Source(split, "real.jsonl", (DATA / "real.jsonl", *texts)) for split in _SPLITS]

    def read(self, source: Source) -> Iterator[Row]:
        texts: dict[str, str] = {}
        for text in self._texts:
            texts |= (read_bodies if text.name.endswith(".csv") else read_contexts)(text.paths[0])
        for entry in _entries(source.paths[0], source.split, self.settings):
            if entry["document_id"] not in texts:
                raise HSANError(f"{entry['corpus']} text {entry['document_id']} is not in the data folder")
            document = texts[entry["document_id"]]
            if len(document) != entry["length"]:
                raise HSANError(
                    f"{entry['corpus']} text {entry['document_id']} differs from the one labelled"
                )
            yield from _rows(entry, document, entry["document_id"], self.settings)


def _entries(path: Path, split: str, settings: dict[str, str]) -> Iterator[dict]:
    wanted = {"split": split} | {
        key: settings[key] for key in ("language", "kind", "batch") if key in settings
    }
    for line in path.read_bytes().splitlines():
        if wanted.items() <= (entry := json.loads(line)).items():
            yield entry


def _rows(entry: dict, document: str, cluster: str, settings: dict[str, str]) -> Iterator[Row]:
    for number, item in enumerate(entry["events"]):
        if settings.get("events") in (None, "main" if item.get("main") else "side"):
            yield {
                "id": f"{entry['id']}.{number}",
                "event": item["event"],
                "document": document,
                "label": item["label"],
                "cluster": cluster,
                "evidence": [{"start": start, "end": end} for start, end in item["evidence"]],
            }
