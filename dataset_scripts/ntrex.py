"""NTREX's parallel sentences, in the languages that hsan reads."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from datasets import Features, List

from .builder import CorpusBuilder
from .corpus_files import Source, read_json_lines
from .features import TEXT, CorpusRow

_COLUMNS = ("eng", "zho-CN", "zho-TW", "spa", "fra", "deu")
_HELD_OUT = 6  # every sixth article, from the first, is for validation


class NtrexBuilder(CorpusBuilder):
    """A row is one sentence in each language, English first. Its cluster is its article."""

    FEATURES = Features({"id": TEXT, "cluster": TEXT, "translations": List(TEXT)})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        articles = groupby(read_json_lines(source.paths[0]), itemgetter("document"))
        for place, (name, sentences) in enumerate(articles):
            if (place % _HELD_OUT == 0) == (source.split == "validation"):
                for number, sentence in enumerate(sentences):
                    translations = [sentence[column] for column in _COLUMNS]
                    yield {"id": f"{name}.{number}", "cluster": name, "translations": translations}
