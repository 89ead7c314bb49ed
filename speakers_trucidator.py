"""Whose word a report's stance is, and what kind of word: a party's denial, an official's, or a debunking."""

import re
from typing import NamedTuple

from .records import Record
from .text_details import COMMON_WORDS
from .text_duplicates import fold
from .text_languages import HAN


def _any_of(latin: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{latin})\b|{chinese}", re.IGNORECASE)


_DENIES = _any_of(
    r"den(?:y|ies|ied|ying|ial)|reject\w*|dismiss\w*|disput\w+|refut\w+|insist\w*|not guilty"
    r"|neg[óo]|niega|desm[ie]+nt\w+|dément\w*|nié|dementier\w+|bestr[ei]+t+\w*",
    "否[认認]|[驳駁]斥|反[驳駁]|[坚堅][称稱]",
)
_DEBUNKS = _any_of(
    r"hoax\w*|fake[ds]?|debunk\w*|fabricat\w+|satir\w+|prank\w*|doctored|photoshop\w*|bogus|staged|made up"
    r"|turn(?:s|ed) out|retract\w*|correction|fact.?check\w*|no evidence|(?:found|proved|shown) to be"
    r"|(?:investigation|inspection|inquiry|records?|tests?|footage|audit) (?:found|show\w*|prov\w+)",
    "[辟闢][谣謠]|[谣謠]言|造[谣謠]|[编編]造|捏造|[伪偽]造|[摆擺]拍|[经經](?:[调調]?查|核)|更正|假消息",
)
_CONFIRMS = _any_of(
    r"confirm\w*|admit\w*|acknowledg\w+|verified|announc\w+", "[证證][实實]|[确確承][认認]|宣布|通[报報]"
)
_AUTHORITY = _any_of(
    r"police|sheriff|officials?|authorit\w+|investigators?|inspectors?|regulators?|court|judge|coroner"
    r"|prosecutors?|hospital|doctors?|scientists?|experts?|engineers?|fire (?:service|brigade|department)"
    r"|ministry|agency",
    "警方|公安|官方|法院|[检檢]察|[监監]管|[专專]家|[医醫]院|消防|部[门門]",
)
_PARTY = _any_of(
    r"spokes\w+|lawyers?|attorney|publicist|rep|representative|company|firm|chief executive|ceo|campaign",
    "[发發]言人|律[师師]|公司|工作室|[经經][纪紀]人|本人",
)
_ANONYMOUS = _any_of(
    r"sources?|anonym\w+|insiders?|rumou?r\w*|social media|posts?|tweet\w*|blog\w*|tabloid",
    "知情人|消息人士|[网網][传傳友]|[据據][传傳]|爆料",
)
_SAYS = _any_of(r"said|says|told|stated|called|calls", "表示|回[应應]|[声聲]明|[称稱说說]")
_SPEAKER_CHARS = 50
_WORD = re.compile(rf"(?=([{HAN}]{{2}}))|\b([^\W{HAN}]{{3,}})")


class Speaker(NamedTuple):
    """All but `name` are the features of a speaker node.

    Attributes:
        name: Its words in lower case, so that one speaker is known again in another report.
        party: The event is about the speaker, or the speaker speaks for someone.
        bare: A denial by a party, or by anyone who is no authority and shows nothing.
        debunks: The evidence says that the story was checked, made up or withdrawn.
        debunks_elsewhere: Any sentence does.
    """

    name: str = ""
    named: bool = False
    party: bool = False
    authority: bool = False
    anonymous: bool = False
    bare: bool = False
    confirms: bool = False
    debunks: bool = False
    debunks_elsewhere: bool = False


FEATURES = Speaker._fields[1:]


def find_speaker(stated: Record, document: str) -> Speaker:
    """From the reader's record. Where it names no speaker, the words beside a verb of saying stand in."""
    if not stated["evidence"]:
        return Speaker()
    sentences = [span["text"] for span in stated["evidence"]]
    deciding = (
        next(filter(_DENIES.search, sentences), sentences[0]) if "-" in stated["label"] else sentences[0]
    )
    said_by = stated.get("said_by")
    who = said_by["text"] if said_by else _beside_verb(deciding)
    in_event = bool(_words(who) & _words(stated["event"]))
    authority = bool(_AUTHORITY.search(who)) and not any(
        word.lower() in stated["event"].lower() for word in _AUTHORITY.findall(who)
    )
    party = not authority and (in_event or bool(_PARTY.search(who)))
    debunks = any(map(_DEBUNKS.search, sentences))
    return Speaker(
        name=fold(who).strip(),
        named=bool(who),
        party=party,
        authority=authority,
        anonymous=bool(_ANONYMOUS.search(who)),
        bare=party or (bool(_DENIES.search(deciding)) and not authority and not debunks),
        confirms=bool(_CONFIRMS.search(deciding)),
        debunks=debunks,
        debunks_elsewhere=bool(_DEBUNKS.search(document)),
    )


def _beside_verb(sentence: str) -> str:
    if not (verb := _DENIES.search(sentence) or _SAYS.search(sentence) or _CONFIRMS.search(sentence)):
        return ""
    before = re.split(r'[,，;；:："“”]', sentence[: verb.start()])[-1].strip()
    return before[-_SPEAKER_CHARS:] or sentence[verb.end() :][:_SPEAKER_CHARS].strip()  # "..., said Acme."


def _words(text: str) -> set[str]:
    return {pair or word for pair, word in _WORD.findall(text.lower())} - COMMON_WORDS
