"""Undoing the layout of a page: wrapped lines are joined; page numbers, running headers and bullets go."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from .text_languages import HAN, KANA, word_set
from .text_offsets import Edit, EditedText

HARD_BREAK = "\u2029"
"""A break that no sentence crosses, such as the end of a heading."""

# What lies between two lines, from the weakest to the strongest.
_NEWLINE, _BLANK_LINE, _NEW_PAGE, _HARD = range(4)

_MAX_WIDTH = 140  # in characters: longer lines are paragraphs
_MAX_HEADER_CHARS, _MAX_HEADER_LINES = 100, 5

_CLOSERS = "\"'”’“»«)]」』） "
_STOPS = tuple(".!?…。！？｡")
_UNSPACED = re.compile(f"[{HAN}{KANA}]")
_INNER_STOP = re.compile(r"[^\W\d_]{4}[.!?][\"”’]? \w|[。，]\w")
_TITLE = re.compile(r"(?:Mrs?|Ms|Dr|Prof|Gen|Gov|Sen|Rep|Lt|Col|Sgt|Capt|Sra?|Mme|M)\.")

# Words that do not end a sentence. With a capital, the second kind may end a headline: "Minister Steps In".
_OPEN_IN_ANY_CASE = word_set(
    "the an of to that and or not was were has have had been with from whether never than its their"
    " los las del que una les une des aux qui und dass eine einen einem einer dem"
)
_OPEN = _OPEN_IN_ANY_CASE | word_set(
    "a in on at by for is said are but as into which whose between against de el la en y por para con al le"
    " du et à au dans sur pour par der das den von im mit für zum zur vom des"
)
# A headline seldom has a comma or a full stop, and a line of wrapped prose seldom lacks one.
_OPEN_CHINESE = re.compile(rf"(?:[不未没沒]|[没沒]有|已[经經]|否[认認]了|(?<=.{{8}})[，。].*[{HAN}])\Z")
_TAKES_CLAUSE = re.compile(
    r"\bha(?:s|ve|d) (?:\w+ly )?(?:denied|dismissed|rejected|claimed)\Z", re.IGNORECASE
)
_CLAUSE = re.compile(r"that (?:the|an?) ", re.IGNORECASE)
_LOWER_IN_TITLES = word_set("a an the of to in on at by for and or as but vs with from de la")
_PRONOUN = re.compile(r"(?:i|you|he|she|we|they)\b")
_OPENERS = word_set("The A An It He She They We There This These In On At But However By")

_PAGE = (
    r"(?:(?:page|pg\.?|p\.|seite|página|pág\.) ?\d{1,4}(?: ?(?:of|/|von|de|sur) ?\d{1,4})?"
    r"|第 ?[\d一二三四五六七八九十]{1,4} ?[页頁](?:[ ,，/]{0,3}共 ?\d{1,4} ?[页頁])?)"
)
_PAGE_LABEL = re.compile(
    rf"[-–—=*\[(<（ ]*+(?:{_PAGE}|\d{{1,3}} (?:of|von|de|sur) \d{{1,3}}|(?:page break|new page|next page)"
    r"|(?:story |article )?continue[ds](?: below| (?:on|from) (?:next page|previous page|page \d+))?"
    r"|advertisement|[下上][转接]第?\w{1,3}[页版])[-–—=*\])>） ]*+|[-–—] ?\d{1,4} ?[-–—]"
    rf"|.*(?:[|·•–—-] ?|\s\s|\t){_PAGE}|{_PAGE}(?: ?[|·•–—]| -|\s\s|\t).*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[\[(]?\d{1,3}(?: ?/ ?\d{1,3})?[\])]?|[ivx]{1,5}")
_DIGITS = re.compile(r"\d+")
_BULLET = re.compile(r"(?:[-*+]\s|[•◦▪▫‣●■\uf0b7]|(\d{1,2})[.)]\s)\s*+(?:\[[ xX]\] )?(?=\S)")
_COMPOUND = re.compile(r"\b[^\W\d_]++-[^\W\d_]++")
_HYPHENATED = word_set("self well non anti ex so long high low far half vice")


@dataclass(slots=True)
class _Line:
    text: str  # without the space around it
    start: int
    gap: int  # what comes before it

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def unwrap(edited: EditedText) -> None:
    """Leave only the line breaks that end a sentence, a heading or an item of a list."""
    lines = _lines(edited.text)
    if len(lines) < 2:
        return
    bullets = _remove_bullets(lines)
    body = _without_furniture(lines)
    plain = all(not line.text[0].islower() and _ends_plainly(line.text) for line in body)
    if bullets or len(body) < len(lines) or not plain:
        edited.apply(_Page(edited.text, body).edits())


def _lines(text: str) -> list[_Line]:
    lines, position, gap = [], 0, _BLANK_LINE
    for raw in text.splitlines(keepends=True):
        if stripped := raw.strip():
            lines.append(_Line(stripped, position + raw.index(stripped[0]), gap))
            gap = _NEWLINE
        else:
            gap = max(gap, _BLANK_LINE)
        if raw[-1] in "\f\u2029":
            gap = max(gap, _NEW_PAGE if raw[-1] == "\f" else _HARD)
        position += len(raw)
    return lines


def _is_closed(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _ends_plainly(line: str) -> bool:
    """Whether `line` ends with a stop that cannot be an abbreviation's."""
    return _is_closed(line) and (line[-1] != "." or line[-5:-1].islower())


def _is_open(line: str) -> bool:
    """Whether the last word or mark asks for more."""
    if line[-1] in ",&，、":
        return True
    if line[-1] > "\u3000":
        return _OPEN_CHINESE.search(line, max(0, len(line) - 40)) is not None
    word = line[-12:].split()[-1].lstrip("\"'“‘(")
    return word in _OPEN or word.lower() in _OPEN_IN_ANY_CASE or _TITLE.fullmatch(word) is not None


def _case(line: str) -> str:
    """How a line is capitalised: "upper", "title", "none" in a script without capitals, or "sentence"."""
    if _UNSPACED.search(line):
        return "none"
    if line.isupper():
        return "upper"
    lower = (word for word in line.split() if word[0].islower())
    return "title" if _LOWER_IN_TITLES.issuperset(lower) else "sentence"


def _remove_bullets(lines: list[_Line]) -> bool:
    """Take the marks off the items of lists. A dash or number that wrapping moved to the margin stays."""
    marks = {index: mark for index, line in enumerate(lines) if (mark := _BULLET.match(line.text))}
    numbers = {int(mark[1]) for mark in marks.values() if mark[1]}
    number, last = 0, None
    for index, mark in marks.items():
        line, before = lines[index], lines[index - 1].text
        if _PAGE_LABEL.fullmatch(line.text, 0, _MAX_HEADER_CHARS):
            continue
        if mark[1]:
            if not (int(mark[1]) == number + 1 > 1 or (mark[1] == "1" and 2 in numbers)):
                continue
            number = int(mark[1])
        elif mark[0][0] == "-" and line.gap == _NEWLINE:
            in_list = index + 1 in marks or (last is not None and index - last <= 2)
            if not (in_list or _is_closed(before) or before[-1] in ":："):
                continue
        lines[index], last = _Line(line.text[mark.end() :], line.start + mark.end(), _HARD), index
    return last is not None


def _without_furniture(lines: list[_Line]) -> list[_Line]:
    """The lines of the text itself. One that follows furniture starts a new page."""
    numbers = {index for index in range(len(lines)) if _is_page_number(lines, index)}
    turns = numbers | {index for index, line in enumerate(lines) if line.gap == _NEW_PAGE}
    furniture = numbers | _repeated_headers(lines, turns)
    for index in range(len(lines) - 2):
        if index not in furniture and (lines[index + 1].gap or index + 1 in furniture):
            furniture.update(_interruption(lines, index, furniture))
    body, gap = [], _NEWLINE
    for index, line in enumerate(lines):
        if index in furniture:
            gap = max(gap, _NEW_PAGE, line.gap)
        else:
            body.append(_Line(line.text, line.start, max(gap, line.gap)) if gap else line)
            gap = _NEWLINE
    return body


def _is_page_number(lines: list[_Line], index: int) -> bool:
    line = lines[index]
    if len(line.text) > _MAX_HEADER_CHARS:
        return False
    if not _NUMBER.fullmatch(line.text):
        if line.text.islower() and line.text.isalpha():  # the last word of a wrapped paragraph
            return False
        return not _is_closed(line.text) and _PAGE_LABEL.fullmatch(line.text) is not None
    before = lines[index - 1].text if index else ""
    after = lines[index + 1] if index + 1 < len(lines) else _Line("", 0, _BLANK_LINE)
    gaps = (line.gap, after.gap)
    if _NEW_PAGE in gaps:
        return True
    if (
        _HARD in gaps
        or before.endswith((":", "："))
        or _NUMBER.fullmatch(before)
        or _NUMBER.fullmatch(after.text)
    ):
        return False  # a table's cell, or the answer to a label
    if min(gaps) == _BLANK_LINE or (max(gaps) == _BLANK_LINE and after.text[:1].islower()):
        return True
    return after.text[:9].partition(" ")[0] in ("the", "that", "a", "an", "not", "been")


def _may_be_header(line: str) -> bool:
    return len(line) <= _MAX_HEADER_CHARS and not (line[0].islower() or _is_open(line))


def _repeated_headers(lines: list[_Line], turns: set[int]) -> set[int]:
    """The short lines that recur beside most turns of the page, the same but for their numbers."""
    near = {
        index: _DIGITS.sub("0", lines[index].text)
        for turn in turns
        for index in range(max(0, turn - 2), min(len(lines), turn + 3))
        if _may_be_header(lines[index].text) and not _is_closed(lines[index].text)
    }
    counts = Counter(near.values())
    return {index for index, text in near.items() if counts[text] >= max(2, len(turns) / 5) and text != "0"}


def _interruption(lines: list[_Line], index: int, furniture: set[int]) -> range:
    """The header and footer lines between an unfinished line and the rest of its sentence."""
    before = lines[index].text
    if _is_closed(before):
        return range(0)
    found, turned = range(0), False
    for last in range(index + 1, min(len(lines) - 1, index + 1 + _MAX_HEADER_LINES)):
        line, after = lines[last], lines[last + 1]
        if _HARD in (line.gap, after.gap):
            break
        turned = turned or last in furniture or _NEW_PAGE in (line.gap, after.gap)
        resumes = after.text[0].islower()
        if last not in furniture:
            case = _case(line.text)
            apart = after.gap > _NEWLINE or last + 1 in furniture
            if not _may_be_header(line.text) or (_is_closed(line.text) and "©" not in line.text):
                break
            if case in ("sentence", "none") and not (
                apart and len(line.text) < (20 if case == "none" else 60)
            ):
                break
            if not apart and _is_open(before) and case == "title" and not _DIGITS.search(line.text):
                break  # more likely a name: "denied that / Mayor Ann Lee / had quit"
            if apart and resumes and _case(before) == "sentence":  # a page without a number
                turned = turned or _is_masthead(line.text, before, after.text)
            long = len(before) > len(line.text) and case != "sentence"
            resumes = resumes or (apart and (_is_open(before) or (long and last > index + 1)))
        elif found:
            resumes = True
        if turned and (resumes or (last in furniture and _is_open(before))):
            found = range(index + 1, last + 1)
    return found


def _is_masthead(line: str, before: str, after: str) -> bool:
    """Whether a line that stands apart in mid-sentence is a header, not one of its names or dates."""
    if (line.isupper() and " " in line) or any(mark in line for mark in "|©·•"):
        return True
    if _case(line) != "title":
        return False
    more_than_a_date = not _is_open(before) or sum(word[0].isalpha() for word in line.split()) > 2
    return after.startswith("that ") or (more_than_a_date and _DIGITS.search(line) is not None)


class _Page:
    """Decides which of a text's line breaks only wrap a sentence."""

    def __init__(self, text: str, lines: list[_Line]) -> None:
        self.text, self.lines = text, lines

    def edits(self) -> Iterator[Edit]:
        if not self.lines:
            yield 0, len(self.text), ""
            return
        if self.lines[0].start:
            yield 0, self.lines[0].start, ""
        for (line, after), wrapped in zip(pairwise(self.lines), self._wraps(), strict=True):
            if wrapped:
                yield self._join(line, after)
            elif not self.text[line.end : after.start].isspace():
                yield line.end, after.start, "\n"
        if self.text[self.lines[-1].end :].strip():
            yield self.lines[-1].end, len(self.text), ""

    def _wraps(self) -> list[bool]:
        """For each line but the last, whether its sentence goes on. Later lines are decided first."""
        wraps = [False] * len(self.lines)
        for index in reversed(range(len(self.lines) - 1)):
            wraps[index] = self._goes_on(self.lines[index], self.lines[index + 1], wraps[index + 1])
        return wraps[:-1]

    def _goes_on(self, line: _Line, after: _Line, after_goes_on: bool) -> bool:
        text, rest = line.text, after.text
        if after.gap == _HARD:
            return False
        if after.gap == _BLANK_LINE:
            return not _is_closed(text) and self._crosses_blank_line(text, rest, after_goes_on)
        if rest[0].islower() or _is_open(text) or rest[0] in ",;)，。、；）":
            return True
        if _is_closed(text):  # "U.S." may end a full line; the sentence splitter decides
            return text[-1] == "." and not text[-4:-1].islower() and self._is_full(text, rest)
        if text[-1] in "-‐" and text[-2:-1].isalnum():
            return True
        if _CLAUSE.match(rest) or (text[-1] in "dD" and _TAKES_CLAUSE.search(text[-40:])):
            return True
        if after.gap == _NEWLINE and len(text) > _MAX_WIDTH:
            return False
        case, next_case = _case(text), _case(rest[:_MAX_WIDTH])
        first = line.gap > _NEWLINE  # in its paragraph, so perhaps a headline
        if next_case == "sentence" and rest.partition(" ")[0] in _OPENERS:
            return not first and case == "sentence" and self._is_full(text, rest)
        if after.gap == _NEW_PAGE:
            return case == next_case or case == "sentence" or not first
        if _NUMBER.fullmatch(rest):
            return after_goes_on and case == "sentence"
        if case in ("upper", "title"):
            is_prose = after_goes_on or _INNER_STOP.search(rest) or rest.rstrip(_CLOSERS).endswith(".")
            if case == next_case and is_prose and " " in text and rest[:3] not in ("By ", "BY "):
                return True
            if case != next_case and first and "," not in text + rest.partition(" ")[0]:
                return False
        return self._is_full(text, rest)

    def _crosses_blank_line(self, text: str, rest: str, after_goes_on: bool) -> bool:
        """Double spacing and unnumbered pages put blank lines in a sentence. A chat's messages stay apart."""
        if not rest[:3].islower() or not rest[0].islower():  # "iPhone" may start a sentence
            cut = text.endswith((" the", " an", " of", *"不未没沒")) or (
                text.endswith(" that") and _is_closed(rest)
            )
            return cut or (_is_open(text) and self._is_full(text, rest))
        if (_is_open(text) and text[-1] != ",") or text[-1] in "-‐":
            return self._has_stops
        if self._has_stops and self._is_full(text, rest):
            return True
        finished = after_goes_on or _is_closed(rest) or _INNER_STOP.search(rest) is not None
        cased = self._has_capitals and not _PRONOUN.match(rest)
        return finished and cased and text.count(" ") >= 2

    def _is_full(self, line: str, after: str) -> bool:
        return self._width > 0 and _fills(line, after, self._width)

    @cached_property
    def _width(self) -> int:
        """The width that the text was wrapped to, or 0 if nothing shows that it was."""
        lengths = sorted(len(line.text) for line in self.lines)
        left = 0.2 * sum(lengths)
        for width in reversed(lengths):  # four fifths of the text are in lines no longer than this
            if (left := left - width) < 0:
                break
        if width > _MAX_WIDTH:
            return 0
        unfinished = [
            (a.text, b.text) for a, b in pairwise(self.lines) if b.gap != _HARD and not _is_closed(a.text)
        ]
        full = [(line, after) for line, after in unfinished if _fills(line, after, width)]
        sure = sum(
            after[0].islower() or _is_open(line) or bool(_INNER_STOP.search(line)) for line, after in full
        )
        if len(full) < 2:
            return 0
        if 3 * sure >= len(full):
            return width
        even = all(_case(line) != "sentence" and len(line) >= width - 1 for line, _ in full)
        return width if even and len(full) == len(unfinished) and _is_closed(self.lines[-1].text) else 0

    def _join(self, line: _Line, after: _Line) -> Edit:
        """The edit that joins two lines. A hyphen goes if it only broke a word."""
        if line.text[-1] not in "-‐" or not line.text[-2:-1].isalnum():
            edges = line.text[-1] + after.text[0]
            unspaced = _UNSPACED.search(line.text[-20:]) and (max(edges) > "\u3000" or edges[1].isdigit())
            return line.end, after.start, "" if unspaced else " "
        head, tail = line.text[-40:-1].split()[-1], after.text[:40].split()[0].rstrip(".,;:!?\"'”’)")
        if tail in ("and", "or", "und", "oder"):  # "pre- and post-war"
            return line.end, after.start, " "
        broken = head[-1].isalpha() and tail[:1].isalpha() and (tail[0].islower() or (head + tail).isupper())
        if broken and head.lower() not in _HYPHENATED and f"{head}-{tail}".lower() not in self._compounds:
            return line.end - 1, after.start, ""
        return line.end, after.start, ""

    @cached_property
    def _has_stops(self) -> bool:
        return any(_is_closed(line.text) for line in self.lines)

    @cached_property
    def _has_capitals(self) -> bool:
        return not self.text.islower()

    @cached_property
    def _compounds(self) -> set[str]:
        return set(_COMPOUND.findall(self.text.lower()))


def _fills(line: str, after: str, width: int) -> bool:
    """Whether the next word would not have fitted on the line, give or take a proportional font."""
    word = 1 if _UNSPACED.search(after, 0, 8) else len(after[:30].partition(" ")[0]) + 1
    return len(line) + word > 0.85 * width and len(line) <= 1.3 * width
