"""Which mentions name one event. Each is held against a bounded number of earlier ones, so time is linear."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .mentions_hsan import Mention
from .text_languages import HAN, script_of, word_set

_OPENING_EVENTS = 16  # an article comes back to its first events
_RECENT_EVENTS = 32
_NAMESAKES = 16  # of the earlier events with the same word

_SOME_SHARED, _MOST_SHARED = 0.3, 0.6  # shares of the shorter clause's words that the other has
_CLOSE, _VERY_CLOSE = 0.55, 0.75  # cosines of the tagger's vectors

_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{HAN}]|[^\W\d_{HAN}]+")
_STEM_LETTERS = 5
_FUNCTION_WORDS = word_set(
    "a an the this that these those of to in on at by for from with as into and or s it its he his him she"
    " her they their them we our i you is are was were be been being has have had do does did will would"
    " also now already"
    " 的 了 着 过 已 经 将 会 在 被 把 对 是 也 都 还 并 这 那 该 其 他 她 它 们 我 一 个 名"
)


class _Form(NamedTuple):
    """What is compared of a mention: the stems of its word, of its subject, and of its clause's rest."""

    mention: Mention
    word: frozenset[str]
    subject: frozenset[str]
    others: frozenset[str]

    @classmethod
    def of(cls, mention: Mention) -> "_Form":
        word = content_words(mention.word)
        return cls(mention, word, content_words(mention.subject), content_words(mention.clause) - word)


def content_words(text: str) -> frozenset[str]:
    """The stems of the words, or the Chinese characters, that say who and what."""
    words = [word for word in _WORD.findall(text.casefold()) if word not in _FUNCTION_WORDS]
    return frozenset(word if word[0].isdigit() else _stem(word) for word in words)


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:_STEM_LETTERS]


def group_mentions(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Each event's mentions. Both are in document order."""
    events: list[list[_Form]] = []
    named: dict[frozenset[str], list[int]] = defaultdict(list)
    by_clause: dict[str, int] = {}
    for mention in mentions:
        form, count = _Form.of(mention), len(events)
        candidates = {*range(min(count, _OPENING_EVENTS)), *range(max(0, count - _RECENT_EVENTS), count)}
        candidates.update(named[form.word][-_NAMESAKES:])
        if (repeated := by_clause.get(mention.clause.casefold())) is not None:
            candidates.add(repeated)
        likeness, number = max(((_likeness(form, events[at]), at) for at in candidates), default=(0.0, 0))
        if not likeness:
            number = count
            events.append([])
        events[number].append(form)
        by_clause[mention.clause.casefold()] = number
        if number not in named[form.word][-_NAMESAKES:]:
            named[form.word].append(number)
    return [[form.mention for form in event] for event in events]


def _likeness(form: _Form, event: list[_Form]) -> float:
    """How well a mention fits an event, by its first and latest mentions. 0 if it is another event."""
    if event[-1].mention.sentence == form.mention.sentence:
        return 0.0
    earlier = event[:1] + event[1:][-2:]
    likeness = max(_pair_likeness(form, other) for other in earlier)
    return 0.0 if not likeness or any(_contrasts(form, other) for other in earlier) else likeness


def _contrasts(one: _Form, other: _Form) -> bool:
    """Whether each has a subject word or a number that the other lacks, or one word has been swapped.

    So the north bridge is not the south bridge, and to raise income tax is not to raise sales tax.
    """
    own, others = one.others - other.others, other.others - one.others
    if own & one.subject and others & other.subject:
        return True
    if all(any(word[0].isdigit() for word in words) for words in (own, others)):
        return True
    word_size = 2 if script_of(one.mention.clause) == "Han" else 1
    return bool(one.others & other.others) and all(0 < len(words) <= word_size for words in (own, others))


def _pair_likeness(one: _Form, other: _Form) -> float:
    cosine, same_word = float(one.mention.vector @ other.mention.vector), one.word == other.word
    if not same_word and cosine < _CLOSE:
        return 0.0
    shared, fewest = len(one.others & other.others), min(len(one.others), len(other.others))
    overlap = shared / fewest if fewest else 0.0
    bare = not fewest and same_word and cosine >= _CLOSE  # such as "the arrest"
    if one.mention.label == other.mention.label:
        alike = bare or overlap >= _SOME_SHARED or (cosine >= _VERY_CLOSE and not same_word)
    else:  # a wrong merge would now cost a label
        alike = bare or overlap == 1 or (overlap >= _MOST_SHARED and shared > 1)
    return 1 + same_word + overlap + cosine if alike else 0.0
