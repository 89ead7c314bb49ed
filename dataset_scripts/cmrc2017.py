"""CMRC 2017, whose one-word answers become multiple choice."""

import random
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from ..errors import HSANError
from .builder import CorpusBuilder
from .compressed import zip_members
from .corpus_files import Source
from .detokenize import is_wide, join
from .features import MULTIPLE_CHOICE, CorpusRow

DISTRACTORS = 3

_Files = Sequence[Path | zipfile.Path]


class Cmrc2017Builder(CorpusBuilder):
    """A passage is numbered lines of tokens, and ends in its query, `<qid_N> ||| ...`."""

    FEATURES = MULTIPLE_CHOICE

    def locate(self, data_dir: Path | None) -> list[Source]:
        """The train split's zips are one source, and are not needed where it has been unpacked."""
        found = super().locate(data_dir)
        sources = [source for source in found if not source.name.endswith(".zip")]
        zips = tuple(source.paths[0] for source in found if source not in sources)
        if zips and not any(source.split == "train" for source in sources):
            sources.insert(0, Source("train", "train.zip", zips))
        return sources

    def read(self, source: Source) -> Iterator[CorpusRow]:
        if not source.name.endswith(".zip"):
            passages, answers = source.paths
            yield from self._rows(Path(source.name).stem, [passages], [answers])
            return
        with ExitStack() as stack:
            members = [
                member
                for path in source.paths
                for member in zip_members(stack.enter_context(zipfile.ZipFile(path)))
            ]
            texts, keys = (
                [file for file in members if word in file.name] for word in ("doc_query", "answer")
            )
            if not (texts and keys):
                raise HSANError(
                    "expected a .doc_query and an .answer file. Put both train zips in the folder"
                )
            if len(texts) != len(keys):  # one file of answers, for passages that come in parts
                yield from self._rows("train", texts, keys)
                return
            for number, (text, key) in enumerate(zip(texts, keys, strict=True), 1):
                yield from self._rows(f"train{number}" if len(texts) > 1 else "train", [text], [key])

    def _rows(self, name: str, passages: _Files, answer_files: _Files) -> Iterator[CorpusRow]:
        answers = {key: join(tokens) for key, tokens in _lines(answer_files)}
        nouns = set(answers.values())
        words: list[str] = []
        for key, tokens in _lines(passages):
            if not key.startswith("<qid_"):
                words += tokens
                continue
            row_id = f"{name}-{key.strip('<>')}"
            options = _draw_options(answers[key], words, nouns, random.Random(row_id))
            if len(options) > 1:
                yield {
                    "id": row_id,
                    "question": join(tokens),
                    "context": join(words),
                    "options": options,
                    "answer": options.index(answers[key]),
                }
            else:
                self.report("rows left out, as the passage has no distractor", row_id)
            words = []


def _draw_options(answer: str, words: list[str], nouns: Collection[str], rng: random.Random) -> list[str]:
    """Shuffle the answer in among words of the passage: first other queries' answers, then by length."""
    candidates = [
        word
        for word in dict.fromkeys(words)
        if word.isalpha() and is_wide(word[0]) and word not in answer and answer not in word
    ]
    candidates.sort(key=lambda word: (word not in nouns, abs(len(word) - len(answer)), rng.random()))
    return sorted([answer, *candidates[:DISTRACTORS]], key=lambda _: rng.random())


def _lines(files: _Files) -> Iterator[tuple[str, list[str]]]:
    for file in files:
        with file.open(encoding="utf-8-sig") as stream:
            for line in filter(str.strip, stream):
                key, text = line.split("|||", 1)
                yield key.strip(), text.split()
