"""What every trained baseline is: a network over the backbone's states, for the input that HSAN reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_hsan import HSANConfig
from ..dataset_scripts.features import CorpusRow
from ..encoding_hsan import Encoding
from ..text_document import Document


@dataclass
class Batch:
    """Inputs that hold a question and a passage each, padded to the longest.

    Attributes:
        states: (row, token, width), from the backbone. Token 0 is [CLS].
        mask, event_mask, passage_mask: (row, token), bool. The event is the question, up to its options.
        sentence_ids: (row, token): counts the passage's sentences from 0, and is -1 outside them.
        option_positions: (row, option, first or last token), if the options are in the text; -1 pads.
        extras: What `Network.annotate` gave, padded with zeros on every axis.
    """

    states: Tensor
    mask: Tensor
    event_mask: Tensor
    passage_mask: Tensor
    sentence_ids: Tensor
    option_positions: Tensor | None = None
    extras: dict[str, Tensor] = field(default_factory=dict)

    @property
    def answerable(self) -> Tensor:
        """Where a span may lie: in the passage, or on the first token, which stands for "no answer"."""
        return torch.cat([self.mask[:, :1], self.passage_mask[:, 1:]], 1)


class Passage(NamedTuple):
    """What is read for a row. The row has the corpus's own `triggers` and `cue`, if there are any."""

    row: CorpusRow
    document: Document
    encoding: Encoding


class Network(nn.Module):
    """One system of the papers' tables. Padding, and the other rows of a batch, never change its logits.

    Attributes:
        title: The system's name in those tables.
        source_heads: The values of `config.head` with which it can learn from a source stage. That stage
            trains all of it but a module named `target_head`.
    """

    title: ClassVar[str]
    source_heads: ClassVar[tuple[str, ...]] = ()

    class Settings(BaseModel):
        """A recipe's `network`. The defaults are small; the recipes hold the full sizes."""

        model_config = ConfigDict(extra="forbid")

        hidden_size: int = Field(64, gt=0, multiple_of=2)
        dropout: float = Field(0.1, ge=0, lt=1)

    def __init__(self, config: HSANConfig, settings: Any) -> None:
        """`config.hidden_size` is the width of the states."""
        super().__init__()
        self.settings = settings

    def annotate(self, passages: Sequence[Passage]) -> list[dict[str, np.ndarray]]:
        """For each passage, the system's own inputs. They must not depend on its weights."""
        return [{} for _ in passages]

    def forward(self, batch: Batch) -> Tensor:
        """(row, label) logits."""
        raise NotImplementedError

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        return F.cross_entropy(self(batch).float(), labels)

    def answer(self, batch: Batch) -> Tensor:
        """For the source stage: (row, token, start or end) logits with Ext, and (row, option, 1) with Mch."""
        raise NotImplementedError
