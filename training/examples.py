"""Rows to encoded examples with their answers, through the processor that prediction uses."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from ..dataset_scripts.features import CorpusRow
from ..encoding_hsan import Encoding, pad
from ..errors import HSANError
from ..labels import LABELS, ROLES
from ..processing_hsan import HSANProcessor
from ..prompts_hsan import with_options
from ..text_document import Document
from ..text_sentences import Span
from .data import group_of
from .losses import IGNORED
from .recipe import HSANStage, TargetStage

_UNKNOWN = (IGNORED, IGNORED)
_NOWHERE = (0, 0)  # the first token
_LENGTH_STEP = 8
_CANDIDATES = 6
_SAME_STORY = 0.9  # above this presence, another group's document may well report the event


@dataclass
class Example:
    """
    Attributes:
        answer: The right choice for the start and for the end: two tokens, or one option twice.
        evidence: The first and last token of each span that the span layer should find, if they are known.
        roles: The first and last token of the cue, and of the speaker.
        teacher_scores: Another model's scores for the five labels, to distil from.
    """

    encoding: Encoding
    answer: Span
    evidence: list[Span] = field(default_factory=list)
    roles: Sequence[Span] = (_UNKNOWN,) * len(ROLES)
    teacher_scores: list[float] | None = None

    def __len__(self) -> int:
        return len(self.encoding)


def collate(processor: HSANProcessor, examples: Sequence[Example], device: torch.device) -> tuple[dict, dict]:
    """The model's arguments, and the answers, evidence and roles as tensors."""
    inputs = processor.collate([example.encoding for example in examples])
    for name in inputs.keys() - {"option_positions"}:
        filler = processor.pad_token_id if name == "input_ids" else 0
        inputs[name] = pad(inputs[name], filler, _padded_length(inputs[name].shape[1], processor))
    unknown = [_UNKNOWN] * processor.config.num_spans
    gold = {
        "answer": [example.answer for example in examples],
        "evidence": [example.evidence or unknown for example in examples],
        "roles": [example.roles for example in examples],
    }
    return (
        {name: torch.as_tensor(value, device=device) for name, value in inputs.items()},
        {name: torch.as_tensor(value, device=device) for name, value in gold.items()},
    )


def source_examples(
    processor: HSANProcessor, rows: Sequence[CorpusRow], stage: HSANStage, seed: int
) -> list[Example]:
    """Reading comprehension. A row whose question leaves no room for its context is left out."""
    needed, encode = ("answer_start", _extractive) if processor.config.head == "ext" else ("options", _choice)
    if any(needed not in row for row in rows):
        raise HSANError(
            "the source data does not suit the head: ext needs extractive corpora, mch multiple choice"
        )
    if processor.config.head == "mch-sep" and any(len(row["options"]) > len(LABELS) for row in rows):
        raise HSANError(f"the head mch-sep takes at most {len(LABELS)} options: use head=mch")
    rng = random.Random(seed)
    examples = (
        encode(processor, row, stage.passage_tokens or processor.config.max_length, rng) for row in rows
    )
    return [example for example in examples if example]


def target_examples(
    processor: HSANProcessor, rows: Sequence[CorpusRow], stage: TargetStage, seed: int
) -> list[Example]:
    """Factuality, on the passage that prediction would read, to which the gold evidence is added."""
    rng = random.Random(seed)
    examples = []
    for row in rows:
        check_row(processor, row)
        event, text = row["event"], row["document"]
        if rng.random() < stage.lowercase and len(text.lower()) == len(text):
            event, text = rng.choice((event, event.lower())), text.lower()
        document = processor.index(text)
        gold = [
            i for span in row.get("evidence") or [] for i in document.overlapping(span["start"], span["end"])
        ]
        budget = processor.budget(event, stage.passage_tokens)
        if stage.min_passage_tokens and (gold or row["label"] == "Uu"):
            budget = rng.randint(min(stage.min_passage_tokens, budget), budget)
        sentences = processor.choose(event, document, gold[:2], budget)
        encoding = processor.encode_passage(event, document, sentences)

        found = [encoding.sentences.get(index, (0, 0)) for index in gold]
        spans = [(start, end - 1) for start, end in found if end]
        if not gold and row["label"] == "Uu":
            spans = [_NOWHERE]
        spans = (spans + spans[-1:] * processor.config.num_spans)[: processor.config.num_spans]
        roles = [_role_tokens(row.get(role), encoding, document) for role in ROLES]
        examples.append(Example(encoding, (LABELS.index(row["label"]),) * 2, spans, roles))
    return examples


def unrelated_pairs(
    processor: HSANProcessor, rows: Sequence[CorpusRow], share: float, seed: int
) -> list[CorpusRow]:
    """A `share` of the rows' events, each with the document of a row from another group, as Uu.

    Most documents would never get past the gate, so of a few, each event takes the one that seems nearest.
    """
    rng, chooser, pairs = random.Random(seed), processor.chooser, []
    for row in rng.choices(rows, k=round(share * len(rows))):
        others = [
            other["document"]
            for other in rng.choices(rows, k=_CANDIDATES)
            if group_of(other) != group_of(row) and other["event"] != row["event"]
        ]
        presence = {
            text: chooser.presence(chooser.match(row["event"], document))
            for text in others
            if len(document := processor.index(text))
        }
        if apart := [text for text in presence if presence[text] < _SAME_STORY]:
            nearest = max(apart, key=presence.__getitem__)
            pairs.append({"id": row.get("id"), "event": row["event"], "document": nearest, "label": "Uu"})
    return pairs


def _padded_length(length: int, processor: HSANProcessor) -> int:
    """A CPU compiles and keeps kernels for each shape that it meets, so few lengths save time and memory."""
    return min(length + -length % _LENGTH_STEP, processor.config.max_length)


def _role_tokens(spans: list[dict[str, int]] | None, encoding: Encoding, document: Document) -> Span:
    if not spans:
        return _UNKNOWN if spans is None else _NOWHERE
    start, end = encoding.tokens_in_document(document, spans[0]["start"], spans[0]["end"])
    return (start, end - 1) if end else _UNKNOWN


def check_row(processor: HSANProcessor, row: CorpusRow) -> None:
    if row.get("label") not in LABELS:
        raise HSANError(f"row {row.get('id')} has no factuality label")
    try:
        processor.check(row["event"], row["document"])
    except HSANError as error:
        raise HSANError(f"row {row.get('id')}: {error}") from None


def _extractive(processor: HSANProcessor, row: CorpusRow, budget: int, rng: random.Random) -> Example | None:
    question, context, start = row["question"], row["context"], row["answer_start"]
    end = start + len(row["answer_text"])
    budget = min(budget, processor.room(question) - 2)  # the cut may split a word into more tokens
    offsets = processor.tokenizer(
        context, add_special_tokens=False, return_offsets_mapping=True, verbose=False
    )["offset_mapping"]
    answer = [token for token, span in enumerate(offsets) if start >= 0 and span[0] < end and start < span[1]]
    if not offsets or len(answer) >= budget or (start >= 0 and not answer):
        return None
    # A window of the context that holds the answer, at a random place in it.
    first = rng.randint(answer[-1] - budget + 1, answer[0]) if answer else 0
    first = max(0, min(first, len(offsets) - budget))
    left, right = offsets[first][0], offsets[min(first + budget, len(offsets)) - 1][1]
    encoding = processor.encode(question, context[left:right])
    begin, stop = encoding.tokens_of(start - left, end - left) if answer else (0, 1)
    return Example(encoding, (begin, stop - 1)) if stop else None


def _choice(processor: HSANProcessor, row: CorpusRow, budget: int, rng: random.Random) -> Example | None:
    separators = [processor.tokenizer.sep_token] * len(row["options"])
    question, options = with_options(row["question"], row["options"], separators)
    budget = min(budget, processor.room(question))
    if budget < processor.config.max_length // 8 and budget == processor.room(question):
        return None
    document = processor.index(row["context"])
    sentences = list(range(len(document)))
    if not document.fits(budget):
        ranking = processor.rank(" ".join([row["question"], *row["options"]]), document)
        sentences = ranking.passage(0, budget, document.size)
    encoding = processor.encode(question, " ".join(map(document.sentence, sentences)), options)
    return Example(encoding, (row["answer"],) * 2) if encoding.options[row["answer"]][1] >= 0 else None
