"""From a text as people paste it to the words that a reader sees, with the way back to its offsets."""

import re
import unicodedata
from collections.abc import Iterator

from .text_html import remove_html
from .text_languages import word_set
from .text_layout import HARD_BREAK, unwrap
from .text_markdown import remove_markdown
from .text_offsets import Edit, EditedText

_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|\([A-Z])")
_PARAGRAPH_MARK = re.compile(r"-EOP- ?\.")  # of the papers' corpora

_ZERO_WIDTH = r"\u180e\u200b-\u200d\u2060-\u2064\ufeff"
_INVISIBLE = (
    r"\x00-\x08\x0e-\x1f\x7f\xad\u034f\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f\ud800-\udfff\ufff9-\ufffc"
    r"\U000e0000-\U000e01ef"
)
_BLANK = r"\u115f\u1160\u2800\u3164\uffa0"
_FULL_WIDTH = r"\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_STYLED = rf"\ufb00-\ufb06{_FULL_WIDTH}\U0001d400-\U0001d7ff"  # with ligatures and mathematical bold
_ACCENT = r"\u0300-\u036f\u3099\u309a"

_UNUSUAL = re.compile(rf"[{_ZERO_WIDTH}{_INVISIBLE}{_BLANK}{_STYLED}{_ACCENT}\ufe00-\ufe0f]")
_CONTROLS = bytes([*range(9), *range(14, 32), 127])
_UNSEEN = re.compile(rf"\xad[ \t]*+\r?\n[ \t]*+|[{_INVISIBLE}]|[\ufe00-\ufe0f](?<=\w.)")
_BLANKS = re.compile(f"[{_BLANK}]")
_COMPOSABLE = re.compile(rf"[^\W\d_][{_ACCENT}]{{1,8}}|[{_STYLED}]|[．＇－](?<=[{_FULL_WIDTH}].)")
_JOINED_WORDS = re.compile(rf"(?<!\S)[^\s{_ZERO_WIDTH}]*+[{_ZERO_WIDTH}]\S*+")
_JOINT = re.compile(f"[{_ZERO_WIDTH}]++")
_SPACED_SCRIPT = re.compile(r"[!-\u052f\u1e00-\u1fff\u2010-\u2027€]{2}")
_PUNCTUATION = ".,;:!?\"'“”‘’()«»„¿¡"

# Words that are seldom a syllable of a longer word, and then those that often are.
_WHOLE_WORDS = word_set(
    "the not has have had was were been that this and will would did does never said with from they who which"
    " que los las una fue les pas une est été nicht und ist das wurde"
)
_SHORT_WORDS = _WHOLE_WORDS | word_set(
    "a an as at be by do for he in is it its no of on or to we are but can may she yet el la le de en se ha"
    " ne un der die hat"
)


def clean(text: str) -> EditedText:
    """Remove markup, invisible characters and page furniture. Each line break left ends a sentence."""
    edited = EditedText(text)
    if "\x1b" in text:
        edited.sub(_TERMINAL_CODE, "")
    if "-EOP-" in text:
        edited.sub(_PARAGRAPH_MARK, HARD_BREAK)
    remove_html(edited)
    if _has_unusual_characters(edited.text):
        edited.sub(_UNSEEN, "")
        edited.sub(_BLANKS, " ")
        edited.sub(_COMPOSABLE, lambda letter: unicodedata.normalize("NFKC", letter))
        edited.apply(_zero_width_edits(edited.text))
    remove_markdown(edited)
    unwrap(edited)
    return edited


def _has_unusual_characters(text: str) -> bool:
    if text.isascii():  # ten times faster than the search
        return len(text.encode().translate(None, _CONTROLS)) < len(text)
    return _UNUSUAL.search(text) is not None


def _zero_width_edits(text: str) -> Iterator[Edit]:
    """Turn zero-width characters between words into spaces, and remove the others."""
    unspaced = " " not in text
    for run in _JOINED_WORDS.finditer(text):
        pieces = _JOINT.split(run[0])
        words = [word for piece in pieces if (word := piece.strip(_PUNCTUATION).lower())]
        spaced = "://" not in "".join(pieces[:9]) and _are_words(words, unspaced)
        for index, joint in enumerate(_JOINT.finditer(text, *run.span())):
            before, after = pieces[index][-1:], pieces[index + 1][:1]
            apart = spaced or (after.isupper() and (before.islower() or before in ",;!?"))
            yield *joint.span(), " " if apart and _SPACED_SCRIPT.match(before + after) else ""


def _are_words(pieces: list[str], unspaced: bool) -> bool:
    """Whether these are words, not letters or syllables. `unspaced` says that the text has no spaces."""
    if len(pieces) < 2 or (mean := sum(map(len, pieces)) / len(pieces)) < 1.5:
        return False
    if unspaced or _SHORT_WORDS.issuperset(pieces):
        return True
    if len(pieces) > 2:
        return mean >= 4 or (mean > 2.5 and not _WHOLE_WORDS.isdisjoint(pieces))
    return all(len(piece) > 4 or piece in _WHOLE_WORDS for piece in pieces) or (
        mean >= 3.5 and not _WHOLE_WORDS.isdisjoint(pieces)
    )
