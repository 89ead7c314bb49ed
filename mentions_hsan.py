"""The tagger's input, windows of text, and its output decoded into mentions. It needs no torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .decoding_hsan import softmax
from .encoding_hsan import InputEncoder, pad
from .labels import LABELS, PARTS, WORD_TAGS
from .text_document import Document
from .text_languages import script_of
from .text_sentences import Span, is_blank, whole_words

WINDOW_TOKENS = 192

_SPACE_MARKS = "▁Ġ"  # how SentencePiece and byte-level tokenizers write a space
_MAX_WORD_TOKENS = 6
_MAX_PART_TOKENS = {"subject": 40, "cue": 12, "said_by": 28}
_BEAM = 5  # the starts and the ends that are tried for a span
_MIN_WORD_SCORE = 0.45
_EDGES = " ,;:，、；：—–-"
_PAIRS = ("()", "[]", "（）", "《》", "“”", "「」")
_OUTSIDE, _START, _INSIDE = map(WORD_TAGS.index, ("outside", "start", "inside"))
_FACT = LABELS.index("CT+")

Piece = tuple[int, int, int]
"""A sentence's number, and a start and an end within that sentence as the model reads it."""


@dataclass
class Mention:
    """An event word, as one window presents it. Spans lie in the caller's text.

    Attributes:
        clause: The event in the document's own words, without the cue or the speaker.
        scores: The probability of each label.
        vector: A unit vector, close to those of the event's other mentions.
    """

    span: Span
    sentence: int
    word: str
    clause: str
    scores: np.ndarray
    vector: np.ndarray
    cue: Span | None = None
    cue_sentence: int | None = None
    said_by: Span | None = None
    subject: str = ""
    subject_span: Span | None = None

    @property
    def label(self) -> str:
        return LABELS[int(self.scores.argmax())]

    @property
    def has_distant_cue(self) -> bool:
        return self.cue_sentence not in (None, self.sentence)


@dataclass
class Window:
    """Consecutive sentences, as one input of the tagger.

    Attributes:
        sentence_ids: Each token's sentence in the document.
        offsets: (token, 2): each token's characters within its sentence. A token of no text has (0, 0).
        first: The first sentence whose events this window reports. Those before it are context.
    """

    document: Document
    input_ids: np.ndarray
    sentence_ids: np.ndarray
    offsets: np.ndarray
    first: int

    def __len__(self) -> int:
        return len(self.input_ids)

    def places(self) -> np.ndarray:
        """(token, 2): each token's characters in the caller's text."""
        places = np.zeros_like(self.offsets)
        has_text = self.offsets[:, 1] > self.offsets[:, 0]
        for index in np.unique(self.sentence_ids).tolist():
            tokens = has_text & (self.sentence_ids == index)
            places[tokens] = self.document.offsets(index)[self.offsets[tokens] - (0, 1)] + (0, 1)
        return places

    def piece(self, first: int, last: int) -> Piece:
        """The whole words that the tokens from `first` to `last` cover. They must share a sentence."""
        index, (start, _), (_, end) = int(self.sentence_ids[first]), self.offsets[first], self.offsets[last]
        sentence = self.document.sentence(index)
        start += end - start > 1 and sentence[start] == "的"  # a token may hold it with the next word's start
        return index, *whole_words(sentence, int(start), int(max(end, start + 1)))


def tokens_within(places: np.ndarray, start: int, end: int) -> np.ndarray:
    """The tokens of a window that share a character with text[start:end]."""
    return np.flatnonzero((places[:, 0] < end) & (places[:, 1] > start))


class Windows:
    """Cuts a document into the tagger's inputs."""

    def __init__(self, encoder: InputEncoder, document: Document) -> None:
        self.encoder, self.document = encoder, document
        self._opening, *_, self._closing = encoder.tokenize(".").ids

    def __iter__(self) -> Iterator[Window]:
        """Every sentence once. A window repeats the sentence before it if that is short, as context."""
        held: dict[int, np.ndarray] = {}
        first = 0
        for index in range(len(self.document)):
            tokens = self._tokens(index)
            if held and sum(map(len, held.values())) + len(tokens) > WINDOW_TOKENS:
                yield self._join(held, first)
                short = len(held[index - 1]) <= min(WINDOW_TOKENS // 3, WINDOW_TOKENS - len(tokens))
                held, first = {index - 1: held[index - 1]} if short else {}, index
            held[index] = tokens
        if held:
            yield self._join(held, first)

    def alone(self, index: int) -> Window:
        return self._join({index: self._tokens(index)}, index)

    def around(self, index: int) -> Window:
        """One sentence, with as many of its nearest neighbours as fit."""
        held = {index: self._tokens(index)}
        for other in (index - 1, index + 1, index - 2, index + 2):
            if 0 <= other < len(self.document) and (other - 1 in held or other + 1 in held):
                tokens = self._tokens(other)
                if sum(map(len, held.values())) + len(tokens) <= WINDOW_TOKENS:
                    held[other] = tokens
        return self._join(dict(sorted(held.items())), index)

    def _tokens(self, index: int) -> np.ndarray:
        """(token, id and two offsets). A headline gets the full stop that it lacks."""
        sentence = self.document.sentence(index)
        stop = "" if not sentence[-1:].isalnum() else "。" if script_of(sentence) == "Han" else "."
        encoded = self.encoder.tokenize(sentence + stop, special=False)
        rows = [
            (number, start, min(end, len(sentence)))
            if token.strip(_SPACE_MARKS) and start < len(sentence)
            else (number, 0, 0)
            for number, token, (start, end) in zip(encoded.ids, encoded.tokens, encoded.offsets, strict=True)
        ]
        return np.array(rows[: self.encoder.config.max_length - 2], np.int64).reshape(-1, 3)

    def _join(self, held: Mapping[int, np.ndarray], first: int) -> Window:
        rows = np.concatenate([[(self._opening, 0, 0)], *held.values(), [(self._closing, 0, 0)]])
        numbers = np.repeat([min(held), *held, max(held)], [1, *map(len, held.values()), 1])
        return Window(self.document, rows[:, 0], numbers, rows[:, 1:], first)


def collate(windows: Sequence[Window], pad_token_id: int) -> dict[str, np.ndarray]:
    return {
        "input_ids": pad([window.input_ids for window in windows], pad_token_id),
        "attention_mask": pad([np.ones(len(window)) for window in windows], 0),
        "sentence_ids": pad([window.sentence_ids - window.sentence_ids[0] for window in windows], 0),
    }


class TaggedWindow:
    """A window with the tagger's output for it, which is row `row` of `tags`."""

    def __init__(
        self, window: Window, tags: Mapping[str, np.ndarray], row: int, bias: Sequence[float]
    ) -> None:
        length = len(window)
        self.window = window
        self._words = softmax(tags["word_logits"][row, :length])
        self._scores = softmax(tags["label_logits"][row, :length] + np.array(bias))
        self._pointers = tags["pointer_logits"][row, :length, :, :length]
        self._vectors = tags["vectors"][row, :length]
        self._has_text = window.offsets[:, 1] > window.offsets[:, 0]

    def mentions(self, every_sentence: bool = False) -> list[Mention]:
        """The event words of the window's own sentences, or of its context too, in order."""
        window, words = self.window, self._words
        starts = (
            (words[:, _START] >= _MIN_WORD_SCORE)
            & self._has_text
            & ((window.sentence_ids >= window.first) | every_sentence)
        )
        found: list[Mention] = []
        for first in np.flatnonzero(starts).tolist():
            last = first
            while (
                last - first < _MAX_WORD_TOKENS
                and self._has_text[last + 1]
                and not starts[last + 1]
                and window.sentence_ids[last + 1] == window.sentence_ids[first]
                and words[last + 1, _INSIDE] > words[last + 1, _OUTSIDE]
            ):
                last += 1
            mention = self._mention(first, last)
            if is_blank(mention.word) or (found and mention.span[0] < found[-1].span[1]):
                continue
            if found and (mention.span[0], mention.clause) == (found[-1].span[1], found[-1].clause):
                half = found.pop()  # of one Chinese word
                mention = replace(
                    mention, span=(half.span[0], mention.span[1]), word=half.word + mention.word
                )
            found.append(mention)
        return found

    def mention_at(self, start: int, end: int) -> Mention | None:
        """The mention at text[start:end]: of several words there, the likeliest event word speaks for all."""
        tokens = tokens_within(self.window.places(), start, end)
        if not len(tokens):
            return None
        first = int(tokens[self._words[tokens, _START].argmax()])
        same_sentence = tokens[self.window.sentence_ids[tokens] == self.window.sentence_ids[first]]
        mention = self._mention(first, int(same_sentence[-1]), int(same_sentence[0]))
        mention.span = (start, end)
        return mention

    def _mention(self, token: int, last: int, first: int | None = None) -> Mention:
        """`token` is the one whose tags count. The words run from `first`, or from it, to `last`."""
        window, document, first = self.window, self.window.document, token if first is None else first
        pointers = dict(zip(PARTS, softmax(self._pointers[token]).reshape(len(PARTS), 2, -1), strict=True))
        denied_or_hedged = self._scores[token].argmax() != _FACT
        places = np.arange(len(window))
        elsewhere = self._has_text & ((places < first) | (places > last))
        sentence = self._has_text & (window.sentence_ids == window.sentence_ids[token])

        starts, ends = pointers["predicate"]
        low = int(np.where(sentence & (places <= first), starts, -1).argmax())
        high = int(np.where(sentence & (places >= last), ends, -1).argmax())
        subject = self._part(pointers, "subject", sentence & ((places < low) | (places > high)))
        cue = self._part(pointers, "cue", elsewhere, required=denied_or_hedged)
        said_by = self._part(pointers, "said_by", elsewhere)

        word = window.piece(first, last)
        # A fact keeps its cue: were that a negation, the clause would turn into its opposite.
        subject_and_predicate = [piece for piece in (subject, window.piece(low, high)) if piece]
        clause = _clause(document, subject_and_predicate, cue if denied_or_hedged else None, word)
        return Mention(
            span=document.locate(*word),
            sentence=word[0],
            word=document.sentence(word[0])[word[1] : word[2]],
            clause=clause,
            scores=self._scores[token],
            cue=cue and document.locate(*cue),
            cue_sentence=cue and cue[0],
            said_by=said_by and document.locate(*said_by),
            subject=document.sentence(word[0])[slice(*subject[1:])] if subject else "",
            subject_span=subject and document.locate(*subject),
            vector=self._vectors[token].copy(),
        )

    def _part(
        self, pointers: Mapping[str, np.ndarray], name: str, allowed: np.ndarray, required: bool = False
    ) -> Piece | None:
        """The likeliest span among the `allowed` tokens, unless none at all is likelier than any."""
        starts, ends = pointers[name]
        if starts[0] + ends[0] >= 1 and not required:
            return None
        firsts, lasts = (np.argsort(-side * allowed)[:_BEAM].tolist() for side in (starts, ends))
        candidates = [
            (starts[first] * ends[last], first, last)
            for first in firsts
            for last in {first, *lasts}
            if 0 <= last - first < _MAX_PART_TOKENS[name]
            and allowed[first]
            and allowed[last]
            and self.window.sentence_ids[first] == self.window.sentence_ids[last]
            and (allowed | ~self._has_text)[first:last].all()
        ]
        if not candidates:
            return None
        index, start, end = self.window.piece(*max(candidates)[1:])
        sentence = self.window.document.sentence(index)
        if sentence[end : end + 2] in ("'t", "’t"):  # the rest of "didn't"
            end += 2
        return None if is_blank(sentence[start:end]) else (index, start, end)


def _clause(document: Document, pieces: Sequence[Piece], cue: Piece | None, word: Piece) -> str:
    """The text of `pieces`, which lie in the event word's sentence, without the cue."""
    sentence = document.sentence(word[0])
    runs = [piece[1:] for piece in pieces]
    if runs[0][1] <= runs[-1][0] and not sentence[runs[0][1] : runs[-1][0]].strip():
        runs = [(runs[0][0], runs[-1][1])]
    if cue and cue[0] == word[0] and (cue[2] <= word[1] or cue[1] >= word[2]):
        runs = [run for low, high in runs for run in ((low, min(high, cue[1])), (max(low, cue[2]), high))]
    texts = [text for low, high in runs if (text := sentence[low:high].strip(_EDGES))]
    return _balanced(("" if script_of(sentence) == "Han" else " ").join(texts))


def _balanced(text: str) -> str:
    """Drop the quotation marks and brackets whose partners lie outside the clause."""
    for opening, closing in map(tuple, _PAIRS):
        if text.count(opening) != text.count(closing):
            text = text.replace(opening, "").replace(closing, "")
    return " ".join((text.replace('"', "") if text.count('"') % 2 else text).split())
