"""The questions of the paper's sections 3.2 and 3.3, with the place of each option in them."""

from collections.abc import Sequence

from .labels import LABELS
from .text_languages import script_of
from .text_sentences import Span

_ORDER = ("Uu", "PS-", "CT-", "PS+", "CT+")  # as the paper asks them
_OPTIONS = {
    "en": (
        "underspecified underspecified",
        "possible negative",
        "certain negative",
        "possible positive",
        "certain positive",
    ),
    "zh": ("未指定", "可能不发生", "一定不发生", "可能发生", "一定发生"),
}
_EXT = {
    "en": ("What is the factuality of the event “{}”", (", ", ", ", ", ", ", ", ", or "), "?"),
    "zh": ("事件“{}”的事实性是", ("", "，", "，", "，", "，还是"), "？"),
}
_MCH = {"en": "What is the factuality of the event “{}”?", "zh": "事件“{}”的事实性是什么？"}


def prompt_language(text: str) -> str:
    """The language in which to ask about `text`. The papers' prompts come in English and Chinese only."""
    return "zh" if script_of(text) == "Han" else "en"


def with_options(question: str, options: Sequence[str], separators: Sequence[str]) -> tuple[str, list[Span]]:
    """Append each option after its separator. Offsets come from the appending, so no wording can mislead."""
    spans = []
    for separator, option in zip(separators, options, strict=True):
        question += separator + option
        spans.append((len(question) - len(option), len(question)))
    return question, spans


def factuality_question(event: str, head: str, sep_token: str) -> tuple[str, list[Span]]:
    """The question about `event` and the span of each label's option, in label order."""
    language = prompt_language(event)
    if head == "ext":
        opening, separators, closing = _EXT[language]
    else:
        opening, separators, closing = _MCH[language], (sep_token,) * 5, ""
    question, spans = with_options(opening.format(event), _OPTIONS[language], separators)
    return question + closing, [spans[_ORDER.index(label)] for label in LABELS]
