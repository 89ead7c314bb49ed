"""Markup other than HTML: Markdown, BBCode and bare URLs."""

import re
from collections.abc import Iterator

from .text_languages import HAN, KANA
from .text_layout import HARD_BREAK
from .text_offsets import Edit, EditedText

_BBCODE = re.compile(
    r"\[(?:img[^\[\]]*+\][^\[\]]*+\[/img|\*|/?(?:[bius]|url|color|size|font|quote|code|list|center|spoiler|email)"
    r"(?:=[^\[\]]*+)?)\]",
    re.IGNORECASE,
)
_TARGET = r"""\((?:[^\s()]|\([^\s()]*+\))*+(?: "[^"\n]{0,200}+")?\)"""
_IMAGE = re.compile(rf"!\[[^\[\]]*+\]{_TARGET}")
_LINK = re.compile(rf"\[([^\[\]]*+)\](?:{_TARGET}|\[[\w -]*+\])")
_FOOTNOTE = re.compile(r"\[(?:\^\w++\]:?|(?<=[.,”\"。，]\[)\d{1,3}\](?:\[\d{1,3}\])*+)")
_STRUCK = re.compile(r"~~(?<!~~~)[^~\s][^~\n]{0,500}+(?<! )~~(?!~)")
_ESCAPE = re.compile(r"\\(?=[*_\[\]()#.!>-])")
_EMPHASIS = re.compile(r"\*++|_++|`++")
_SPACED_LETTER = re.compile(rf"[^\W_{HAN}{KANA}]")
_MAX_EMPHASIS_CHARS = 1000

_FRONT_MATTER = re.compile(r"---\r?\n(?:(?:[\w-]++:|[ \t]++\S|- )[^\n]*+\n){1,50}+---(?=\r?\n)")
_MARKED_LINE = re.compile(r"\n[ \t]*+[>#|\[=*_`~-]")
_QUOTE_MARKS = re.compile(r"^(?:[ \t]*+>)++ ?", re.MULTILINE)
_BLOCK = re.compile(
    r"^[ \t]*+(?:(?P<unread>(?:[-=*_][ \t]*+){3,}+|(?:```|~~~)[\w+-]*+|\|[-:| \t]++"
    r"|\[[^\[\]\n]++\]: *+<?(?:http|/).*+)"
    r"(?=\r?$)|#{1,6} ++(?P<heading>.*[^\s#]).*+|\|(?P<row>.*)\|[ \t]*+(?=\r?$))",
    re.MULTILINE,
)

_URL_HINT = re.compile(r"\.(?:(?<=[wW]{3}\.)|[a-z]{2,6}/)")
_URL_CHARACTER = rf"""[^\s<>"“”‘’«»—…()\[\]{HAN}\u3000-\u30ff\uff00-\uffef]"""
_URL = re.compile(
    r"[(<]?(?<![A-Za-z\d@/-])(?:(?i:(?:https?|ftp|file)://|mailto:|www\.)"
    r"|(?<!\.)(?:[a-z\d-]++\.){1,5}(?:com|org|net|gov|edu|info|news|io|co|ly|me|tv|uk|cn|de|fr|es|eu|ca|au)/)"
    rf"(?:{_URL_CHARACTER}++|\({_URL_CHARACTER}*+\)|(?<=[/=_-])[{HAN}]++(?=[/_&?-]|\.[a-z]|\s|$))*+[)>]?"
)


def remove_markdown(edited: EditedText) -> None:
    """Remove marks and link targets. Headings and the rows of a table stand alone."""
    if "[" in edited.text:
        if "[/" in edited.text:
            edited.sub(
                _BBCODE, lambda tag: "\n\n" if tag.lower().strip("[/]")[:4] in ("*", "quot", "list") else ""
            )
        edited.sub(_IMAGE, "")
        edited.sub(_FOOTNOTE, "")
        edited.apply(_link_edits(edited.text))
    if _MARKED_LINE.search("\n" + edited.text):
        if front_matter := _FRONT_MATTER.match(edited.text):
            edited.apply([(*front_matter.span(), "")])
        edited.sub(_QUOTE_MARKS, "")
        edited.apply(_block_edits(edited.text))
    remove_urls(edited)
    if "~~" in edited.text:
        edited.sub(_STRUCK, "")
    if "\\" in edited.text:
        edited.sub(_ESCAPE, "")
    if "*" in edited.text or "_" in edited.text or "`" in edited.text:
        edited.apply(sorted(_emphasis_edits(edited.text)))


def remove_urls(edited: EditedText) -> None:
    text = edited.text
    if "://" in text or (("/" in text or "www." in text) and _URL_HINT.search(text)):
        edited.apply(map(_url_edit, _URL.finditer(text)))


def _url_edit(match: re.Match[str]) -> Edit:
    """Remove a URL with its own brackets, but not the punctuation of the sentence around it."""
    if match[0][0] + match[0][-1] in ("()", "<>"):
        return *match.span(), ""
    url = match[0].rstrip(".,;:!?'*>")
    if url.count(")") > url[1:].count("("):
        url = url[:-1].rstrip(".,;:!?'")
    return match.start() + (url[0] in "(<"), match.start() + len(url), ""


def _link_edits(text: str) -> Iterator[Edit]:
    has_references = "]: " in text
    for match in _LINK.finditer(text):
        if has_references or match[0].endswith(")"):
            yield match.start(), match.start(1), ""
            yield match.end(1), match.end(), ""


def _block_edits(text: str) -> Iterator[Edit]:
    for match in _BLOCK.finditer(text):
        if match["unread"]:
            yield *match.span(), ""
        else:
            start, end = match.span("row" if match["heading"] is None else "heading")
            yield match.start(), start, HARD_BREAK
            if match["row"]:
                yield from ((bar, bar + 1, "\n") for bar in range(start, end) if text[bar] == "|")
            yield end, match.end(), HARD_BREAK


def _emphasis_edits(text: str) -> Iterator[Edit]:
    """Remove the marks that pair up. Those of "2*3*4", "f**k" and "snake_case_name" do not."""
    opened: dict[str, list[tuple[int, int]]] = {"*": [], "_": [], "`": []}
    for match in _EMPHASIS.finditer(text):
        start, end = match.span()
        mark, stack = text[start], opened[text[start]]
        if end - start > (1 if mark == "`" else 3):
            continue
        unpaired = end - start
        while unpaired > 0 and stack and not text[start - 1].isspace():
            if not _pairs_up(text, stack[-1], (start, end)):
                break
            first, last = stack.pop()
            unpaired -= last - first
            yield first, last, ""
        if unpaired < end - start:
            yield start, end, ""
        elif text[end : end + 1].strip() and text[start - 1 : start] not in ("@", "#"):
            stack.append((start, end))


def _pairs_up(text: str, opening: tuple[int, int], closing: tuple[int, int]) -> bool:
    if closing[0] - opening[1] > _MAX_EMPHASIS_CHARS:
        return False
    if (opening[0] and _SPACED_LETTER.match(text, opening[0] - 1)) or _SPACED_LETTER.match(text, closing[1]):
        inside = text[opening[1] : closing[0]]
        return text[opening[0]] == "*" and len(inside) > 1 and inside.replace("'", "").isalpha()
    return True
