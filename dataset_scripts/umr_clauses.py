"""Word an event of a Chinese UMR graph as a plain clause: subject, event word, other core arguments.

The clause has none of the event's own negation or modal words, so the author's stance on the event is also
the label of the clause. Its arguments keep theirs: "he said that he would not go" must stay as it is.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import penman

from .detokenize import is_wide, join

_SENSE = re.compile(r"-\d+$")
_CORE_ROLE = re.compile(r":ARG\d$")
_NEGATION = re.compile("不|没|未(?!来)|无|非(?!常)|否|勿|难以")
_MODALS = "可能|也许|或许|大概|似乎|恐怕|或|可以?|能够?|会|将会?|要|应[该当]?|必?须|需要?|愿意?|有望|得以"
_CUE = re.compile(f"(?:[并绝决从尚]?(?:不|没有?|未|无法|难以))?(?:{_MODALS}|再|得|是)?")
_PREPOSITIONS_BEFORE = set("与同跟对向为给从以")
_PREPOSITIONS_AFTER = set("为给于在到至成")
_BRACKETS = ("（）", "()", "《》", "「」", "“”")
_CONJUNCTIONS = {"and": "和", "or": "或"}


class NoClause(Exception):
    """The rule gives no clause that the label is sure to fit. The message says why."""


class _Phrase(NamedTuple):
    start: int
    text: str


@dataclass
class _Node:
    concept: str
    edges: list[tuple[str, str]] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    """The variables that are defined under this node, and not merely named there."""

    @property
    def word(self) -> str:
        return _SENSE.sub("", self.concept)

    @property
    def negated(self) -> bool:
        return (":polarity", "-") in self.edges

    def targets(self, role: str) -> list[str]:
        return [target for name, target in self.edges if re.fullmatch(role, name)]


class Sentence:
    """A sentence's words, its graph, and the positions of the words that each variable stands for."""

    def __init__(self, words: list[str], tree: penman.Tree, positions: Mapping[str, list[int]]) -> None:
        self.words = words
        self.nodes: dict[str, _Node] = {}
        self._positions = dict(positions)
        for variable, branches in tree.nodes():
            node = self.nodes[variable] = _Node(dict(branches).get("/") or "")
            if not positions.get(variable) and words.count(node.word) == 1:  # many nodes are left unaligned
                self._positions[variable] = [words.index(node.word)]
            for role, target in branches:
                if isinstance(target, tuple):
                    node.children.append(target[0])
                node.edges.append((role, target[0] if isinstance(target, tuple) else target))

    def positions_of(self, variable: str) -> list[int]:
        return self._positions.get(variable, [])

    def clause(self, event: str, label: str) -> str:
        """Return the clause for the variable `event`, or raise `NoClause`."""
        node = self.nodes[event]
        word = node.word
        if not (_SENSE.search(node.concept) and word and is_wide(word[0]) and self._positions.get(event)):
            raise NoClause("they are no predicate with a word in the sentence")
        if _CUE.fullmatch(word) and word != "是":
            raise NoClause("their word is itself a negation or a modal")
        if (node.negated and label.endswith("+")) or (_NEGATION.search(word) and label.endswith("-")):
            raise NoClause("it is unclear whether the label covers their negation")

        phrases = {role: self._phrase(target, event) for role, target in sorted(self._arguments(event))}
        arguments = {role: phrase for role, phrase in phrases.items() if phrase.text}
        texts = [phrase.text for phrase in arguments.values()]
        if not texts:
            raise NoClause("they have no core argument with a word")
        if len(set(texts)) < len(texts) or any(word in text for text in texts):
            raise NoClause("their clause would repeat itself")
        return self._arrange(word, self._positions[event][0], arguments)

    def _arrange(self, word: str, at: int, arguments: dict[str, _Phrase]) -> str:
        """Put the subject first. An argument with a preposition keeps it, and its side of the event word."""
        subject = arguments.pop(":ARG0").text if ":ARG0" in arguments else ""
        before, after = [], []
        for role, (start, text) in sorted(arguments.items(), key=lambda item: item[1]):
            previous = self.words[start - 1] if start else ""
            if start < at and previous in _PREPOSITIONS_BEFORE:
                before += [previous, text]
            elif start > at + 1 and previous in _PREPOSITIONS_AFTER:
                after += [previous, text]
            elif not subject and role == ":ARG1" and start < at:
                subject = text
            else:
                after.append(text)
        return join([subject, *before, word, *after])

    def _arguments(self, event: str) -> Iterator[tuple[str, str]]:
        """Yield the role and variable of each core argument, also where the edge is written inverted."""
        for variable, node in self.nodes.items():
            for role, target in node.edges:
                if variable == event and _CORE_ROLE.match(role) and target in self.nodes:
                    yield role, target
                elif target == event and role.endswith("-of") and _CORE_ROLE.match(role[:-3]):
                    yield role[:-3], variable

    def _phrase(self, argument: str, event: str) -> _Phrase:
        """Return an argument's words: all that it spans, or failing that its head."""
        at = self._positions[event][0]
        below = list(self._subtree(argument, event))
        positions = [position for variable in below for position in self._place(variable, at)]
        if not positions:
            return _Phrase(at, self._head(argument))
        first, last = min(positions), max(positions)
        while first > at + 1 and _CUE.fullmatch(self.words[first - 1]):
            first -= 1
        phrase = join(self.words[first : last + 1])
        if first <= at <= last or not _is_one_piece(phrase):
            if self.nodes[argument].targets(":aspect") or any(
                self.nodes[member].targets(":aspect") for member in self.nodes[argument].targets(r":op\d+")
            ):
                raise NoClause("an argument is a clause that is not in one piece")
            return _Phrase(first, self._head(argument))
        if any(self.nodes[variable].negated for variable in below) and not _NEGATION.search(phrase):
            raise NoClause("an argument would lose its own negation")
        return _Phrase(first, phrase)

    def _subtree(self, variable: str, event: str) -> Iterator[str]:
        yield variable
        for child in self.nodes[variable].children:
            if child != event:
                yield from self._subtree(child, event)

    def _place(self, variable: str, near: int) -> list[int]:
        """Return a node's positions. The parts of a name are not aligned, so they are looked up."""
        node = self.nodes[variable]
        if node.concept != "name":
            return self._positions.get(variable, [])
        found = ([i for i, word in enumerate(self.words) if word == part] for part in self._name_parts(node))
        return [min(positions, key=lambda position: abs(position - near)) for positions in found if positions]

    def _head(self, variable: str) -> str:
        """Return a node's name, its coordinated heads, or its own word."""
        node = self.nodes[variable]
        for name in node.targets(":name"):
            if name in self.nodes and (parts := self._name_parts(self.nodes[name])):
                return join(parts)
        if node.concept in _CONJUNCTIONS:
            heads = (self._head(member) for member in node.targets(r":op\d+") if member in node.children)
            return _CONJUNCTIONS[node.concept].join(filter(None, heads))
        return join(self.words[position] for position in self._positions.get(variable, []))

    @staticmethod
    def _name_parts(name: _Node) -> list[str]:
        return [part.strip('"') for part in name.targets(r":op\d+")]


def _is_one_piece(phrase: str) -> bool:
    balanced = all(phrase.count(pair[0]) == phrase.count(pair[1]) for pair in _BRACKETS)
    return balanced and not re.search("[，；。：]", phrase)
