"""The base of the extractive builders, which checks every answer span."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .builder import CorpusBuilder
from .corpus_files import Source
from .features import EXTRACTIVE, CorpusRow

UNANSWERABLE = -1


class Question(NamedTuple):
    """A question as its corpus gives it. `answer_text` is None if it is unanswerable."""

    id: str
    question: str
    context: str
    answer_start: int = UNANSWERABLE
    answer_text: str | None = None


class ExtractiveBuilder(CorpusBuilder):
    """Every answer that it yields is `context[answer_start:][:len(answer_text)]`."""

    FEATURES = EXTRACTIVE

    @abstractmethod
    def questions(self, source: Source) -> Iterable[Question]:
        """Yield the questions in `source`, unchecked."""

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for question in self.questions(source):
            row_id, _, context, start, text = question
            if text is None:
                yield question._replace(answer_text="")._asdict()
            elif not text or text not in context:
                self.report("rows left out, as the answer is not in the context", row_id)
            elif start >= 0 and context.startswith(text, start):
                yield question._asdict()
            else:
                self.report(
                    "spans that did not slice to their answer, moved to its nearest occurrence", row_id
                )
                yield question._replace(answer_start=_nearest(text, context, start))._asdict()


def _nearest(text: str, context: str, start: int) -> int:
    starts = (match.start() for match in re.finditer(re.escape(text), context))
    return min(starts, key=lambda found: abs(found - start))
