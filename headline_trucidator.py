"""Finding a story's main event."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from .alignment_trucidator import align
from .errors import HSANError
from .prediction_hsan import Predictor
from .reports_trucidator import Report
from .scanning_hsan import Scanner
from .text_details import find_details

_SCANNED_REPORTS, _SCANNED_SENTENCES, _COMPARED_REPORTS = 3, 4, 24
_EVENT_CHARS = 200
_LEADS_IN = re.compile(
    r"(?: (?:on|in|at|to|by|of|aged?|least|about|over|nearly|than|more))*,? ?\Z|[于於在]\Z"
)
_LEADS_OUT = re.compile(r"(?:[- ]years?[- ]old|['’]s| ?%| per ?cent|[岁歲]的?|[美欧歐]?元)?")


def main_event(reader: Predictor, reports: Sequence[Report]) -> str | None:
    """Of the events at the top of the most typical reports, the one that the others speak of most."""
    reports = sorted((each for each in reports if len(each.document)), key=lambda each: each.document.text)
    if not reports:
        return None
    chooser = reports[0].chooser
    leads = [chooser.index(report.document).vectors[: 2 * _SCANNED_SENTENCES] for report in reports]
    centre = np.mean([lead.mean(0) for lead in leads], 0)
    typical = np.argsort([-lead.mean(0) @ centre for lead in leads], kind="stable")[:_COMPARED_REPORTS]
    candidates = [
        (event, rank, reports[number])
        for number in typical[:_SCANNED_REPORTS]
        for rank, event in enumerate(_opening_events(reader, reports[number]))
    ]
    embedded = chooser.index_sentences([event for event, _, _ in candidates])
    shared = np.mean([(embedded.vectors @ leads[number].T).max(1) for number in typical], 0)
    # An early, short and positive clause is the one that others are least likely to contradict in part.
    ranks, lengths = np.array([rank for _, rank, _ in candidates]), embedded.tokens.lengths
    costs = 0.06 * ranks + 0.01 * np.maximum(lengths - 12, 0) + 0.2 * (lengths < 3) + 0.15 * embedded.doubts
    event, _, report = candidates[int((shared - costs).argmax())]
    return _without_disputed(event, report, [reports[number] for number in typical])


def _opening_events(reader: Predictor, report: Report) -> list[str]:
    """A reader that cannot scan has only whole sentences to offer."""
    sentences = [sentence[: 3 * _EVENT_CHARS] for sentence in report.document.sentences[:_SCANNED_SENTENCES]]
    events = []
    if isinstance(reader, Scanner):
        with suppress(HSANError):  # it has no tagger
            events = [record["event"] for record in reader.scan("\n\n".join(sentences)) if "event" in record]
    return [_shortened(reader, event) for event in events or sentences]


def _shortened(reader: Predictor, event: str) -> str:
    limit = reader.processor.config.max_event_tokens - 4
    while len(event) > _EVENT_CHARS or reader.processor.count_tokens(event) > limit:
        event = event[: len(event) * 3 // 4]
        event = event.rpartition(" ")[0] or event
    return event


def _without_disputed(event: str, report: Report, others: Sequence[Report]) -> str:
    """Reports that differ on a toll or a day still agree that it happened, so the event leaves those out."""
    clashes = [clash for other in others if other is not report for clash in align(report, other).clashes]
    disputed = {report.details[clash.own].detail.value for clash in clashes}
    bare = event
    for detail in reversed(find_details(event)):
        if detail.type == "name" or detail.value not in disputed:
            continue
        before, after = bare[: detail.start], bare[detail.end :]
        if detail.type == "count":
            bare = before + ("some" if event.isascii() or after[:1].isascii() else "多") + after
        else:
            bare = _LEADS_IN.sub("", before, count=1) + _LEADS_OUT.sub("", after, count=1)
    return bare.strip() if any(map(str.isalpha, bare)) else event
