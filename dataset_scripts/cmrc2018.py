"""CMRC 2018, in its own layout."""

import json
from collections.abc import Iterator
from pathlib import Path

from .corpus_files import Source
from .extractive import ExtractiveBuilder, Question


class Cmrc2018Builder(ExtractiveBuilder):
    """The layout has no offsets, so a span is the first occurrence of the first answer."""

    def questions(self, source: Source) -> Iterator[Question]:
        for passage in json.loads(source.paths[0].read_bytes()):
            context = passage["context_text"]
            for entry in passage["qas"]:
                answer = str(entry["answers"][0])  # some are JSON numbers
                yield Question(entry["query_id"], entry["query_text"], context, context.find(answer), answer)


def read_contexts(path: Path) -> dict[str, str]:
    """Return the unchanged text of every passage in a file, by its `context_id`."""
    return {passage["context_id"]: passage["context_text"] for passage in json.loads(path.read_bytes())}
