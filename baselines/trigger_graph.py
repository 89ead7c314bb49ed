"""A passage as a graph: a node for the document, and one for each sentence, trigger and cue."""

from enum import IntEnum
from typing import NamedTuple, Self

import torch
from torch import Tensor

from .base import Batch
from .layers import membership
from .trigger_network import mean_over, tokens_in


class Kind(IntEnum):
    PADDING = 0
    DOCUMENT = 1
    SENTENCE = 2
    TRIGGER = 3
    CUE = 4
    PATH = 5


class Edges(NamedTuple):
    """Each relation, as a symmetric (row, node, node) mask."""

    document: Tensor  # from the document to each sentence and trigger
    adjacent: Tensor  # from a sentence to the next
    contains: Tensor  # from a sentence to its triggers and cues
    coreference: Tensor  # between any two triggers
    governs: Tensor  # from a cue to its trigger
    syntax: Tensor  # from a dependency path to its trigger, and to the document


class Graph(NamedTuple):
    """Node 0 is the document.

    Attributes:
        states: (row, node, width).
        kinds: (row, node): a `Kind`.
        sentences: (row, node): the sentence that a node is or lies in, or -1.
        triggers: (row, node): the trigger that a node is or bears on, or -1.
    """

    states: Tensor
    kinds: Tensor
    sentences: Tensor
    triggers: Tensor

    @classmethod
    def of(cls, batch: Batch, states: Tensor, cues: bool = True) -> Self:
        """The document starts from the first token's state, and any other node from its tokens' mean."""
        none = torch.full_like(batch.sentence_ids[:, :1], -1)
        graph = cls(states[:, :1], torch.full_like(none, Kind.DOCUMENT), none, none)
        triggers = tokens_in(batch, batch.extras["triggers"])
        parts = [
            (Kind.SENTENCE, membership(batch.sentence_ids), none),
            (Kind.TRIGGER, triggers, torch.arange(triggers.shape[1], device=states.device)),
        ]
        if cues:
            parts.append((Kind.CUE, tokens_in(batch, batch.extras["cues"]), batch.extras["cue_triggers"]))
        for kind, tokens, owners in parts:
            sentences = torch.where(tokens, batch.sentence_ids[:, None], -1).amax(-1)
            graph = graph.add(mean_over(states, tokens), kind * tokens.any(-1), sentences, owners)
        return graph

    def add(self, states: Tensor, kinds: Tensor, sentences: Tensor, triggers: Tensor) -> Self:
        new = (states, kinds, sentences.expand_as(kinds), triggers.expand_as(kinds))
        return type(self)(*(torch.cat(pair, 1) for pair in zip(self, new, strict=True)))

    def having(self, *kinds: Kind) -> Tensor:
        """(row, node): the nodes of these kinds."""
        return torch.isin(self.kinds, self.kinds.new_tensor(kinds))

    def edges(self) -> Edges:
        def between(one: Kind, *others: Kind) -> Tensor:
            pairs = self.having(one)[:, :, None] & self.having(*others)[:, None]
            return pairs | pairs.mT

        apart = (self.sentences[:, :, None] - self.sentences[:, None]).abs()
        same_trigger = self.triggers[:, :, None] == self.triggers[:, None]
        return Edges(
            document=between(Kind.DOCUMENT, Kind.SENTENCE, Kind.TRIGGER),
            adjacent=between(Kind.SENTENCE, Kind.SENTENCE) & (apart == 1),
            contains=between(Kind.SENTENCE, Kind.TRIGGER, Kind.CUE) & (apart == 0),
            coreference=between(Kind.TRIGGER, Kind.TRIGGER) & ~same_trigger,
            governs=between(Kind.CUE, Kind.TRIGGER) & same_trigger,
            syntax=between(Kind.PATH, Kind.TRIGGER) & same_trigger | between(Kind.PATH, Kind.DOCUMENT),
        )

    def adjacency(self) -> Tensor:
        """(row, node, node): whether any relation joins two nodes."""
        return torch.stack(self.edges()).any(0)


def normalised(adjacency: Tensor) -> Tensor:
    """Kipf and Welling's: with self-loops, and divided by the roots of both ends' degrees."""
    weights = adjacency + torch.eye(adjacency.shape[-1], device=adjacency.device)
    scale = weights.sum(-1).rsqrt()
    return scale[..., :, None] * weights * scale[..., None, :]
