"""DLEF's XML: tokenised documents with labelled triggers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl

import defusedxml.sax
from datasets import Features

from ..errors import HSANError
from ..labels import parse_label
from .builder import CorpusBuilder
from .corpus_files import Source
from .detokenize import PARAGRAPH_END, Text, join
from .features import BY_OFFSETS, FACTUALITY, TRIGGERS, CorpusRow

_TREEBANK = {"``": "“", "''": "”", "`": "‘", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"}
_HYPHEN = re.compile(r"(?<=[^\W_])_(?=[^\W_])")


@dataclass
class _Run:
    """Text between two tags of a sentence. It is a trigger if it has a label."""

    label: str | None = None
    chunks: list[str] = field(default_factory=list)

    def text(self) -> str:
        return join(_TREEBANK.get(token) or _HYPHEN.sub("-", token) for token in "".join(self.chunks).split())


@dataclass
class _Document:
    id: str
    label: str
    sentences: list[list[_Run]] = field(default_factory=list)


class _Handler(ContentHandler):
    """Collects the documents, whatever elements lie above them."""

    def __init__(self) -> None:
        super().__init__()
        self.documents: list[_Document] = []
        self._sentence: list[_Run] = []

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if name == "document":
            self.documents.append(_Document(attrs["id"], attrs["document_level_value"]))
        elif name == "sentence":
            self._sentence = [_Run()]
            self.documents[-1].sentences.append(self._sentence)
        elif name == "event":
            self._sentence.append(_Run(attrs["sentence_level_value"]))

    def endElement(self, name: str) -> None:
        if name == "event":
            self._sentence.append(_Run())
        elif name == "sentence":
            self._sentence = []

    def characters(self, content: str) -> None:
        if self._sentence:
            self._sentence[-1].chunks.append(content)


class DlefBuilder(CorpusBuilder):
    """The event is the commonest trigger, and the evidence is each sentence that has a trigger."""

    FEATURES = Features({**FACTUALITY, "triggers": TRIGGERS})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for document in _parse(source):
            try:
                row = _to_row(document)
            except HSANError as error:
                raise HSANError(f"document {document.id}: {error}") from error
            if row["triggers"]:
                yield row
            else:
                self.report("documents left out, as they have no trigger", document.id)


class DlefTriggersBuilder(DlefBuilder):
    """The event is given by the offsets of the document's first trigger."""

    FEATURES = Features({**BY_OFFSETS, "triggers": TRIGGERS})

    def read(self, source: Source) -> Iterator[CorpusRow]:
        for row in super().read(source):
            start, end = row["triggers"][0]["start"], row["triggers"][0]["end"]
            yield row | {"event": row["document"][start:end], "start": start, "end": end}


def _parse(source: Source) -> list[_Document]:
    # Guards against XML bombs: DTDs are refused, and SAX does not expand namespaces.
    handler = _Handler()
    try:
        with source.paths[0].open("rb") as stream:
            defusedxml.sax.parse(stream, handler, forbid_dtd=True)
    except defusedxml.DefusedXmlException as error:
        raise HSANError("XML with a DOCTYPE is refused, as its entities can expand without limit") from error
    except SAXParseException as error:
        raise HSANError(f"line {error.getLineNumber()}: broken XML ({error.getMessage()})") from error
    return handler.documents


def _to_row(document: _Document) -> CorpusRow:
    text = Text()
    triggers, evidence = [], []
    mentions: Counter[str] = Counter()
    for sentence in document.sentences:
        runs = [(words, run.label) for run in sentence if (words := run.text())]
        if PARAGRAPH_END.fullmatch(" ".join(words for words, _ in runs)):
            text.add("\n")
            continue
        spans = [text.add(words) for words, _ in runs]
        for (words, label), span in zip(runs, spans, strict=True):
            if label is not None:
                triggers.append({**span, "label": parse_label(label)})
                mentions[words] += 1
        if any(label is not None for _, label in runs):
            evidence.append({"start": spans[0]["start"], "end": spans[-1]["end"]})
    return {
        "id": document.id,
        "event": max(mentions, key=mentions.__getitem__, default=""),
        "document": str(text).rstrip(),
        "label": parse_label(document.label),
        "cluster": "",
        "evidence": evidence,
        "triggers": triggers,
    }
