"""Rows of event words as the tagger's windows and targets, and the loss on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..dataset_scripts.features import CorpusRow
from ..encoding_hsan import InputEncoder, pad
from ..errors import HSANError
from ..labels import LABELS, PARTS, WORD_TAGS
from ..mentions_hsan import Window, Windows, tokens_within
from ..tagger_hsan import Tags

UNKNOWN = -100
OUTSIDE, START, INSIDE = map(WORD_TAGS.index, ("outside", "start", "inside"))

_INEXACT_WEIGHT = 0.5
_POINTER_WEIGHTS = {"subject": 0.4, "predicate": 0.4, "cue": 0.3, "said_by": 0.5}
_CHAIN_WEIGHT = 0.3
_OTHER_WINDOW_WEIGHT = 0.03  # of two events from different windows, which are easy to tell apart
_EVENTS_PER_WINDOW = 8  # a fixed divisor, so that an event counts alike in every batch


@dataclass
class Example:
    """A window, and what is known of each of its tokens.

    Attributes:
        words: One of `WORD_TAGS`.
        labels: (token, label): 1 for each label that an event word starting here may have.
        pointers: (token, the two ends of each of `PARTS`): a token, or 0 for none.
        exact: 1 where an event word surely starts. Elsewhere a target holds only if the tagger finds one.
        chains: Mentions of one event share a number.
    """

    window: Window
    words: np.ndarray
    labels: np.ndarray
    pointers: np.ndarray
    exact: np.ndarray
    chains: np.ndarray

    def __len__(self) -> int:
        return len(self.window)


def tagging_examples(encoder: InputEncoder, rows: Sequence[CorpusRow]) -> Iterator[Example]:
    chains: dict[str, int] = {}
    for row in rows:
        if "events" not in row:
            raise HSANError("the tagging stage needs a corpus of event words, such as tagged or ecb")
        for window in Windows(encoder, encoder.index(row["document"])):
            example = example_of(window, row, chains)
            if row["complete"] or example.labels.any() or (example.pointers != UNKNOWN).any():
                yield example


def example_of(window: Window, row: CorpusRow, chains: dict[str, int]) -> Example:
    """`chains` gathers the number of each chain that has been seen."""
    places, length = window.places(), len(window)
    example = Example(
        window,
        words=np.full(length, OUTSIDE if row["complete"] else UNKNOWN),
        labels=np.zeros((length, len(LABELS)), np.int64),
        pointers=np.full((length, 2 * len(PARTS)), UNKNOWN),
        exact=np.zeros(length, np.int64),
        chains=np.full(length, UNKNOWN),
    )
    for event in row["events"]:
        if not len(tokens := tokens_within(places, event["start"], event["end"])):
            continue
        if row["complete"]:
            example.words[tokens] = INSIDE if event["exact"] else UNKNOWN
        if event["exact"]:
            tokens = tokens[:1]
            example.exact[tokens] = 1
            example.words[tokens] = START if row["complete"] else UNKNOWN
        if event["chain"] is not None:
            example.chains[tokens] = chains.setdefault(event["chain"], len(chains))
        example.labels[tokens] = [label in (event["labels"] or ()) for label in LABELS]
        example.pointers[tokens] = [end for name in PARTS for end in _ends(places, event[name])]
    return example


def _ends(places: np.ndarray, spans: list[dict[str, int]] | None) -> tuple[int, int]:
    if spans == []:
        return 0, 0
    tokens = np.zeros(0, int) if spans is None else tokens_within(places, spans[0]["start"], spans[0]["end"])
    return (tokens[0], tokens[-1]) if len(tokens) else (UNKNOWN, UNKNOWN)


def collate_targets(examples: Sequence[Example], device: torch.device) -> dict[str, Tensor]:
    fillers = {"words": UNKNOWN, "labels": 0, "pointers": UNKNOWN, "exact": 0, "chains": UNKNOWN}
    return {
        name: torch.from_numpy(pad([getattr(example, name) for example in examples], filler)).to(device)
        for name, filler in fillers.items()
    }


def event_weights(word_logits: Tensor, targets: dict[str, Tensor]) -> Tensor:
    """(batch, token): how much each token's targets count."""
    known = targets["labels"].any(-1) | (targets["pointers"] != UNKNOWN).any(-1)
    found = (word_logits.argmax(-1) == START) & (known | (targets["chains"] != UNKNOWN))
    return torch.where(targets["exact"] == 1, 1.0, found * _INEXACT_WEIGHT)


def tagging_loss(tags: Tags, origins: Tensor, targets: dict[str, Tensor]) -> Tensor:
    """`tags` has the pointers of the tokens in `origins`. What a corpus does not label costs nothing."""
    weights = event_weights(tags.word_logits, targets)
    total = cross_entropy(tags.word_logits.transpose(1, 2), targets["words"], reduction="sum")

    allowed = (targets["labels"] == 1) | ~targets["labels"].any(-1, keepdim=True)
    likelihood = tags.label_logits.log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1)
    total = total - (weights * likelihood).sum()

    rows = torch.arange(len(origins), device=origins.device)[:, None]
    ends = targets["pointers"][rows, origins]
    missed = cross_entropy(tags.pointer_logits.flatten(0, 2), ends.flatten(), reduction="none").view_as(ends)
    per_end = missed.new_tensor([_POINTER_WEIGHTS[name] for name in PARTS]).repeat_interleave(2)
    total = total + ((missed * per_end).sum(-1) * weights[rows, origins]).sum()

    chained = (targets["chains"] != UNKNOWN) & (weights > 0)
    vectors, chains = tags.vectors[chained], targets["chains"][chained]
    windows = rows.expand_as(chained)[chained]
    same = chains[:, None] == chains
    pair_weights = torch.where(same | (windows[:, None] == windows), 1.0, _OTHER_WINDOW_WEIGHT).triu(1)
    logits = 10 * (vectors @ vectors.T).float() - 6
    total = total + _CHAIN_WEIGHT * binary_cross_entropy_with_logits(
        logits, same.float(), pair_weights * (1 + 2 * same), reduction="sum"
    )
    return total / (_EVENTS_PER_WINDOW * len(origins))
