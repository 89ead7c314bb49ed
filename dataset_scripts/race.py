"""RACE, read from its archive without unpacking it."""

import json
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from .builder import CorpusBuilder
from .compressed import check_record_size, open_gzip
from .corpus import UPSTREAM_SPLITS
from .corpus_files import Source
from .features import MULTIPLE_CHOICE, CorpusRow

_ANSWERS = {"A": 0, "B": 1, "C": 2, "D": 3}


class RaceBuilder(CorpusBuilder):
    """Each `RACE/SPLIT/LEVEL/NUMBER.txt` is a JSON object: one article and its questions."""

    FEATURES = MULTIPLE_CHOICE

    def read(self, source: Source) -> Iterator[CorpusRow]:
        pattern = f"{UPSTREAM_SPLITS[source.split]}/*/[0-9]*.txt"
        with open_gzip(source.paths[0]) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                path = PurePosixPath(member.name)
                if not (member.isfile() and path.match(pattern) and (file := archive.extractfile(member))):
                    continue
                check_record_size(member.name, member.size)
                passage = json.load(file)
                entries = zip(passage["questions"], passage["options"], passage["answers"], strict=True)
                for number, (question, options, answer) in enumerate(entries):
                    yield {
                        "id": f"{path.parent.name}{path.stem}-{number}",
                        "question": question,
                        "context": passage["article"],
                        "options": options,
                        "answer": _ANSWERS[answer],
                    }
