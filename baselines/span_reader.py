"""What BiDAF and QANet share: their input layer, their similarity matrix, and their pointers."""

import torch
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from ..layers_hsan import MASKED
from .base import Batch, Network
from .layers import Highway, compact, masked_softmax


class Similarity(nn.Module):
    """w · [c; q; c ∘ q] for each context token c and question token q, without building those vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(3, width) / width**0.5)

    def forward(self, context: Tensor, question: Tensor) -> Tensor:
        """(row, context token, question token)."""
        of_context, of_question, of_both = self.weight
        return (context * of_both + of_question) @ question.mT + (context @ of_context)[..., None]


class SpanReader(Network):
    """Points at an answer's start and end in the passage.

    A label is no span of the passage, so a classifier reads it from the states that the two pointers weigh.
    The source stage thus trains every layer but that classifier.
    """

    source_heads = ("ext",)

    def __init__(self, config: HSANConfig, settings: Network.Settings, output_size: int) -> None:
        super().__init__(config, settings)
        size = settings.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self.embed = nn.Sequential(nn.Linear(config.hidden_size, size), Highway(size), Highway(size))
        self.start = nn.Linear(output_size, 1, bias=False)  # a softmax would cancel a bias
        self.end = nn.Linear(output_size, 1, bias=False)
        self.target_head = nn.Linear(2 * output_size, len(LABELS))

    def read(
        self, context: Tensor, context_mask: Tensor, question: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The context's states for the start pointer, and those for the end pointer."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        starts, ends, logits, mask = self._point(batch)
        weights = masked_softmax(logits, mask[..., None], 1).mT
        pooled = torch.cat([weights[:, :1] @ starts, weights[:, 1:] @ ends], -1).squeeze(1)
        return self.target_head(self.dropout(pooled))

    def answer(self, batch: Batch) -> Tensor:
        _, _, logits, mask = self._point(batch)
        answer = logits.new_full((*batch.mask.shape, 2), MASKED)
        answer[batch.answerable] = logits[mask]
        return answer

    def _point(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        context, context_mask = compact(batch.states, batch.answerable)
        question, question_mask = compact(batch.states, batch.event_mask)
        starts, ends = self.read(self.embed(context), context_mask, self.embed(question), question_mask)
        return starts, ends, torch.cat([self.start(starts), self.end(ends)], -1), context_mask
