"""HTML and XML in a text: what a reader would not see, and the breaks that tags stand for.

A parser would give the words but not their offsets, and would take the "<b and c>" of plain text for a tag.
"""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from .text_languages import word_set
from .text_layout import HARD_BREAK
from .text_offsets import Edit, EditedText

_INLINE = word_set(
    "a abbr acronym b bdi bdo big cite code data dfn em font i ins kbd label mark nobr q ruby s samp small"
    " span strong sub sup time tt u var wbr"
)
_EMPTY = word_set("area base col embed img input link meta param source track")
_RAW = word_set("script style")
_UNREAD_INLINE = word_set("button del iframe noscript rp rt select strike svg template textarea")
_UNREAD = _RAW | _UNREAD_INLINE | {"head", "nav"}
_FLOWING = word_set("caption dd dt figcaption h1 h2 h3 h4 h5 h6 li p td th title")  # no line breaks in these
_REPLACEMENTS = {
    **dict.fromkeys(_INLINE | _UNREAD, ""),
    **dict.fromkeys(_EMPTY, " "),
    **dict.fromkeys(
        _FLOWING
        | word_set(
            "address article aside audio body details dl fieldset figure footer form head header hr html"
            " legend main menu nav ol option section summary table tbody tfoot thead tr ul video"
        ),
        HARD_BREAK,
    ),
    # Converters put each line or page of a PDF in one of these, so a sentence may run on past them.
    **dict.fromkeys(word_set("blockquote center div p pre"), "\n\n"),
    **dict.fromkeys(word_set("br td th"), "\n"),
}

# A failed scan passes a "<" only inside quotes, so at most three cover any character: the time is linear.
_TAG = re.compile(
    r"<(?:(?P<closing>/)?(?P<name>[A-Za-z][\w:.-]*+)"
    r"""(?P<attributes>(?=[\s/>])(?:(?:[^<>"']++|"[^"]*+"|'[^']*+')*+(?=>)|[^<>]*+))>"""
    r"|(?P<comment>!--)|!\[CDATA\[|(?:!(?i:doctype)|!\[|\?[a-z])[^<>]*+>)"
)
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:.-]*+)\s*+>")
_RAW_END = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in _RAW}
_ASSIGNMENT = re.compile(r"\s++[\w:-]++=")
_QUOTED_VALUE = re.compile(r"""=\s*+(?:"[^"]*+"|'[^']*+')""")
_HIDDEN = re.compile(r"display:\s*+none|visibility:\s*+hidden")
_NEXT_ELEMENT = re.compile(r"\s*+<[A-Za-z]")
_SPACE = re.compile(r"\s*+")
_LINE_BREAK = re.compile(r"[\r\n]\s*+")
_CDATA_END = re.compile(r"\]\]>")
_ENTITY = re.compile(r"&(?:(?:amp;){0,2}(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});|nbsp)")


def remove_html(edited: EditedText) -> None:
    """Remove tags and unseen elements, and decode entities."""
    had_cdata = "<![CDATA[" in edited.text
    had_tags = "<" in edited.text and edited.apply(_tag_edits(edited.text))
    if had_cdata:
        edited.sub(_CDATA_END, "")
    if "&" in edited.text:
        escaped = "&lt;" in edited.text and (not had_tags or "&lt;/" in edited.text)
        if edited.sub(_ENTITY, _decode) and escaped:  # feeds hold their HTML escaped
            edited.apply(_tag_edits(edited.text))


def _decode(entity: str) -> str:
    name = entity[1:].replace("amp;", "") or "amp;"
    known = name[0] == "#" or name in html5
    return unescape(f"&{name}") if known else entity


def _tag_edits(text: str) -> Iterator[Edit]:
    position, flowing = 0, False
    for start, end, name, closing, skipped in _tags(text):
        if flowing:
            yield from ((*match.span(), " ") for match in _LINE_BREAK.finditer(text, position, start))
        replacement = _REPLACEMENTS.get(name)
        if replacement is None:  # XML: fields follow each other, and annotations lie within the text
            replacement = "\n" if closing and _NEXT_ELEMENT.match(text, end) else ""
        elif closing and not replacement and _are_apart(text, start, end):
            replacement = " "
        if replacement not in ("", " "):
            end = _SPACE.match(text, end).end()  # type: ignore[union-attr]
            if name in ("td", "th") and closing:
                replacement = " "
            if name != "br" and not skipped:
                flowing = name in _FLOWING and not closing
        yield start, end, replacement
        position = end


def _are_apart(text: str, start: int, end: int) -> bool:
    """Whether a closing tag and the next are two links, or two sentences, that only a style sheet spaces."""
    if text.startswith("</a><a ", start):
        return True
    return (
        text.endswith((".", "!", "?"), 0, start)
        and text[end : end + 1] == "<"
        and text[end + 1 : end + 2].isalpha()
    )


def _tags(text: str) -> Iterator[tuple[int, int, str, bool, bool]]:
    """Each tag's start, end and name, whether it closes, and whether it spans a whole unseen element."""
    last_closed = {match[1].lower(): match.end() for match in _CLOSING_TAG.finditer(text)}
    last_comment = text.rfind("-->")
    position = 0
    while match := _TAG.search(text, position):
        start, position = match.span()
        name, attributes = (match["name"] or "").lower(), match["attributes"]
        if not name:
            if match["comment"] and last_comment >= start + 2:
                position = text.index("-->", start + 2) + 3
            yield start, position, "", False, True
        elif match["closing"]:
            yield start, position, name, True, False
        elif _is_tag(name, attributes, name in last_closed):
            opened = position
            if (
                not attributes.endswith("/")
                and name not in _EMPTY
                and _is_unseen(text, start, name, attributes)
            ):
                if last_closed.get(name, 0) > position:
                    position = _element_end(text, position, name, last_closed[name])
                elif name in _RAW and (attributes or last_closed):  # the page was cut off
                    position = len(text)
            yield start, position, name, False, position > opened


def _is_tag(name: str, attributes: str, closed: bool) -> bool:
    """Tell a tag from the angle brackets of "x <y and z> 2", "<Titanic>" or "<b and c>"."""
    if closed or attributes.strip() == "/" or _QUOTED_VALUE.search(attributes):
        return True
    return name in _REPLACEMENTS and (not attributes.strip() or _ASSIGNMENT.match(attributes) is not None)


def _is_unseen(text: str, start: int, name: str, attributes: str) -> bool:
    if name in _UNREAD or (name == "sup" and text.endswith(tuple('.,"”。，'), 0, start)):  # a footnote's mark
        return True
    if name in ("html", "body") or not ("hidden" in attributes or "none" in attributes):
        return False
    return bool(_HIDDEN.search(attributes)) or "hidden" in _QUOTED_VALUE.sub(" ", attributes).split()


def _element_end(text: str, position: int, name: str, limit: int) -> int:
    """The end of the element that was opened before `position`. Its last possible end is `limit`."""
    if name in _RAW:
        return match.end() if (match := _RAW_END[name].search(text, position)) else limit
    depth = 1
    for match in _TAG.finditer(text, position, limit):
        if (match["name"] or "").lower() == name and not match["attributes"].endswith("/"):
            depth += -1 if match["closing"] else 1
            if not depth:
                return match.end()
    return limit
