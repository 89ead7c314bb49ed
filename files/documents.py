"""The reader of documents, in every format."""

import re
from pathlib import Path

from ..errors import HSANError
from ..text_limits import MAX_DOCUMENT_CHARS
from .content import Content
from .folders import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from .limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT_BYTES
from .rows import parse_field
from .sources import as_file, naming, source_name
from .text import decode_file

READABLE = "text, Markdown, HTML, PDF or .docx"

# Formats that are text, and would pass for prose.
_BY_SUFFIX = {
    **dict.fromkeys((".eml", ".emlx", ".msg", ".mbox"), "an e-mail"),
    **dict.fromkeys((".mht", ".mhtml", ".webarchive"), "a web archive"),
    **dict.fromkeys((".url", ".webloc"), "a link"),
    **dict.fromkeys((".xml", ".rss", ".svg", ".css", ".js", ".tex", ".ps"), "code or markup"),
}
_BY_START = {
    rb"\{\\rtf": "RTF",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    rb"(?is)(?=.{0,8000}?^(mime-version|message-id): )(from |[\w-]+: )": "an e-mail or a web archive",
    rb"<\?xml": "XML",
}
_HTML = re.compile(rb"(?is)\s*(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*<(!doctype\s+html|html|head|body)[\s>]")
_ONLY_LINKS = re.compile(r"(?:\s*+(?:https?://|www\.)[!-~]++)+\s*")
_FRONT_MATTER = re.compile(r"(?s)---\r?\n(.{0,4000}?)\n---")


def read_document(source: str | Path, encoding: str | None = None, name: str | None = None) -> Content:
    """Return what there is to judge in a file, or in standard input ("-"). Messages call it `name`.

    Text and Markdown come back exactly as they are, so that offsets are the file's own.
    """
    name = name or str(source)
    with naming(name), as_file(source, limit=MAX_DOCUMENT_BYTES) as path:
        if (size := path.stat().st_size) > MAX_DOCUMENT_BYTES:
            raise HSANError(f"the file has {size:,} bytes, and the limit is {MAX_DOCUMENT_BYTES:,}")
        content = _read(path, source_name(name), encoding)
        if len(content.text) > MAX_DOCUMENT_CHARS:
            raise HSANError(DOCUMENT_TOO_LONG)
        if not content.text.strip():
            raise HSANError("the document is blank")
        if _ONLY_LINKS.fullmatch(content.text):
            raise HSANError("this is only a link, and nothing is fetched. Save the page, and give its file")
    return content


def _read(path: Path, name: str, encoding: str | None) -> Content:
    """Go by the content first: downloads often have the wrong suffix."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        head = file.read(2**14)
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")  # ASCII, whatever the encoding
    if start.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head[:1024]):
        from .pdf import read_pdf

        return read_pdf(path, name)
    if head.startswith(b"PK\3\4"):
        from .word import read_word

        return read_word(path)
    is_page = bool(_HTML.match(start))
    kinds = (kind for pattern, kind in _BY_START.items() if re.match(pattern, start, re.MULTILINE))
    if not is_page and (kind := next(kinds, _BY_SUFFIX.get(suffix))):
        raise HSANError(f"this is {kind}, which is not read. Save it as {READABLE}")
    if is_page or suffix in HTML_SUFFIXES:
        from .pages import read_page

        return read_page(path, encoding)
    if suffix in (".pdf", ".docx"):
        raise HSANError(
            f"not a readable {'PDF' if suffix == '.pdf' else 'Word file'}: it is empty or damaged"
        )
    text = decode_file(path, name, encoding)
    return _with_front_matter(text) if suffix in MARKDOWN_SUFFIXES else Content(text)


def _with_front_matter(text: str) -> Content:
    block = _FRONT_MATTER.match(text)
    found = dict(re.findall(r"(?m)^(\w+): +[\"']?(.+?)[\"']?\r?$", block[1])) if block else {}
    date = found.get("date") or found.get("published")
    source = found.get("outlet") or found.get("source")
    return Content(text, found.get("title"), source, date and parse_field("date", date))
