"""What the systems with triggers share: triggers, cues and dependency paths, as ranges of tokens."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..encoding_hsan import Encoding, pad
from .base import Batch, Network, Passage
from .dependency_paths import ARCS, Step, find_paths
from .layers import compact, membership
from .triggers import PassageText, Trigger, TriggerFinder, find_triggers

logger = logging.getLogger(__name__)

_NOWHERE = (0, 0)


class TriggerNetwork(Network):
    """Its batches have these extras. A range is a first token and the one after the last; (0, 0) is padding.

    triggers: (row, trigger, 2).
    cues: (row, cue, 2).
    cue_triggers: (row, cue): the trigger that each cue governs.
    """

    class Settings(Network.Settings):
        tagger: str = "default"
        """The model whose `scan` finds the triggers and cues that a corpus does not mark."""
        tagger_digest: str | None = None
        """Of that model when it was first used, to tell if a stored baseline meets another."""

    settings: Settings

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        self.projection = nn.Sequential(
            nn.Linear(config.hidden_size, settings.hidden_size), nn.Dropout(settings.dropout)
        )

    @cached_property
    def finder(self) -> TriggerFinder:
        """Made on first use: a corpus that marks both triggers and cues needs none."""
        finder, settings = TriggerFinder(self.settings.tagger), self.settings
        settings.tagger_digest = settings.tagger_digest or finder.identity
        if settings.tagger_digest != finder.identity:
            logger.warning(
                "hsan: the tagger %s has changed since this baseline was trained, and so may its answers. "
                "Train it again, or set network.tagger in its config.json to a folder with the old one",
                settings.tagger,
            )
        return finder

    def annotate(self, passages: Sequence[Passage]) -> list[dict[str, np.ndarray]]:
        texts = [PassageText.of(passage) for passage in passages]
        triggers = find_triggers(texts, lambda unmarked: self.finder(unmarked))
        return self.arrays([passage.encoding for passage in passages], texts, triggers)

    def arrays(
        self, encodings: Sequence[Encoding], texts: Sequence[PassageText], triggers: Sequence[list[Trigger]]
    ) -> list[dict[str, np.ndarray]]:
        return [trigger_arrays(*pair) for pair in zip(encodings, triggers, strict=True)]


class PathNetwork(TriggerNetwork):
    """Its batches also have a dependency path for each cue, and for each trigger without one.

    paths: (row, path, step, 2): each word's range of tokens.
    arcs: (row, path, step): the arc that leads on from each word. 0 is padding.
    path_triggers: (row, path): the trigger that each path ends at.
    """

    class Settings(TriggerNetwork.Settings):
        english_parser: str = "en_core_web_sm"
        chinese_parser: str = "zh_core_web_sm"

    settings: Settings

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        self.arcs = nn.Embedding(len(ARCS), settings.hidden_size, padding_idx=0)

    def arrays(
        self, encodings: Sequence[Encoding], texts: Sequence[PassageText], triggers: Sequence[list[Trigger]]
    ) -> list[dict[str, np.ndarray]]:
        paths = find_paths(texts, triggers, self.settings.english_parser, self.settings.chinese_parser)
        return [
            trigger_arrays(encoding, own_triggers) | path_arrays(encoding, own_paths)
            for encoding, own_triggers, own_paths in zip(encodings, triggers, paths, strict=True)
        ]

    def paths(self, batch: Batch, states: Tensor) -> tuple[Tensor, Tensor]:
        """(row, path, step, width): each word with its arc. And the mask of the steps."""
        ranges, arcs = batch.extras["paths"], batch.extras["arcs"]
        words = mean_over(states, tokens_in(batch, ranges.flatten(1, 2))).unflatten(1, arcs.shape[1:])
        return words + self.arcs(arcs), arcs > 0


class TriggerSentences(nn.Module):
    """Cuts out the sentences with a trigger or a cue, and marks those words in them."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.roles = nn.Linear(2, size, bias=False)

    def forward(self, batch: Batch, states: Tensor) -> tuple[Tensor, Tensor]:
        """(row, sentence, token, width), and its mask."""
        states = states + self.roles(role_tokens(batch).to(states.dtype))
        return compact(states[:, None], marked_sentences(batch))


def trigger_arrays(encoding: Encoding, triggers: Sequence[Trigger]) -> dict[str, np.ndarray]:
    cues = [(cue, index) for index, trigger in enumerate(triggers) for cue in trigger.cues]
    return {
        "triggers": _array([encoding.tokens_of(*trigger.span) for trigger in triggers], _NOWHERE),
        "cues": _array([encoding.tokens_of(*cue) for cue, _ in cues], _NOWHERE),
        "cue_triggers": _array([index for _, index in cues], 0),
    }


def path_arrays(encoding: Encoding, paths: Sequence[Sequence[Sequence[Step]]]) -> dict[str, np.ndarray]:
    """`paths` holds those of each trigger."""
    flat = [(path, index) for index, own in enumerate(paths) for path in own if path]
    ranges = [[encoding.tokens_of(*step.span) for step in path] for path, _ in flat]
    arcs = [[step.arc_id for step in path] for path, _ in flat]
    return {
        "paths": pad(ranges or [[_NOWHERE]], 0),
        "arcs": pad(arcs or [[0]], 0),
        "path_triggers": _array([index for _, index in flat], 0),
    }


def tokens_in(batch: Batch, ranges: Tensor) -> Tensor:
    """(row, range, token): the tokens of each of the (row, range, 2) ranges."""
    places = torch.arange(batch.mask.shape[1], device=ranges.device)
    return (ranges[..., :1] <= places) & (places < ranges[..., 1:])


def role_tokens(batch: Batch) -> Tensor:
    """(row, token, 2): whether each token is part of a trigger, and of a cue."""
    return torch.stack([tokens_in(batch, batch.extras[name]).any(1) for name in ("triggers", "cues")], -1)


def marked_sentences(batch: Batch) -> Tensor:
    """(row, sentence, token): each sentence's tokens, or none if it has neither a trigger nor a cue."""
    tokens = membership(batch.sentence_ids)
    return tokens & (tokens & role_tokens(batch).any(-1)[:, None]).any(-1, keepdim=True)


def mean_over(states: Tensor, groups: Tensor) -> Tensor:
    """(row, group, width): the mean state of each of the (row, group, token) groups. Zero if it is empty."""
    return groups.to(states.dtype) @ states / groups.sum(-1, keepdim=True).clamp(min=1)


def encode_each(encoder: nn.Module, sequences: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """(row, sequence, width): each sequence as one vector. And the mask of those that are not empty.

    Most of a batch's sequences are padding, and `encoder` is spared those. It must give zeros for one.
    """
    present = mask.any(-1)
    vectors = sequences.new_zeros(*present.shape, sequences.shape[-1])
    chosen = present.clone()
    chosen[0, 0] = True  # distributed training needs a gradient for every weight, even if all are empty
    vectors[chosen] = encoder(sequences[chosen], mask[chosen]).to(vectors.dtype)
    return vectors, present


def _array(values: Sequence[Any], padding: Any) -> np.ndarray:
    """Never empty, so that no axis of a batch is."""
    return np.array(values or [padding], np.int64)
