"""From the lines of printed pages to paragraphs that run on over lines, hyphens, columns and pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_SENTENCE_END = re.compile(r"[.!?:。！？：…][\"'”’」』)）]*$")
_BULLET = re.compile(r"[•▪◦●■\uf0b7]|[-–*] |\d{1,2}[.)] |[一二三四五六七八九十\d]+、")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_COMPOUND = re.compile(
    r"^(well|self|half|high|low|long|short|state|two|three|four|five)-|-(based|owned|backed|run|old|year|term)\b"
)
# With digits as "#": a page number, or the date and the address that a browser prints.
_FOLIO = re.compile(
    r"(?i)[-–— ]*(page |第 ?)?#( ?(/|of) ?#| ?页.{0,8})?[-–— ]*|(https?|file)://\S+( #/#)?|#/#/#,? #:#.*"
)


class Line(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    """From the top of the page."""
    size: float
    near_edge: bool


def running_text(pages: Sequence[Sequence[Line]]) -> tuple[str, tuple[int, ...]]:
    """Return the text without headers and footers, and the offset at which each page starts."""
    pages = [_whole_lines(page) for page in pages]
    steps = [(b.y - a.y) / a.size for page in pages for a, b in pairwise(page) if 0 < a.size / 2 < b.y - a.y]
    # The lower quartile, since in short paragraphs most steps are from one to the next.
    spacing = sorted(steps)[len(steps) // 4] if steps else 1.2
    pages = _without_margins(pages, spacing)
    words = {word for page in pages for line in page for word in _WORD.findall(line.text.lower())}
    parts: list[str] = []
    starts, length = [], 0
    previous, fill = None, 0.0
    for page in pages:
        start = None
        for line, next_fill in zip(page, _fills(page), strict=True):
            if previous:
                joint = "\n\n"
                if not _starts_paragraph(previous, fill, line, spacing, same_page=start is not None):
                    joint = _joint(previous.text, line.text)
                    if _splits_word(previous.text, line.text, words):
                        parts[-1], length = parts[-1][:-1], length - 1
                parts.append(joint)
                length += len(joint)
            start = length if start is None else start
            parts.append(line.text)
            length += len(line.text)
            previous, fill = line, next_fill
        starts.append(length if start is None else start)
    return "".join(parts), tuple(starts)


def _without_margins(pages: Sequence[Sequence[Line]], spacing: float) -> list[list[Line]]:
    """Drop page numbers, and lines that stand apart at the same place on several pages."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "#", line.text), round(line.y / 4)

    outer = [set(_outer_lines(page, spacing)) for page in pages]
    counts = Counter(found for lines in outer for found in set(map(key, lines)))
    return [
        [
            line
            for line in page
            if not (line in lines and (counts[key(line)] > 1 or _FOLIO.fullmatch(key(line)[0])))
        ]
        for page, lines in zip(pages, outer, strict=True)
    ]


def _outer_lines(page: Sequence[Line], spacing: float) -> Iterator[Line]:
    """Yield up to three lines at the top, and at the bottom, that a gap parts from the rest."""
    ordered = sorted(page, key=lambda line: line.y)
    for lines in (ordered[:4], ordered[::-1][:4]):
        for count, (line, inner) in enumerate(pairwise(lines), 1):
            if not line.near_edge:
                break
            smaller = line.size < 0.9 * inner.size
            if smaller or abs(inner.y - line.y) > 1.3 * min(spacing, 2) * line.size:
                yield from lines[:count]


def _whole_lines(page: Sequence[Line]) -> list[Line]:
    """PDFium cuts a line where glyphs overlap, as Chinese punctuation does."""
    lines: list[Line] = []
    for line in page:
        last = lines[-1] if lines else None
        if last and abs(line.y - last.y) < last.size / 2 and abs(line.left - last.right) < last.size:
            lines[-1] = last._replace(
                text=last.text + _joint(last.text, line.text) + line.text, right=line.right
            )
        else:
            lines.append(line)
    return lines


def _fills(page: Sequence[Line]) -> list[float]:
    """How much of its column each line fills. A column ends with its longest line, or at the next one."""
    rights: dict[tuple[int, int], float] = defaultdict(float)
    lefts: dict[int, set[int]] = defaultdict(set)
    for line in page:
        kind = round(line.left / 30), round(line.size / 2)
        rights[kind] = max(rights[kind], line.right)
        lefts[round(line.y / 20)].add(round(line.left))
    fills = []
    for line in page:
        like = (
            rights[round(line.left / 30) + a, round(line.size / 2) + b]
            for a, b in product((-1, 0, 1), repeat=2)
        )
        beside = (left for left in lefts[round(line.y / 20)] if left > line.right)
        fills.append((line.right - line.left) / max(min([max(like), *beside]) - line.left, 1))
    return fills


def _starts_paragraph(previous: Line, fill: float, line: Line, spacing: float, same_page: bool) -> bool:
    ended = bool(_SENTENCE_END.search(previous.text))
    if not ended and line.text[0].islower():
        return False
    resized = abs(line.size - previous.size) > 0.15 * max(line.size, previous.size)
    # A step up is to the next column.
    gap = same_page and line.y - previous.y > 1.25 * spacing * max(line.size, previous.size)
    return resized or gap or bool(_BULLET.match(line.text)) or fill < (0.85 if ended else 0.65)


def _joint(before: str, after: str) -> str:
    hyphen = before.endswith(("-", "‐", "—", "\xad")) and not before[-2:-1].isspace()
    return (
        ""
        if hyphen
        or _UNSPACED.search(before[-1:].strip("”’") or before[-2:])
        or _UNSPACED.match(after.lstrip("“”"))
        else " "
    )


def _splits_word(before: str, after: str, words: set[str]) -> bool:
    """Whether the last hyphen of a line is the typesetter's, and not the word's own."""
    head, tail = re.search(r"([^\W\d_]+)[-‐\xad]$", before[-60:]), _WORD.match(after)
    if not (head and tail and tail[0][0].islower()):
        return before.endswith("\xad")
    hyphenated = f"{head[1]}-{tail[0]}".lower()
    return hyphenated.replace("-", "", 1) in words or not (
        hyphenated in words or _COMPOUND.search(hyphenated)
    )
