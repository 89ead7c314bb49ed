"""The SQuAD format: SQuAD 2.0, Chinese SQuAD and XQuAD."""

import json
from collections.abc import Iterator
from pathlib import Path

from .corpus_files import Source
from .extractive import ExtractiveBuilder, Question


class SquadBuilder(ExtractiveBuilder):
    """Takes each question's first answer."""

    def questions(self, source: Source) -> Iterator[Question]:
        for article in json.loads(source.paths[0].read_bytes())["data"]:
            for paragraph in article["paragraphs"]:
                for entry in paragraph["qas"]:
                    question = Question(entry["id"], entry["question"], paragraph["context"])
                    if entry.get("is_impossible"):
                        yield question
                    elif entry["answers"]:
                        answer = entry["answers"][0]
                        yield question._replace(
                            answer_start=answer["answer_start"], answer_text=answer["text"]
                        )
                    else:
                        self.report("rows left out, as they are answerable but have no answer", question.id)


def read_paragraphs(path: Path) -> list[str]:
    """Return the text of every paragraph in a file."""
    articles = json.loads(path.read_bytes())["data"]
    return [paragraph["context"] for article in articles for paragraph in article["paragraphs"]]
