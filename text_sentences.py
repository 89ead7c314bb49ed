"""Sentences of English and unspaced Chinese text, as character offsets, in time linear in the text."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

MAX_SENTENCE_BYTES = 400
"""Longer sentences are split into clauses. UTF-8 bytes weigh both languages about as a tokenizer does."""

HAN = r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_WIDE = HAN + r"\u3000-\u303f\uff01-\uff65“”‘’"

_BREAK = re.compile(
    r"(?P<wide>[。！？｡]+(?: ?[”’」』）])*)"
    r"""|(?P<stop>(?<![.!?…])[.!?…]++(?:["'”’)\]]| ''| ”)*+)(?=\s|$|[""" + HAN + "])"
    r"|(?P<line>[\n\r\v\f\x85\u2028\u2029]\s*)"
    r"|(?P<paragraph>-EOP- ?\.)"
)
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[a-z]|mrs?|ms|dr|prof|st|mt|gen|gov|sen|rep|rev|lt|col|sgt|capt|maj|adm|jr|sr|vs|approx"
    r"|jan|feb|aug|sept?|oct|nov|dec)$",
    re.IGNORECASE,
)
_AMBIGUOUS = re.compile(r"\b(?:inc|corp|co|ltd|no|etc|mar|apr|jun|jul|calif|fla|dept|ave)$", re.IGNORECASE)
_OPEN_LINE = re.compile(
    r"(?:[,，、]|\b(?:the|an?|of|to|in|on|at|by|for|from|with|that|and|or|not|is|was|has|had|said))[ \t]*$"
)
# A headline seldom has a comma or a full stop, and a line of wrapped prose seldom lacks one.
_OPEN_CHINESE_LINE = re.compile(rf"(?:[不未没沒]|(?<=[^\r\n]{{8}})[，。][^\r\n]*[{HAN}])\Z")
_CLAUSE_ENDS = (re.compile(r"[;；]"), re.compile(r"[，：、]|[,:](?=\s)"), re.compile(r"\s"))
_CONTENT = re.compile(r"[^\W_]")
_INSIDE_WORD = re.compile(rf"[^\W_{HAN}\u3040-\u30ff]{{2}}")
_PADDING = " \t\n\r\v\f\x85\xa0\u2028\u2029\u3000\ufeff\u200b"

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u2060\ufeff\ud800-\udfff]", ""),
        (r"\s+", " "),
        (rf"(?<=[{HAN}]) (?=[{_WIDE}\d])|(?<=[{_WIDE}\d]) (?=[{HAN}])", ""),
        (r"`` ?| ?''", '"'),
        (r"-LRB-", "("),
        (r"-RRB-", ")"),
        (r"(?<=[^\W_])_(?=[^\W_])", "-"),
        (r" (?=[,.;:!?%)](?:[ \"]|$)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[($]) ", ""),
    )
]


def split_sentences(text: str) -> list[Span]:
    """Return the (start, end) of each sentence of `text`, without the space around it."""
    spans: list[Span] = []
    start = 0
    for match in _BREAK.finditer(text):
        if _ends_sentence(text, match):
            spans.extend(_clauses(text, start, match.start() if match["paragraph"] else match.end()))
            start = match.end()
    spans.extend(_clauses(text, start, len(text)))
    return spans


def tidy(text: str) -> str:
    """Return `text` as the model reads it: on one line, with the marks of a tokeniser undone."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()


def tidy_offsets(text: str) -> list[int]:
    """For each character of `tidy(text)`, its offset in `text`."""
    offsets = list(range(len(text)))
    for pattern, replacement in _REWRITES:
        for match in reversed(list(pattern.finditer(text))):
            offsets[match.start() : match.end()] = [offsets[match.start()]] * len(replacement)
        text = pattern.sub(replacement, text)
    return offsets[len(text) - len(text.lstrip()) : len(text.rstrip())]


def whole_words(text: str, start: int, end: int) -> Span:
    """Drop the spaces around text[start:end], and widen it to whole words in scripts that space them."""
    while start < end - 1 and text[start].isspace():
        start += 1
    while start < end - 1 and text[end - 1].isspace():
        end -= 1
    while start > 0 and _INSIDE_WORD.match(text, start - 1):
        start -= 1
    while _INSIDE_WORD.match(text, end - 1):
        end += 1
    return start, end


def is_blank(text: str) -> bool:
    """Whether `text` has no letter or digit."""
    return _CONTENT.search(text) is None


def language_of(text: str) -> str:
    """Return "zh" if a fair part of `text` is Chinese, else "en". A name in Chinese does not count."""
    sample = text[:5000]
    return "zh" if 3 * len(re.findall(f"[{HAN}]", sample)) > len(re.findall("[A-Za-z]", sample)) else "en"


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - 12) : match.start()]
    after = text[match.end() : match.end() + 12].lstrip()[:1]
    if match["line"]:  # a single break inside a sentence is only a wrapped line
        blank_line = len(f"{match['line']}.".splitlines()) > 2
        wrapped = _OPEN_LINE.search(before) or _OPEN_CHINESE_LINE.search(
            text, max(0, match.start() - 40), match.start()
        )
        return blank_line or not (after.islower() or wrapped)
    if match["stop"] == ".":
        return not (_ABBREVIATION.search(before) or (_AMBIGUOUS.search(before) and not after.isupper()))
    if match["stop"] and match["stop"][-1] in "\"'”’" and match["stop"][0] != ".":  # "Why?" she asked.
        return not after.islower()
    return True


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield text[start:end] in pieces within the size limit, cut at the strongest mark available."""
    while start < end:
        window = text[start : min(end, start + MAX_SENTENCE_BYTES)]
        while (excess := len(window.encode(errors="replace")) - MAX_SENTENCE_BYTES) > 0:
            window = window[: -max(1, excess // 4)]
        if start + len(window) < end:
            cuts = ([mark.end() for mark in kind.finditer(window, len(window) // 3)] for kind in _CLAUSE_ENDS)
            window = window[: next((found[-1] for found in cuts if found), len(window))]
        if not is_blank(window):
            yield start + len(window) - len(window.lstrip(_PADDING)), start + len(window.rstrip(_PADDING))
        start += len(window)
