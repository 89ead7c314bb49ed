"""Every corpus by name. To add one, subclass `builder.CorpusBuilder` and list it with its kind."""

from ...errors import HSANError
from ..corpus import Corpus
from .cross_checking import CROSS_CHECKING
from .derived import DERIVED
from .event_words import EVENT_WORDS
from .factuality import FACTUALITY
from .reading_comprehension import READING_COMPREHENSION

CORPORA = READING_COMPREHENSION | FACTUALITY | DERIVED | EVENT_WORDS | CROSS_CHECKING


def get_corpus(name: str) -> Corpus:
    """Return the corpus called `name`."""
    if name not in CORPORA:
        raise HSANError(f"unknown corpus {name!r}: expected one of {', '.join(CORPORA)}")
    return CORPORA[name]
