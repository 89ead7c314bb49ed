"""The MRQA format, in which NewsQA comes: JSON lines, plain or gzipped."""

import json
from collections.abc import Iterator
from typing import Any

from .compressed import MAX_RECORD_BYTES, check_record_size, open_gzip
from .corpus_files import Source
from .extractive import ExtractiveBuilder, Question


class MrqaBuilder(ExtractiveBuilder):
    """Takes the first span of each question's first detected answer."""

    def questions(self, source: Source) -> Iterator[Question]:
        for passage in _passages(source):
            for entry in passage["qas"]:
                question = Question(entry["qid"], entry["question"], passage["context"])
                if entry.get("is_impossible"):
                    yield question
                else:
                    answer = entry["detected_answers"][0]
                    yield question._replace(
                        answer_start=answer["char_spans"][0][0], answer_text=answer["text"]
                    )


def _passages(source: Source) -> Iterator[dict[str, Any]]:
    [path] = source.paths
    with open_gzip(path) if source.name.endswith(".gz") else path.open("rb") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD_BYTES + 1), b""), 1):
            check_record_size(f"line {number}", len(line))
            if line.strip() and "header" not in (record := json.loads(line)):
                yield record
