"""Numbers, dates and weekdays."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from babel.dates import get_day_names, get_month_names

from .mentions import Edit, may_be_person

_MONTHS = [get_month_names(locale="en")[number] for number in range(1, 13)]
_WEEKDAYS = [get_day_names(locale="en")[number] for number in range(7)]
_HAN_WEEKDAYS = "一二三四五六日"
_DIGITS = "23456789"  # 1 is never changed: "1 person" would need a plural
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
_HAN_DIGITS = "两三四五六七八九"
_DAYS_IN_ANY_MONTH = 28

_MONTH = "|".join(_MONTHS)
_SHORT_MONTH = "|".join(month[:3] for month in _MONTHS)
_RULES = {
    "address": r"(?:https?://|www\.|[@#])[!-~]+",
    "weekday": rf"\b(?:{'|'.join(_WEEKDAYS)})\b",
    "han_weekday": r"(?:(?<=星期)|(?<=[礼禮]拜)|(?<=[周週])(?<![\d一两兩三四五六七八九十].))"
    rf"[{_HAN_WEEKDAYS}](?![次度直些样般围天个年十百千万])",
    "month": rf"\b(?:{_MONTH})\b",
    "han_month": r"(?<!\d)(?:1[0-2]|[1-9])(?= ?月)",
    "number": r"(?<![\dA-Za-z_./:-])(?<!\d[时点時點])(?<!\d,)[0-9]++(?:[.,][0-9]++)*+"
    r"(?![\dA-Za-z_]|[/:-]\d| ?(?:[ap]\.?m\b|o['’]clock|[时点時點]))",
    "number_word": rf"(?<!-)\b(?ai:{'|'.join(_NUMBER_WORDS)})\b",
    "han_number": rf"(?<![第周週期拜一二十百千万{_HAN_DIGITS}])[{_HAN_DIGITS}]"
    r"(?=[名人辆架艘倍万亿]|成(?![为功立]))",
}
_MENTION = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _RULES.items()))
_MONTH_BEFORE = re.compile(rf"\b(?:{_MONTH}|{_SHORT_MONTH}|Sept)\.? \Z")
_DAY_AFTER = re.compile(rf" (?:{_MONTH}|{_SHORT_MONTH})\b| ?[日号號]")
_AS_MONTH_BEFORE = re.compile(r"(?:\d|\b(?i:in|last|next|since|until|early|late|mid))[ -]\Z")
_AS_MONTH_AFTER = re.compile(r" \d")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Quantities:
    """Moves every quantity of a kind by the same step, so that equal ones stay equal in either language."""

    def __init__(self, random: Random) -> None:
        self._weekdays = random.randrange(1, len(_WEEKDAYS))
        self._months = random.randrange(1, len(_MONTHS))
        self._days = random.randrange(4, _DAYS_IN_ANY_MONTH - 3)  # so that the 31st moves as well
        self._digits = random.randrange(1, len(_DIGITS))
        self._years = random.randrange(1, 6)

    def edits(self, text: str) -> Iterator[Edit]:
        for match in _MENTION.finditer(text):
            kind, old = match.lastgroup, match[0]
            if kind == "number":
                yield Edit(*match.span(), old, self._number(match))
            elif kind == "han_month":
                yield Edit(*match.span(), f"{old}月", str((int(old) - 1 + self._months) % len(_MONTHS) + 1))
            elif kind == "han_weekday":
                yield Edit(*match.span(), f"周{old}", _moved(old, _HAN_WEEKDAYS, self._weekdays))
            elif kind != "address":
                yield Edit(*match.span(), old.lower(), None if may_be_person(match) else self._word(match))

    def _word(self, match: re.Match[str]) -> str | None:
        kind, old = match.lastgroup, match[0]
        if kind == "weekday":
            return _moved(old, _WEEKDAYS, self._weekdays)
        if kind == "month":  # skip the name April, and "May I"
            is_date = _beside(match, _AS_MONTH_BEFORE, _AS_MONTH_AFTER)
            return _moved(old, _MONTHS, self._months) if is_date else None
        if kind == "han_number":
            return _moved(old, _HAN_DIGITS, self._digits)
        new = _moved(old.lower(), _NUMBER_WORDS, self._digits)
        return new if old.islower() else new.capitalize()

    def _number(self, match: re.Match[str]) -> str | None:
        old = match[0]
        if _YEAR.fullmatch(old):
            return str(int(old) - self._years)
        if len(old) <= 2 and _beside(match, _MONTH_BEFORE, _DAY_AFTER):
            return str((int(old) - 1 + self._days) % _DAYS_IN_ANY_MONTH + 1)
        # Only the first digit from 2 to 9 changes, so the size stays, and "two million" follows "2,000,000".
        return re.sub(f"[{_DIGITS}]", lambda digit: _moved(digit[0], _DIGITS, self._digits), old, count=1)


def _moved(item: str, cycle: Sequence[str], steps: int) -> str:
    return cycle[(cycle.index(item) + steps) % len(cycle)]


def _beside(match: re.Match[str], before: re.Pattern[str], after: re.Pattern[str]) -> bool:
    text, (start, end) = match.string, match.span()
    return bool(before.search(text, max(0, start - 12), start) or after.match(text, end))
