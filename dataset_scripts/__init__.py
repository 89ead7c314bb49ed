"""Corpora as `datasets` builders. Importing this package imports neither `datasets` nor `torch`."""

from .corpus import Corpus
from .loading import load_corpus
from .registry import CORPORA, get_corpus

__all__ = ["CORPORA", "Corpus", "get_corpus", "load_corpus"]
