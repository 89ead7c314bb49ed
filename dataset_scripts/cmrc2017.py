"""CMRC 2017, whose one-word answers become multiple choice."""

import random
from collections.abc import Collection, Iterator
from pathlib import Path

from .builder import CorpusBuilder
from .corpus_files import Source
from .detokenize import is_wide, join
from .features import MULTIPLE_CHOICE, CorpusRow

DISTRACTORS = 3


class Cmrc2017Builder(CorpusBuilder):
    """A passage is numbered lines of tokens, and ends in its query, `<qid_N> ||| ...`."""

    FEATURES = MULTIPLE_CHOICE

    def read(self, source: Source) -> Iterator[CorpusRow]:
        passages, answers_path = source.paths
        answers = {key: join(tokens) for key, tokens in _lines(answers_path)}
        nouns = set(answers.values())
        words: list[str] = []
        for key, tokens in _lines(passages):
            if not key.startswith("<qid_"):
                words += tokens
                continue
            row_id = f"{Path(source.name).stem}-{key.strip('<>')}"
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


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    with path.open(encoding="utf-8-sig") as stream:
        for line in filter(str.strip, stream):
            key, text = line.split("|||", 1)
            yield key.strip(), text.split()
