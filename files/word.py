"""Word files (.docx), as they read with tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from ..errors import HSANError
from .content import Content
from .limits import MAX_WORD_XML_BYTES, check_expansion

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved text, settings, pronunciation guides, and a text box's second copy for old readers.
_UNREAD = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "Fallback"}


def read_word(path: Path) -> Content:
    try:
        with path.open("rb") as file:
            _check_archive(zipfile.ZipFile(file), path.stat().st_size)
            document = docx.Document(file)
        parts = [document.element.body]
        for relation in document.part.rels.values():
            if relation.reltype.endswith(("/footnotes", "/endnotes")):
                parts.append(parse_xml(relation.target_part.blob))
        text = "\n\n".join(block for part in parts for block in _blocks(part))
    except (HSANError, MemoryError):
        raise
    except Exception as error:  # python-docx lets through whatever zipfile, zlib and lxml raise
        raise HSANError(f"not a readable Word file ({error})") from error
    if not text:
        raise HSANError("the Word file has no text. If it holds scans, run OCR on them first")
    return Content(text)


def _check_archive(archive: zipfile.ZipFile, size: int) -> None:
    """zipfile never reads past a member's declared size."""
    parts = archive.infolist()
    if not any(part.filename.startswith("word/") for part in parts):
        raise HSANError("this is an archive or an office file other than Word's .docx, which is not read")
    check_expansion(size, sum(part.file_size for part in parts))
    if (
        sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        > MAX_WORD_XML_BYTES
    ):
        raise HSANError(f"unpacked, its text is larger than the limit of {MAX_WORD_XML_BYTES:,} bytes")


def _blocks(parent: Any) -> Iterator[str]:
    """Yield each paragraph, and each row of a table. python-docx's own `text` leaves out insertions."""
    pending = ""
    for element in parent:
        name = _name(element)
        if name == "p":
            boxes: list[Any] = []
            pending += "".join(_characters(element, boxes))
            if not (_has(element, "w:pPr/w:rPr/w:del") or _has(element, "w:pPr/w:rPr/w:moveFrom")):
                yield from filter(None, [pending.strip()])
                pending = ""  # with its mark deleted, a paragraph runs on into the next
            for box in boxes:
                yield from _blocks(box)
        elif name == "tc":
            yield "\n\n".join(_blocks(element))
        elif name == "tr":
            if not _has(element, "w:trPr/w:del"):
                yield from filter(None, ["\t".join(_blocks(element)).strip()])
        elif name not in _UNREAD:
            yield from _blocks(element)
    yield from filter(None, [pending.strip()])


def _characters(parent: Any, boxes: list[Any]) -> Iterator[str]:
    """Yield a paragraph's text, and put its text boxes in `boxes`."""
    for element in parent:
        name = _name(element)
        if name == "t":
            yield element.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "txbxContent":
            boxes.append(element)
        elif name not in _UNREAD and not _has(element, "w:rPr/w:vanish"):
            yield from _characters(element, boxes)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _has(element: Any, path: str) -> bool:
    found = element.find("/".join(map(qn, path.split("/"))))
    return found is not None and found.get(qn("w:val")) not in ("0", "false", "off")
