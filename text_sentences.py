"""Sentences of spaced and unspaced text, as character offsets, in time linear in the text."""

import re
from collections.abc import Iterator

import numpy as np

from .text_cleaning import clean
from .text_languages import HAN, KANA, word_set
from .text_offsets import EditedText

Span = tuple[int, int]

MAX_SENTENCE_BYTES = 400
"""Longer sentences are split into clauses. UTF-8 bytes weigh all scripts about as a tokenizer does."""

_WIDE = HAN + r"\u3000-\u303f\uff01-\uff65“”‘’"

# Starting with one class of characters lets the engine skip to the next candidate.
_BREAK = re.compile(
    r"[.!?…؟।。！？｡\n\r\v\f\x85\u2028\u2029](?:(?<=\s)\s*+|(?<=[。！？｡])[。！？｡]*+(?: ?[”’」』）])*+"
    r"""|(?<![.!?…].)(?P<stop>[.!?…]*+(?:["'”’)\]]| ''| ”|(?:[“«‹›]|[ \xa0\u202f]?»)(?!\S))*+)"""
    rf"(?=\s|$|[{HAN}]))"
)
_ABBREVIATIONS = word_set(
    "mr mrs ms dr prof st mt gen gov sen rep rev lt col sgt capt maj adm jr sr vs approx jan feb aug sep sept"
    " oct nov dec a b c d e f g h i j k l m n o p q r s t u v w x y z"
)
# Spanish, French and German ones count only as written here: "ca." is one, and "CA." is not.
_CASED_ABBREVIATIONS = word_set(
    "Sra Sres Srta Dra Dña Ud Uds Gral Lic Avda Sta EE pág núm aprox ej"
    " MM Mme Mmes Mlle Mgr Ste janv févr juil déc cf É Á"
    " bzw bspw ca evtl ggf inkl sog vgl Nr Mio Mrd Hr Abs Okt Dez Ä Ö Ü"
)
_MAY_END_SENTENCE = word_set("inc corp co ltd no etc mar apr jun jul calif fla dept ave uu usw str cía")
_WORD_BACKWARDS = re.compile(r"\w*+")
_BEFORE_ORDINAL = re.compile(
    r"\b(?:(?<!I )[Aa]m|[Ii]m|[Vv]om|[Zz]u[mr]|[Bb]eim|[Dd]e[mnrs]|[Dd]as|[Dd]ie|[Ss]eit"
    r"|(?:sein|ihr)e?[mnrs]?) \d+$"
)
_AFTER_ORDINAL = re.compile(r"(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Jahrhunderts?)\b")
_CLAUSE_ENDS = (re.compile(r"[;；]"), re.compile(r"[，：、]|[,:](?=\s)"), re.compile(r"\s"))
_CONTENT = re.compile(r"[^\W_]")
_INSIDE_WORD = re.compile(rf"[^\W_{HAN}{KANA}]{{2}}")
_SPACES = re.compile(r"\s+")

# The marks of a tokeniser. A pattern runs only on text that holds its first column.
_REWRITES = [
    (hint, re.compile(pattern), replacement)
    for hint, pattern, replacement in (
        (" ", rf" (?:(?<=[{HAN}] )(?=[{_WIDE}\d])|(?=[{HAN}])(?<=[{_WIDE}\d] ))", ""),
        ("``", r"`` ?", '"'),
        ("''", r" ?''", '"'),
        ("-LRB-", r"-LRB-", "("),
        ("-RRB-", r"-RRB-", ")"),
        ("_", r"_(?<=[^\W_]_)(?=[^\W_])", "-"),
        (" ", r" (?:(?=[,.;:!?%)](?:[ \"]|$)|n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)|(?<=[($] ))", ""),
    )
]


def split_sentences(text: str) -> list[Span]:
    """Return the (start, end) in `text` of each sentence, without the space or markup around it."""
    cleaned = clean(text)
    return original_spans(cleaned, split_clean(cleaned.text))


def split_clean(text: str) -> list[Span]:
    """`split_sentences` for a text that `clean` gave."""
    spans: list[Span] = []
    start = 0
    for match in _BREAK.finditer(text):
        if match["stop"] is None or _ends_sentence(text, *match.span()):
            spans.extend(_clauses(text, start, match.end()))
            start = match.end()
    spans.extend(_clauses(text, start, len(text)))
    return spans


def original_spans(edited: EditedText, spans: list[Span]) -> list[Span]:
    """Where spans of an edited text lie in the original."""
    if not (spans and edited.changed):
        return spans
    starts, ends = np.array(spans).T
    return list(zip(edited.starts(starts).tolist(), edited.ends(ends - 1).tolist(), strict=True))


def tidy(text: str) -> str:
    """Return `text` as the model reads it: clean, on one line, and with the marks of a tokeniser undone."""
    return detokenise(clean(text).text)


def detokenise(text: str) -> str:
    """`tidy` for a text that `clean` gave."""
    text = " ".join(text.split())
    for hint, pattern, replacement in _REWRITES[text.isascii() :]:  # the first is for Chinese
        if hint in text:
            text = pattern.sub(replacement, text)
    return text


def detokenise_with_offsets(sentence: str) -> EditedText:
    """`detokenise` for a sentence with no space around it, with the way back."""
    edited = EditedText(sentence)
    if detokenise(sentence) != sentence:
        edited.sub(_SPACES, " ")
        for _, pattern, replacement in _REWRITES:
            edited.sub(pattern, replacement)
    return edited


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
    """Whether `text` has no letter or digit, the corpora's paragraph marks aside."""
    return _CONTENT.search(text.replace("-EOP-", "")) is None


def _ends_sentence(text: str, start: int, end: int) -> bool:
    """Whether the stop at text[start:end], which includes closing quotes, ends a sentence."""
    stop, before, after = text[start:end], text[max(0, start - 12) : start], text[end : end + 14].lstrip()
    if stop == ".":
        word = _WORD_BACKWARDS.match(before[::-1])[0][::-1]  # type: ignore[index]
        if word.lower() in _ABBREVIATIONS or word in _CASED_ABBREVIATIONS:
            return before.endswith(("'", "’"), 0, len(before) - len(word))  # "didn't."
        if word.isdigit() and len(word) < 4:  # German ordinals: "am 3. Oktober"
            return not (_BEFORE_ORDINAL.search(before) or _AFTER_ORDINAL.match(after))
        return word.lower() not in _MAY_END_SENTENCE or after[:1].isupper()
    if stop[0] != "." and after[:1].islower():  # "Why?" she asked. ¿Por qué? preguntó.
        opening = text[max(0, start - 200) : start]
        return not (stop[-1] in "\"'”’“»«" or "¿" in opening or "¡" in opening)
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
            yield start + len(window) - len(window.lstrip()), start + len(window.rstrip())
        start += len(window)
