"""Mentions of entities, and how to tell those that may be part of a person's name."""

import re
from typing import NamedTuple


class Edit(NamedTuple):
    """A mention of `entity`, and its replacement. With none, the entity must stay as it is everywhere."""

    start: int
    end: int
    entity: str
    replacement: str | None


_OPENER = (
    "A|An|The|This|That|In|On|At|By|To|Of|For|From|With|And|But|As|If|When|While|After|Before|Since|Until"
    "|Last|Next|Early|Late"
)
_NAME_BEFORE = re.compile(
    rf"(?:\b(?!(?:{_OPENER})\b)[A-Z][\w'’]*[ \xa0-]|\b(?:[A-Z]|Mrs?|Ms|Dr|St|Prof|Sen|Rep|Gov|Gen)\.\s"
    r"|\b(?:de|di|da|van|von|bin|al)[ -]"
    r"|[·•・‧王李张刘陈杨黄赵吴徐孙胡朱郭何罗郑梁宋唐冯邓曹彭萧蔡潘董袁蒋張劉陳楊黃趙吳孫羅鄭]|名叫|名为)\Z"
)
_NAME_AFTER = re.compile(
    r"[ \xa0-][A-Z][a-z]|[·•・‧]|先生|女士|小姐|教授|同学|[奥娜娅妮莉丽娃夫斯姆诺尔奧婭麗諾爾]"
)


def may_be_person(match: re.Match[str]) -> bool:
    """Whether a match adjoins what could be the rest of a name: Anatole France, Wednesday Addams, 马里奥."""
    text, (start, end) = match.string, match.span()
    return bool(_NAME_BEFORE.search(text, max(0, start - 30), start) or _NAME_AFTER.match(text, end))
