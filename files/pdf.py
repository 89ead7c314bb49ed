"""PDF files, as lines with their places on the page."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..errors import HSANError
from ..text_limits import MAX_DOCUMENT_CHARS
from .content import Content
from .limits import DOCUMENT_TOO_LONG, MAX_PDF_PAGES
from .pdf_layout import Line, running_text
from .terminal import say

_PDFIUM = threading.Lock()  # it is not thread-safe, even across files
# PDFium gives a hyphen at the end of a line as U+FFFE or U+0002, with no line break after it.
_LINE = re.compile(r"[^\s\ufffe\x02](?:[^\r\n\ufffe\x02]*[^\s\ufffe\x02])?[\ufffe\x02]?")
# Ligatures, and the radicals that fonts give in place of the Chinese characters that look the same.
_GLYPHS = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
}
_GLYPHS |= dict(
    zip(
        map(ord, "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳"),
        "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
)
_GLYPHS |= {0xFFFE: "-", 0x02: "-", 0xA0: " "}
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_STAMP_CHARS = 100  # a scanner may add a line of its own to each page


def read_pdf(path: Path, name: str) -> Content:
    try:
        with _PDFIUM, path.open("rb") as file, closing(pdfium.PdfDocument(file)) as document:
            pages, scanned = _read_pages(document)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise HSANError("the PDF is locked with a password. Save a copy without it") from None
        raise HSANError("not a readable PDF: it is damaged") from error
    text, starts = running_text(pages)
    if not text or len(scanned) > len(pages) / 2:
        raise HSANError("the PDF has no text: it is scanned, or blank. Run OCR on it first")
    if len(_UNMAPPED.findall(text)) > len(text) / 5:
        raise HSANError("the PDF's fonts do not say which characters they show. Run OCR on it first")
    if scanned:
        say(f"{name}: {len(scanned)} of {len(pages)} pages are images, not read. The first is {scanned[0]}")
    return Content(text, pages=starts)


def _read_pages(document: pdfium.PdfDocument) -> tuple[list[list[Line]], list[int]]:
    """Return each page's lines, and the numbers of the pages that are scans."""
    if len(document) > MAX_PDF_PAGES:
        raise HSANError(f"the PDF has {len(document):,} pages, and the limit is {MAX_PDF_PAGES:,}")
    pages, scanned, chars = [], [], 0
    for index in range(len(document)):
        with closing(document[index]) as page, closing(page.get_textpage()) as text:
            if (chars := chars + text.count_chars()) > MAX_DOCUMENT_CHARS:
                raise HSANError(DOCUMENT_TOO_LONG)
            if text.count_chars() < _STAMP_CHARS and _is_picture(page):
                scanned.append(index + 1)
            pages.append(list(_lines(text, page.get_height())))
    return pages, scanned


def _is_picture(page: pdfium.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area > page.get_width() * page.get_height() / 2


def _lines(page: pdfium.PdfTextPage, height: float) -> Iterator[Line]:
    text = page.get_text_range(errors="replace")
    units = end = 0  # PDFium counts in UTF-16
    for match in _LINE.finditer(text):
        start = units + _utf16_length(text[end : match.start()])
        units, end = start + _utf16_length(match[0]), match.end()
        first, last = (max(0, raw.FPDFText_GetCharIndexFromTextIndex(page, at)) for at in (start, units - 1))
        (left, y, size), (_, last_y, last_size) = _measure(page, first), _measure(page, last)
        # A footnote mark at either end is smaller and raised.
        y, size = (last_y, last_size) if size < last_size else (y, size)
        words = match[0].translate(_GLYPHS)
        words = words[:-1].replace("\xad", "") + words[-1]
        yield Line(
            words, left, page.get_charbox(last)[2], height - y, size, not 0.15 * height < y < 0.85 * height
        )


def _measure(page: pdfium.PdfTextPage, index: int) -> tuple[float, float, float]:
    """Return where a character starts on its baseline, and its size as printed."""
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetMatrix(page, index, matrix)
    return x.value, y.value, raw.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d)


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
