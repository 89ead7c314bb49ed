"""Text to the model's inputs. Training, the pipeline and every back end share it. It needs no torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import tokenizers

from .errors import HSANError
from .prompts_hsan import factuality_question
from .text_cache import TextCache
from .text_chooser import Chooser
from .text_cleaning import clean
from .text_document import Document
from .text_languages import NAMES, SAMPLE_CHARS, reads_anything, script_of, unread_language
from .text_limits import MAX_DOCUMENT_CHARS, MAX_EVENT_CHARS
from .text_passages import MAX_STRETCH, Ranking
from .text_sentences import Span, is_blank, tidy, whole_words

if TYPE_CHECKING:
    from .configuration_hsan import HSANConfig

_MARKUP_SAMPLE = 300_000  # characters: enough to get past the scripts and styles of a web page


@dataclass
class Encoding:
    """One input of the model.

    Attributes:
        context: The context's first token, and the one after its last.
        offsets: (token, 2): the characters of each context token, within the context.
        options: Each option's first and last token, where the options are in the text.
        sentences: For a passage, each sentence's index in the document, with its range of tokens.
        sentence_starts: For a passage, where each of those sentences starts in the context.
    """

    input_ids: np.ndarray
    token_type_ids: np.ndarray | None
    context: Span
    offsets: np.ndarray
    options: list[Span]
    sentences: dict[int, Span] = field(default_factory=dict)
    sentence_starts: dict[int, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.input_ids)

    def tokens_of(self, start: int, end: int) -> Span:
        """The range of the tokens that hold context[start:end]. It is empty if there are none."""
        return _token_range(self.offsets, start, end, self.context[0])

    def tokens_in_document(self, document: Document, start: int, end: int) -> Span:
        """The range of a passage's tokens that hold document.text[start:end], within the first sentence."""
        for index, shift in self.sentence_starts.items():
            if document.spans[index][0] < end and start < document.spans[index][1]:
                first, last = np.searchsorted(document.offsets(index), (start, end)).tolist()
                return self.tokens_of(shift + first, shift + last)
        return 0, 0

    def span_in_document(self, document: Document, index: int, first: int, last: int) -> Span:
        """Where the tokens from `first` to `last`, both of sentence `index`, lie in document.text."""
        shift, sentence = self.sentence_starts[index], document.sentence(index)
        start = min(max(0, self.offsets[first - self.context[0], 0] - shift), len(sentence) - 1)
        end = min(self.offsets[last - self.context[0], 1] - shift, len(sentence))
        start, end = whole_words(sentence, int(start), int(max(end, start + 1)))
        return document.locate(index, start, end)


class InputEncoder:
    """Builds the inputs of the model that `config` describes. A subclass supplies the tokenizer."""

    config: "HSANConfig"
    pad_token_id: int
    sep_token: str

    def tokenize(self, text: str, pair: str | None = None, special: bool = True) -> tokenizers.Encoding:
        """One text or two, neither padded nor truncated. `special` adds the special tokens."""
        raise NotImplementedError

    @cached_property
    def chooser(self) -> Chooser:
        """The package's own, unless a stored model's is assigned."""
        return Chooser.shipped()

    @cached_property
    def _documents(self) -> TextCache[Document]:
        return TextCache()

    @cached_property
    def _event_sizes(self) -> TextCache[tuple[int, int]]:
        return TextCache()

    def __getstate__(self) -> dict[str, Any]:
        """The same before and after use, as `datasets` knows a model by its pickle."""
        state = {name: value for name, value in vars(self).items() if not isinstance(value, TextCache)}
        return state | {"chooser": self.chooser}

    def count_tokens(self, text: str) -> int:
        return len(self.tokenize(text, special=False))

    def check(self, event: str, document: str) -> None:
        """Raise an error that names the cause, if this pair cannot be judged."""
        self.check_text("event", event, MAX_EVENT_CHARS)
        self.check_text("document", document)
        if is_blank(tidy(event)):
            raise HSANError("the event has no words, only markup or a URL")
        if (tokens := self._measure(event)[0]) > self.config.max_event_tokens:
            raise HSANError(
                f"the event is too long: {tokens} tokens, and this model's limit is "
                f"{self.config.max_event_tokens}; state it in one short clause"
            )

    def check_text(self, name: str, text: str, limit: int = MAX_DOCUMENT_CHARS) -> None:
        """Raise an error if the model cannot read `text`, which messages call `name`."""
        if not isinstance(text, str):
            raise HSANError(f"the {name} must be text, not {type(text).__name__}")
        if len(text) > limit:
            raise HSANError(f"the {name} is too long: {len(text):,} characters, and the limit is {limit:,}")
        if is_blank(text):
            raise HSANError(f"the {name} is blank")
        self.check_language(name, text)

    def check_language(self, name: str, text: str) -> None:
        """Raise an error if `text` is surely in a language that the model cannot read."""
        languages = tuple(self.config.languages)
        if not reads_anything(languages) and (found := _unread_language(text[:_MARKUP_SAMPLE], languages)):
            read = " and ".join(NAMES[code] for code in languages)
            raise HSANError(f"the {name} is in {found}, and this model reads only {read}: use the default")

    def index(self, text: str) -> Document:
        """`text` in sentences. It has none if there is nothing to read."""
        return self._documents.get(text, partial(Document, count_tokens=self.count_tokens))

    def rank(self, event: str, document: Document) -> Ranking:
        """How each sentence bears on `event`. The document must have one."""
        return self.chooser.rank(self.chooser.match(event, document))

    def choose(
        self,
        event: str,
        document: Document,
        required: Iterable[int] = (),
        passage_tokens: int | None = None,
        ranking: Ranking | None = None,
    ) -> list[int]:
        """The sentences to read, in document order: all if they fit the budget, else those that matter.

        Passages of ordinary news keep within the budget on average, and one that needs more takes up to
        twice as much. The `required` sentences are always read. Give `ranking` if it is at hand.
        """
        budget = self.budget(event, passage_tokens)
        if not len(document) or document.fits(budget):
            return list(range(len(document)))
        limit = self.budget(event, MAX_STRETCH * budget)
        ranking = ranking or self.rank(event, document)
        return ranking.passage(self.chooser.price(budget), limit, document.size, required)

    def budget(self, event: str, passage_tokens: int | None = None) -> int:
        """The tokens that a passage may take beside the question about `event`."""
        return min(
            passage_tokens or self.config.passage_tokens, self.config.max_length - self._measure(event)[1]
        )

    def room(self, question: str) -> int:
        """The tokens that one input leaves for a context beside `question`."""
        return self.config.max_length - len(self.tokenize(".", question)) + self.count_tokens(".")

    def encode(self, question: str, context: str, options: Sequence[Span] = ()) -> Encoding:
        """Eq. 1, or (context, question) with the "pair" prompt. `options` are spans of the question."""
        side = int(self.config.prompt == "paper")  # where the context goes
        encoded = self.tokenize(*((question, context) if side else (context, question)))
        # Callers size the context, so this cut is a last guard. The tokenizer's own is not safe in threads.
        sides = np.array(encoded.sequence_ids)
        excess = np.flatnonzero(sides == side)[::-1][: max(0, len(sides) - self.config.max_length)]
        ids, type_ids, offsets, sides = (
            np.delete(column, excess, 0) for column in (encoded.ids, encoded.type_ids, encoded.offsets, sides)
        )
        inside, asked = np.flatnonzero(sides == side), np.flatnonzero(sides == 1 - side)
        ranges = [_token_range(offsets[asked], *option, int(asked[0])) for option in options]
        return Encoding(
            input_ids=ids,
            token_type_ids=type_ids if self.uses_token_types else None,
            context=(int(inside[0]), int(inside[-1]) + 1) if len(inside) else (0, 0),
            offsets=offsets[inside],
            options=[(start, end - 1) for start, end in ranges],
        )

    def encode_passage(self, event: str, document: Document, sentences: Sequence[int]) -> Encoding:
        """The input that asks about `event` on these sentences of the document."""
        passage, spans = "", {}
        for index in sentences:
            text = document.sentence(index)
            spans[index] = (len(passage), len(passage) + len(text))
            passage += text + _separator(text)
        question, options = self._question(event)
        encoding = self.encode(question, passage.rstrip(), options)
        encoding.sentences = {index: encoding.tokens_of(*span) for index, span in spans.items()}
        encoding.sentence_starts = {index: start for index, (start, _) in spans.items()}
        return encoding

    def collate(self, encodings: Sequence[Encoding]) -> dict[str, np.ndarray]:
        """The model's arguments for a batch, padded on the right."""
        lengths = np.array([len(encoding) for encoding in encodings])
        contexts = np.array([encoding.context for encoding in encodings])
        positions = np.arange(lengths.max())
        batch = {
            "input_ids": pad([encoding.input_ids for encoding in encodings], self.pad_token_id),
            "attention_mask": (positions < lengths[:, None]).astype(np.int64),
            "context_mask": ((contexts[:, :1] <= positions) & (positions < contexts[:, 1:])).astype(np.int64),
        }
        if encodings[0].token_type_ids is not None:
            batch["token_type_ids"] = pad([encoding.token_type_ids for encoding in encodings], 0)
        if encodings[0].options:
            batch["option_positions"] = pad([encoding.options for encoding in encodings], -1)
        return batch

    @property
    def uses_token_types(self) -> bool:
        return getattr(self.config.encoder_config, "type_vocab_size", 0) > 1

    def _measure(self, event: str) -> tuple[int, int]:
        """The tokens of an event, and those of an input about it, its passage aside."""

        def measure(event: str) -> tuple[int, int]:
            return self.count_tokens(tidy(event)), self.config.max_length - self.room(
                self._question(event)[0]
            )

        return self._event_sizes.get(event, measure)

    def _question(self, event: str) -> tuple[str, list[Span]]:
        if self.config.prompt == "pair":
            return tidy(event), []
        return factuality_question(tidy(event), self.config.head, self.sep_token)


def pad(rows: Sequence[Any] | np.ndarray, value: int, length: int = 0) -> np.ndarray:
    """Stack integer arrays that differ in their first dimension, which becomes at least `length`."""
    padded = np.full((len(rows), max(length, *map(len, rows)), *np.shape(rows[0])[1:]), value, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def _token_range(offsets: np.ndarray, start: int, end: int, first_token: int) -> Span:
    hits = np.flatnonzero((offsets[:, 0] < end) & (offsets[:, 1] > start)) + first_token
    return (int(hits[0]), int(hits[-1]) + 1) if len(hits) else (0, 0)


@lru_cache(maxsize=4)  # a document is checked with each of its events
def _unread_language(text: str, languages: tuple[str, ...]) -> str | None:
    return unread_language(clean(text).text if "<" in text[:SAMPLE_CHARS] else text, languages)


def _separator(sentence: str) -> str:
    """What follows a sentence in a passage. A headline gets the full stop that it lacks."""
    unspaced = script_of(sentence) == "Han"
    if sentence[-1:].isalnum():
        return "。" if unspaced else ". "
    return "" if unspaced else " "
