"""spaCy's dependency trees, and the shortest path in them from a cue to its trigger."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..errors import HSANError
from ..text_languages import script_of
from ..text_sentences import Span
from .annotation_cache import cached_annotations
from .triggers import PassageText, Trigger

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_UNUSED_COMPONENTS = ("tagger", "attribute_ruler", "lemmatizer", "ner", "senter")

# The labels of spaCy's English and Chinese parsers. Stored models know them by their order: add at the end.
_RELATIONS = (
    "acl acomp advcl advcl:loc advmod advmod:dvp advmod:loc advmod:rcomp agent amod amod:ordmod appos"
    " attr aux aux:asp aux:ba aux:modal aux:prtmod auxpass case cc ccomp compound compound:nn compound:vc"
    " conj cop csubj csubjpass dative dep det discourse dobj etc expl intj mark mark:clf meta name neg"
    " nmod nmod:assmod nmod:poss nmod:prep nmod:range nmod:tmod nmod:topic npadvmod nsubj nsubj:xsubj"
    " nsubjpass nummod oprd parataxis parataxis:prnmod pcomp pobj poss preconj predet prep prt punct"
    " quantmod relcl xcomp"
)
ARCS = ("padding", "end", "next", *(name + way for name in _RELATIONS.split() for way in "↑↓"))
_ARC_IDS = {arc: number for number, arc in enumerate(ARCS)}


class Word(NamedTuple):
    """A node of a tree. `head` is the index of its parent, or its own for a root."""

    start: int
    end: int
    head: int
    relation: str


class Step(NamedTuple):
    """A word on a path, and the arc that leads on from it: "neg↑" to its head, or "ccomp↓" to a dependent.

    "next" leads from one tree's root to another's, and "end" nowhere.
    """

    span: Span
    arc: str

    @property
    def arc_id(self) -> int:
        """Its place in `ARCS`. Another parser's own label counts as "dep", the unclassified one."""
        return _ARC_IDS.get(self.arc) or _ARC_IDS["dep" + self.arc[-1]]


def find_paths(
    passages: Sequence[PassageText], triggers: Sequence[Sequence[Trigger]], english: str, chinese: str
) -> list[list[list[list[Step]]]]:
    """For each trigger of each passage, a path from each of its cues, or from the root if it has none."""
    # Only the sentences that a path can pass through are parsed.
    wanted: dict[str, list[tuple[int, Span]]] = {}
    for row, (passage, own) in enumerate(zip(passages, triggers, strict=True)):
        marked = [span for trigger in own for span in (trigger.span, *trigger.cues)]
        for sentence in passage.sentences:
            if any(_overlap(sentence, span) for span in marked):
                parser = chinese if script_of(passage.text[slice(*sentence)]) == "Han" else english
                wanted.setdefault(parser, []).append((row, sentence))

    forests: list[list[Word]] = [[] for _ in passages]
    for parser, places in wanted.items():
        trees = parse([passages[row].text[slice(*sentence)] for row, sentence in places], parser)
        for (row, (shift, _)), tree in zip(places, trees, strict=True):
            first = len(forests[row])
            forests[row] += [Word(shift + w.start, shift + w.end, first + w.head, w.relation) for w in tree]
    return [
        [_paths_to(trigger, words) for trigger in own] for words, own in zip(forests, triggers, strict=True)
    ]


def parse(sentences: Sequence[str], parser: str) -> list[list[Word]]:
    """Each sentence's words, by the spaCy pipeline of that name or folder."""
    pipeline = load_parser(parser)
    trees = cached_annotations(
        f"{parser} {pipeline.meta['version']}", sentences, lambda new: map(words_of, pipeline.pipe(new))
    )
    return [[Word(*word) for word in tree] for tree in trees]


@cache
def load_parser(name: str) -> "Language":
    try:
        import spacy
    except ModuleNotFoundError as error:
        raise HSANError(
            'dependency paths need spaCy. In the checkout, run: pip install ".[syntax]"'
        ) from error
    try:
        return spacy.load(name, exclude=_UNUSED_COMPONENTS)
    except OSError as error:
        raise HSANError(
            f"dependency paths need spaCy's model {name}. Run: python -m spacy download {name}, "
            f"or: conda install -c conda-forge spacy-model-{name}"
        ) from error


def words_of(doc: "Doc") -> list[Word]:
    return [Word(token.idx, token.idx + len(token), token.head.i, token.dep_) for token in doc]


def shortest_path(words: Sequence[Word], cue: Span | None, trigger: Span) -> list[Step]:
    """Up from the cue to the lowest word that governs both, and down to the trigger.

    Without a cue, the path starts at the root. Between two trees, it passes from root to root.
    """
    if not (down := _ancestry(words, trigger)[::-1]):
        return []
    up = _ancestry(words, cue) if cue else []
    spans = {index: words[index][:2] for index in (*up, *down)}
    for end, span in zip((down[-1], *up[:1]), (trigger, cue), strict=False):
        if span:  # a cue or a trigger of several words stays whole
            spans[end] = (min(spans[end][0], span[0]), max(spans[end][1], span[1]))

    shared = [index for index in up if index in down]
    if shared:
        up, down = up[: up.index(shared[0])], down[down.index(shared[0]) :]
    arcs = [
        *("next" if words[index].head == index else f"{words[index].relation}↑" for index in up),
        *(f"{words[index].relation}↓" for index in down[1:]),
        "end",
    ]
    return [Step(spans[index], arc) for index, arc in zip((*up, *down), arcs, strict=True)]


def _paths_to(trigger: Trigger, words: Sequence[Word]) -> list[list[Step]]:
    cues: Sequence[Span | None] = trigger.cues
    return [shortest_path(words, cue, trigger.span) for cue in cues or [None]]


def _ancestry(words: Sequence[Word], span: Span) -> list[int]:
    """The span's head word, which is its nearest to the root, and then each word above that."""
    chains = [[index] for index, word in enumerate(words) if _overlap(word[:2], span)]
    for chain in chains:
        while words[chain[-1]].head != chain[-1]:
            chain.append(words[chain[-1]].head)
    return min(chains, key=len, default=[])


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
