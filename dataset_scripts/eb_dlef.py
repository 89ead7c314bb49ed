"""EB-DLEF's JSON: event statements, with the sentences that are their evidence."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import HSANError
from ..labels import parse_label
from .builder import CorpusBuilder
from .corpus_files import Source
from .detokenize import PARAGRAPH_END, Text
from .features import FACTUALITY, CorpusRow


class EbDlefBuilder(CorpusBuilder):
    """The document is its sentences, joined. The evidence points at each copy of an evidential one."""

    FEATURES = FACTUALITY

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for row_id, entry in json.loads(source.paths[0].read_bytes()).items():
            try:
                yield self._to_row(row_id, entry)
            except HSANError as error:
                raise HSANError(f"document {row_id}: {error}") from error

    def _to_row(self, row_id: str, entry: dict[str, Any]) -> CorpusRow:
        sentences = _sentences(entry, "all sentences")
        evidential = set(_sentences(entry, "evidential sentences"))
        if not evidential.issubset(sentences):
            self.report("evidence left out, as it is not a sentence of its document", row_id)
        text = Text()
        spans = [text.add("\n" if PARAGRAPH_END.fullmatch(sentence) else sentence) for sentence in sentences]
        return {
            "id": row_id,
            "event": entry["event"].strip(),
            "document": str(text).rstrip(),
            "label": parse_label(entry["factuality"]),
            "cluster": "",
            "evidence": [
                span for sentence, span in zip(sentences, spans, strict=True) if sentence in evidential
            ],
        }


def _sentences(entry: dict[str, Any], key: str) -> list[str]:
    value = entry[key]
    sentences = list(value.values()) if isinstance(value, dict) else value
    if not (isinstance(sentences, list) and all(isinstance(sentence, str) for sentence in sentences)):
        raise HSANError(f"{key!r} must be a list of sentences")
    return [sentence.strip() for sentence in sentences if sentence.strip()]
