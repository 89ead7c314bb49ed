"""Claims that people checked against a text: CHEF, Guokr's fact-checks and WiCE."""

import re
from collections.abc import Iterator

from .builder import CorpusBuilder
from .corpus_files import Source, read_json_lines
from .features import FACTUALITY, CorpusRow

_CHEF_LABELS = ("CT+", "CT-", "Uu")  # supported, refuted, not enough information
_GUOKR_LABELS = {"真": "CT+", "假": "CT-", "论": "PS+"}  # true, false, disputed
_GUOKR_FINDING = re.compile(r"^真相.+", re.MULTILINE)
_WICE_LABELS = {"supported": "CT+", "not_supported": "Uu"}


class ChefBuilder(CorpusBuilder):
    """Its labels are verdicts on a claim's truth, which the passage does not always state."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in enumerate(read_json_lines(source.paths[0])):
            yield {
                "id": str(number),  # a claim's own id may repeat
                "event": entry["claim"],
                "document": entry["evidences"],
                "label": _CHEF_LABELS[entry["label"]],
                "cluster": str(entry["claimId"]),
                "evidence": [],
            }


class GuokrBuilder(CorpusBuilder):
    """The title is the event, and the paragraph headed 真相 (the truth) its evidence."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in _in_split(source, every=6):
            finding = _GUOKR_FINDING.search(entry["text"])
            yield {
                "id": str(number),
                "event": entry["title"],
                "document": entry["text"],
                "label": _GUOKR_LABELS[entry["verdict"]],
                "cluster": str(number),
                "evidence": [{"start": finding.start(), "end": finding.end()}] if finding else [],
            }


class WiceBuilder(CorpusBuilder):
    """A Wikipedia sentence against the whole page that it cites, menus included."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for number, entry in _in_split(source, every=2):
            if entry["label"] not in _WICE_LABELS:
                self.report("claims left out, as the page supports only a part", str(number))
                continue
            document, spans = as_lines(entry["evidence"])
            yield {
                "id": str(number),
                "event": entry["claim"],
                "document": document,
                "label": _WICE_LABELS[entry["label"]],
                "cluster": str(number),
                "evidence": [spans[index] for index in entry["supporting_sentences"][0]],
            }


def as_lines(sentences: list[str]) -> tuple[str, list[dict[str, int]]]:
    """A text with a paragraph for each sentence, and where each lies in it."""
    spans, start = [], 0
    for sentence in sentences:
        spans.append({"start": start, "end": start + len(sentence)})
        start += len(sentence) + 2
    return "\n\n".join(sentences), spans


def _in_split(source: Source, every: int) -> Iterator[tuple[int, dict]]:
    """The numbered entries of a file that has no splits of its own. One in `every` is for validation."""
    for number, entry in enumerate(read_json_lines(source.paths[0])):
        if (number % every == 0) == (source.split == "validation"):
            yield number, entry
