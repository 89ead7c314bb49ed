"""BiDAF (Seo et al. 2017): attention flows both ways between question and passage, into recurrent layers."""

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from .layers import BiLSTM, masked_max, masked_softmax
from .span_reader import Similarity, SpanReader


def attention_flow(
    similarity: Tensor, context: Tensor, context_mask: Tensor, question: Tensor, question_mask: Tensor
) -> Tensor:
    """[c; a; c ∘ a; c ∘ b] for each context token c.

    `a` is the part of the question that c attends to. `b`, the same for every c, is the part of the context
    that best matches some word of the question.
    """
    to_question = masked_softmax(similarity, question_mask[:, None]) @ question
    best_match = masked_max(similarity.mT, question_mask)
    to_context = masked_softmax(best_match, context_mask)[:, None] @ context
    return torch.cat([context, to_question, context * to_question, context * to_context], -1)


class BiDAF(SpanReader):
    title = "BiDAF"

    class Settings(SpanReader.Settings):
        modeling_layers: PositiveInt = 1
        end_layers: NonNegativeInt = 0  # further LSTMs, for the end pointer alone

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        size = settings.hidden_size
        super().__init__(config, settings, output_size=5 * size)
        self.contextual = BiLSTM(size, size)
        self.similarity = Similarity(size)
        self.modeling = nn.ModuleList(
            BiLSTM(size if layer else 4 * size, size) for layer in range(settings.modeling_layers)
        )
        self.ending = nn.ModuleList(BiLSTM(size, size) for _ in range(settings.end_layers))

    def read(
        self, context: Tensor, context_mask: Tensor, question: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        context = self.dropout(self.contextual(context, context_mask))
        question = self.dropout(self.contextual(question, question_mask))
        flow = attention_flow(
            self.similarity(context, question), context, context_mask, question, question_mask
        )
        starts = self._recur(self.modeling, flow, context_mask)
        ends = self._recur(self.ending, starts, context_mask)
        return torch.cat([flow, starts], -1), torch.cat([flow, ends], -1)

    def _recur(self, layers: nn.ModuleList, states: Tensor, mask: Tensor) -> Tensor:
        for layer in layers:
            states = self.dropout(layer(states, mask))
        return states
