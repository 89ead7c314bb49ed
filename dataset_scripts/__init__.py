"""Corpora as `datasets` builders. Importing this package imports neither `datasets` nor `torch`."""

from .corpus import Corpus
from .loading import get_builder, load_corpus
from .registry import CORPORA, get_corpus

__all__ = ["CORPORA", "Corpus", "get_builder", "get_corpus", "load_corpus"]
