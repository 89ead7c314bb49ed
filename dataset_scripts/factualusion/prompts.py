"""What a language model is asked for, and which of its replies are kept."""

import re
from random import Random
from typing import NamedTuple

from ...prompts_hsan import prompt_language
from ...text_chooser import Chooser
from ...text_document import Document
from ...text_languages import script_of
from ...text_sentences import split_sentences, tidy
from ...text_wording import shared_wording
from ..cues import HEDGE, NEGATION
from ..features import CorpusRow

_SYSTEM = "You write fictional news."

_PROMPTS = {
    "en": "{excerpt}\n\nRewrite this news report in your own words, adding invented details and sources. "
    "Like the original, it must say that this {stance}: {event}\nReply with the new report only.",
    "zh": "{excerpt}\n\n请用中文改写这篇报道，加入虚构的细节和消息来源。"
    "和原文一样，必须表明此事{stance}：{event}\n只输出改写后的报道。",
}
_STANCES = {
    "CT+": {"en": "is true", "zh": "属实"},
    "CT-": {"en": "is false", "zh": "不属实"},
    "PS+": {"en": "may be true, but is unconfirmed", "zh": "可能属实，但未经证实"},
    "PS-": {"en": "is unlikely", "zh": "不太可能属实"},
}
_OPENINGS = {
    "CT+": {
        "en": ("It has been confirmed that", "Witnesses confirmed that", "Official records show that"),
        "zh": ("经证实，", "记者获悉，"),
    },
    "CT-": {
        "en": ("Officials have denied that", "It is not true that", "A spokesman denied reports that"),
        "zh": ("有关方面否认", "官方辟谣称，"),
    },
    "PS+": {
        "en": ("Unconfirmed reports suggest that", "It is rumored that", "Anonymous sources claim that"),
        "zh": ("据传，", "有未经证实的消息称，"),
    },
    "PS-": {
        "en": ("It is unlikely that", "Experts think it unlikely that"),
        "zh": ("专家认为，此事不太可能：",),
    },
}
CUT_OFF = "<cut off>"
"""Stands for a reply that hit the token limit before its first sentence ended."""

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_PREAMBLE = re.compile(r"\A\s*(?:Sure|Certainly|Here(?: is|['’]s)|好的|以下是)[^\n]{0,200}[:：]\s*\n")
_REFUSAL = re.compile(
    r"(?:I['’]m|I am) (?:sorry|unable|not able)|Sorry|I (?:can(?:not|['’]t)|won['’]t|will not|apologi[sz]e)"
    r"|As an AI|很?抱歉|对不起|我(?:无法|不能)|作为一?个?(?:AI|人工智能)"
)
_COMPLETE = re.compile(r"""[.!?。！？]["'”’」)）]*\Z""")
_CUES = {"CT-": NEGATION, "PS+": HEDGE, "PS-": HEDGE}
_BEARING = 0.2  # a sentence of the excerpt is evidence with at least this share of the best one's chance
_ON_TOPIC = 0.3  # the share of the event's wording that one sentence must hold


class Prompt(NamedTuple):
    text: str
    opening: str
    """The first words of a local model's reply. Left to itself, a small one reports every event as a fact."""

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": self.text}]


def make_prompt(row: CorpusRow, excerpt_bytes: int) -> Prompt:
    """Ask for a rewrite of the sentences that bear on the row's event, in the document's language."""
    document = _index(row["document"])
    chosen = list(range(len(document)))
    if not document.fits(excerpt_bytes):
        chooser = Chooser.shipped()
        ranking = chooser.rank(chooser.match(row["event"], document))
        chosen = ranking.passage(0, excerpt_bytes, document.size)
        chosen = [
            index for index in chosen if ranking.evidence[index] >= _BEARING * ranking.evidence[chosen].max()
        ]
    language = prompt_language(row["document"])
    text = _PROMPTS[language].format(
        excerpt=" ".join(map(document.sentence, chosen)),
        stance=_STANCES[row["stated"]][language],
        event=tidy(row["event"]),
    )
    return Prompt(text, Random(text).choice(_OPENINGS[row["stated"]][language]))


def clean(reply: str) -> str:
    """Return the report in a reply, without a preamble or a last sentence that was cut off."""
    text = _PREAMBLE.sub("", _THINKING.sub("", reply)).strip()
    ends = [end for start, end in split_sentences(text) if _COMPLETE.search(text, start, end)]
    return text[: max(ends, default=0)]


def fault(text: str, row: CorpusRow) -> str | None:
    """Say why a cleaned reply cannot stand as a rewrite of `row`, if it cannot."""
    if not text:
        return "the reply had no whole sentence"
    if _REFUSAL.match(text):
        return "the model refused"
    if script_of(text) != script_of(row["document"]):
        return "the reply was in the wrong language"
    rewrite, source = _index(text), tidy(row["document"])
    if all(rewrite.sentence(index) in source for index in range(len(rewrite))):
        return "the reply only copied the original"
    if shared_wording(row["event"], rewrite.sentences).max() < _ON_TOPIC:
        return "the reply did not mention the event"
    if (cue := _CUES.get(row["stated"])) and not cue.search(text):
        return "the reply lost the denial or the hedge"
    return None


def _index(text: str) -> Document:
    return Document(text, lambda sentence: len(sentence.encode()))
