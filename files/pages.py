"""Saved web pages: the headline and the article, with the outlet and the date."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from ..errors import HSANError
from .content import Content
from .limits import MAX_PAGE_ELEMENTS
from .page_clutter import find_headline, find_standfirst, remove_clutter, split_title, text_of
from .text import find_encoding

with warnings.catch_warnings(action="ignore"):  # about proxies, though we fetch nothing
    import trafilatura

# Only a date that the page gives as its own. A wider search finds one in any copyright line.
_DATES = {"original_date": True, "extensive_search": False, "max_date": "2100-01-01"}
# lxml parses these, but then refuses to move the text that holds them.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[1-8]|1[124-9]|2\d|3[01]);|&#x0*1?[\da-f];", re.I
)
_INLINE = ("hi", "ref", "del", "code")


def read_page(path: Path, encoding: str | None) -> Content:
    html = path.read_bytes().decode(find_encoding(path, encoding, is_page=True), "replace")
    if html.count("<") > 2 * MAX_PAGE_ELEMENTS:
        raise HSANError(f"the page has more than the limit of {MAX_PAGE_ELEMENTS:,} elements")
    html = _CONTROL.sub(" ", unicodedata.normalize("NFC", html))
    try:
        return _extract(html)
    except (HSANError, MemoryError):
        raise
    except Exception as error:  # whatever lxml makes of a broken page, the other files go on
        raise HSANError(f"not a readable web page ({error})") from error


def _extract(html: str) -> Content:
    tree = trafilatura.load_html(
        html if re.search("(?i)<html", html) else f"<html><body>{html}</body></html>"
    )
    if tree is None:
        raise HSANError("not a readable web page")
    metadata = trafilatura.extract_metadata(tree, date_config=dict(_DATES))
    titles = [*tree.xpath("//meta[@property='og:title']/@content"), *tree.xpath("//head/title/text()")]
    title = titles[0] if titles else metadata.title or ""
    heading = find_headline(tree, title)
    headline = max(split_title(title), key=len) if heading is None else text_of(heading)
    remove_clutter(tree, heading)

    options = trafilatura.settings.Extractor(comments=False)
    if len(headline.encode()) > 2 * len(headline):
        options.min_extracted_size //= 3  # Chinese is terse, and below this the whole page is taken
    article: Any = trafilatura.bare_extraction(tree, options=options)
    blocks = [block for block in _blocks(article.body) if block != headline] if article else []
    if heading is not None:
        body = " ".join(" ".join(blocks).split())
        blocks[:0] = takewhile(lambda text: text[:40] not in body, find_standfirst(heading))
    if not blocks:
        raise HSANError("the page has no article. If a script fills it in, save it from a browser, or as PDF")
    return Content(
        "\n\n".join(filter(None, [headline, *blocks])), headline or None, metadata.sitename, metadata.date
    )


def _blocks(body: Any) -> Iterator[str]:
    """Yield paragraphs, list items and table rows. trafilatura's own text marks the last two up."""

    def pieces(element: Any) -> Iterator[str]:
        inline = element.tag in _INLINE or (element.tag == "p" and _is_alone_in_cell(element))
        edge = "" if inline else "\t" if element.tag == "cell" else "\n"
        yield edge + re.sub(r"[ \t\r\n\xa0]+", " ", element.text or "")
        for child in element:
            yield from pieces(child)
        yield edge + re.sub(r"[ \t\r\n\xa0]+", " ", element.tail or "")

    for line in "".join(pieces(body)).split("\n"):
        if cells := [cell.strip() for cell in line.split("\t") if cell.strip()]:
            yield re.sub("  +", " ", "\t".join(cells))


def _is_alone_in_cell(paragraph: Any) -> bool:
    return paragraph.getparent().tag == "cell" and len(paragraph.getparent()) == 1
