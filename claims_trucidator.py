"""Holding each sentence of a document against trusted sources."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .alignment_trucidator import align
from .prediction_hsan import Predictor
from .records import OtherSpan, Record, TextSpan, text_span
from .reports_trucidator import Placed, Report
from .text_details import COMMON_WORDS
from .text_embeddings import Embedded
from .text_languages import script_of

_SOURCES = 2  # how many of the trusted documents are read for a sentence: the closest
_MIN_TOKENS = 4  # a shorter line is a heading or a signature
_CLAUSE_END = re.compile(r"[,;:，；：、] ?| (?=and |but |while )")
_SURE = 1e-3
_NAMED_DATES = ("weekday", "month")
_HEDGE = re.compile(
    r"\b(?:may|might|could|likely|unlikely|possibl\w+|probabl\w+|alleged\w*|reportedly|suspect\w*|expect\w*|plan\w*"
    r"|believ\w+|hop\w+|if|accus\w+|claim\w*|consider\w*)\b|可能|或[将將]|[据據][传傳称稱]|疑|[预預][计計]|[计計][划劃]|[拟擬]",
    re.IGNORECASE,
)


class Support(NamedTuple):
    """The features of a claim. Each is higher for one that the sources do not bear out.

    Attributes:
        doubt: The log odds, over 4, that the reader does not find it stated.
        denied: The reader's score for CT-.
        clash: The chance that a source gives one of its details differently.
        new_figure, new_name: Whether it has a number or date, or a name or place, that no source has.
        new_words: The share of its meaning for which no source has a like word.
    """

    doubt: float
    denied: float
    clash: float
    new_figure: float
    new_name: float
    new_words: float


@dataclass
class Claim:
    """A sentence, or a part of a long one.

    Attributes:
        label, evidence: What the source that speaks most clearly of it says, and where.
        missing: Its details that no source has.
    """

    span: TextSpan
    label: str
    evidence: list[OtherSpan]
    missing: list[TextSpan]
    support: Support


def check_claims(reader: Predictor, report: Report, sources: Sequence[Report]) -> list[Claim]:
    """The claims of `report`, each read as an event in the sources."""
    parts = list(_parts(reader, report))
    if not parts:
        return []
    texts = [report.document.sentence(number)[start:end] for number, start, end in parts]
    embedded = Embedded(report.chooser.embeddings, texts)
    indexes = [source.chooser.index(source.document) for source in sources]
    closeness = np.array([(embedded.vectors @ index.vectors.T).max(1) for index in indexes])
    closest = np.argsort(-closeness, 0, kind="stable")[:_SOURCES]
    events, asked = texts * len(closest), [sources[number] for number in closest.ravel().tolist()]
    answers = list(
        zip(reader.predict(events, [source.document.text for source in asked]), asked, strict=True)
    )

    likeness = np.max([(embedded.directions @ index.directions.T).max(1) for index in indexes], 0)
    strange = np.clip((0.8 - likeness) / 0.4, 0, 1) * embedded.weights
    new_words = embedded.tokens.pool(np.add, strange) / embedded.tokens.pool(np.add, embedded.weights)
    clashes = [clash for source in sources for clash in align(report, source).clashes]
    missing = _missing(report, sources)

    claims = []
    for row, (number, start, end) in enumerate(parts):
        read = [answer for answer in answers[row :: len(parts)] if "error" not in answer[0]]
        if not read:
            continue
        record, source = max(
            read, key=lambda answer: 2 * answer[0]["scores"]["CT+"] - answer[0]["scores"]["Uu"]
        )
        inside = [
            place
            for place, (detail, sentence) in enumerate(report.details)
            if sentence == number and start <= detail.start < end
        ]
        new = [report.details[place] for place in inside if place in missing]
        stated = min(1 - _SURE, max(_SURE, _stated(record)))
        support = Support(
            doubt=math.log(1 / stated - 1) / 4,
            denied=record["scores"]["CT-"],
            clash=max((clash.chance for clash in clashes if clash.own in inside), default=0.0),
            new_figure=any(detail.kind in ("number", "date") for detail, _ in new),
            new_name=any(detail.kind in ("name", "place") for detail, _ in new),
            new_words=float(new_words[row]),
        )
        span = text_span(report.document.text, *report.document.locate(number, start, end))
        evidence = [source.quote(found) for found in record["evidence"][:1]]
        claims.append(Claim(span, record["label"], evidence, list(map(report.span, new)), support))
    return claims


def _parts(reader: Predictor, report: Report) -> Iterator[tuple[int, int, int]]:
    """Each claim's sentence, and its range in it. A sentence too long for an event is cut between clauses."""
    count, limit = reader.processor.count_tokens, reader.processor.config.max_event_tokens - 4

    def cut(sentence: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        if end - start < 20 * limit and count(sentence[start:end]) <= limit:
            yield start, end
            return
        middle, margin = (start + end) // 2, (end - start) // 5
        breaks = [match.end() for match in _CLAUSE_END.finditer(sentence, start + margin, end - margin)]
        at = min(
            breaks, key=lambda at: abs(at - middle), default=sentence.find(" ", middle, end - margin) + 1
        )
        yield from cut(sentence, start, at or middle)
        yield from cut(sentence, at or middle, end)

    lengths = report.chooser.index(report.document).tokens.lengths.tolist() if len(report.document) else [0]
    shortest = min(_MIN_TOKENS, max(lengths))
    for number, sentence in enumerate(report.document.sentences):
        if lengths[number] >= shortest and not sentence.endswith(("?", "？", ":", "：")):
            yield from ((number, start, end) for start, end in cut(sentence, 0, len(sentence)))


def _stated(record: Record) -> float:
    """The chance that the source states the claim. A source's hedge bears out a claim that hedges too."""
    scores = record["scores"]
    return scores["CT+"] + (scores["PS+"] + scores["PS-"]) * bool(_HEDGE.search(record["event"]))


def _missing(report: Report, sources: Sequence[Report]) -> set[int]:
    backed = np.any([align(report, source).allies >= 0 for source in sources], 0)
    return {
        place
        for place, placed in enumerate(report.details)
        if not backed[place] and not any(_has(source, report, placed) for source in sources)
    }


def _has(source: Report, report: Report, placed: Placed) -> bool:
    """Whether a source has a detail in some form that the alignment does not match, such as in lower case."""
    detail = placed.detail
    words = report.document.sentence(placed.sentence)[detail.start : detail.end]
    if not isinstance(detail.value, str):
        figures = {value for type, value in source.values if type not in _NAMED_DATES}
        return detail.type not in _NAMED_DATES and detail.value in {1, *figures}
    if script_of(words) != script_of(source.document.text):
        return True  # there is no telling how the other script spells it
    stems = [
        word[: max(4, len(word) - 3)]
        for word in re.findall(r"\w+", words.lower())
        if word not in COMMON_WORDS
    ]
    return not stems or (stems[-1] if not words.isascii() else f" {stems[-1]}") in source.folded
