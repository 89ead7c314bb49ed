"""The format of DREAM and C3: a JSON list of [lines, questions, id]."""

import json
from collections.abc import Iterator
from pathlib import Path

from .builder import CorpusBuilder
from .corpus_files import Source
from .features import MULTIPLE_CHOICE, CorpusRow


class DreamBuilder(CorpusBuilder):
    """The context has a line per turn. Ids begin with the file's name, as C3's two subsets share some."""

    FEATURES = MULTIPLE_CHOICE

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for lines, entries, passage_id in json.loads(source.paths[0].read_bytes()):
            for number, entry in enumerate(entries):
                row_id = f"{Path(source.name).stem}-{passage_id}-{number}"
                if entry["answer"] not in entry["choice"]:
                    self.report("rows left out, as the answer is not among the options", row_id)
                    continue
                yield {
                    "id": row_id,
                    "question": entry["question"],
                    "context": "\n".join(lines),
                    "options": entry["choice"],
                    "answer": entry["choice"].index(entry["answer"]),
                }
