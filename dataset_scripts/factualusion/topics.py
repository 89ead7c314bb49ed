"""Clusters of documents by their main LDA topic."""

import re
from collections.abc import Sequence

from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from ...text_languages import HAN
from ...text_sentences import tidy

_DOCUMENTS_PER_TOPIC = 4
_MAX_DEFAULT_TOPICS = 200  # LDA's time and memory grow with the topics
_MAX_TERMS = 20_000
_WORD = re.compile(rf"[^\W\d_{HAN}]{{2,}}")
_HAN_PAIR = re.compile(rf"(?=([{HAN}]{{2}}))")


def terms(text: str) -> list[str]:
    """Return the content words of `text`. Chinese, spaced or not, gives its pairs of characters."""
    text = tidy(text).casefold()
    return [word for word in _WORD.findall(text) if word not in ENGLISH_STOP_WORDS] + _HAN_PAIR.findall(text)


def main_topics(documents: Sequence[str], topics: int | None, seed: int) -> list[int]:
    """Return a number for each document. One that shares no term with another has a number to itself."""
    default = min(max(1, len(documents) // _DOCUMENTS_PER_TOPIC), _MAX_DEFAULT_TOPICS)
    topics = min(topics or default, len(documents))
    alone = range(topics, topics + len(documents))
    try:
        counts = CountVectorizer(analyzer=terms, min_df=2, max_features=_MAX_TERMS).fit_transform(documents)
    except ValueError:  # no term is in two documents
        return list(alone)
    main = LatentDirichletAllocation(topics, random_state=seed).fit_transform(counts).argmax(axis=1)
    sizes = counts.getnnz(axis=1)
    return [int(topic) if size else own for topic, size, own in zip(main, sizes, alone, strict=True)]
