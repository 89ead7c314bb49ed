"""QANet (Yu et al. 2018): no recurrence. Convolutions model local structure, and self-attention global."""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from .layers import masked_softmax
from .span_reader import Similarity, SpanReader

_EMBEDDING_KERNEL, _MODEL_KERNEL = 7, 5


class SeparableConvolution(nn.Module):
    """A filter for each channel by itself, and then a mix of the channels."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        # In two dimensions, the states are already "channels last", for which a CPU has fast kernels.
        self.depthwise = nn.Conv2d(
            width, width, (1, kernel), padding=(0, kernel // 2), groups=width, bias=False
        )
        self.pointwise = nn.Linear(width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        filtered = self.depthwise((states * mask[..., None])[:, None].permute(0, 3, 1, 2))
        return self.pointwise(filtered.permute(0, 2, 3, 1).squeeze(1)).relu()


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = self.project(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        return self.output(mixed.transpose(1, 2).flatten(2))


class EncoderBlock(nn.Module):
    """Positions, then convolutions, self-attention and a feed-forward layer, each as f(norm(x)) + x."""

    def __init__(self, width: int, convolutions: int, kernel: int, heads: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(SeparableConvolution(width, kernel) for _ in range(convolutions))
        self.attention = SelfAttention(width, heads)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(convolutions + 1))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = states + _sinusoids(states)
        for norm, layer in zip(self.norms, [*self.convolutions, self.attention], strict=True):
            states = states + layer(norm(states), mask)
        return states + self.feed_forward(states)


def context_query_attention(
    similarity: Tensor, context: Tensor, context_mask: Tensor, question: Tensor, question_mask: Tensor
) -> Tensor:
    """[c; a; c ∘ a; c ∘ b] for each context token c.

    `a` is the part of the question that c attends to, and `b` is the context that this part attends to.
    """
    to_question = masked_softmax(similarity, question_mask[:, None])
    to_context = masked_softmax(similarity.mT, context_mask[:, None])
    attended, coattended = to_question @ question, to_question @ (to_context @ context)
    return torch.cat([context, attended, context * attended, context * coattended], -1)


class QANet(SpanReader):
    title = "QANet"

    class Settings(SpanReader.Settings):
        heads: PositiveInt = 1
        embedding_convolutions: PositiveInt = 1
        model_convolutions: PositiveInt = 1  # in each block
        model_blocks: PositiveInt = 1

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        size, heads = settings.hidden_size, settings.heads
        if size % heads:
            raise HSANError(f"network.hidden_size ({size}) must be a multiple of network.heads ({heads})")
        super().__init__(config, settings, output_size=2 * size)
        self.embedding_encoder = EncoderBlock(size, settings.embedding_convolutions, _EMBEDDING_KERNEL, heads)
        self.similarity = Similarity(size)
        self.resize = nn.Linear(4 * size, size)
        self.model_encoder = nn.ModuleList(
            EncoderBlock(size, settings.model_convolutions, _MODEL_KERNEL, heads)
            for _ in range(settings.model_blocks)
        )
        self.norm = nn.LayerNorm(size, elementwise_affine=False)

    def read(
        self, context: Tensor, context_mask: Tensor, question: Tensor, question_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        context = self.dropout(self.norm(self.embedding_encoder(context, context_mask)))
        question = self.dropout(self.norm(self.embedding_encoder(question, question_mask)))
        similarity = self.similarity(context, question)
        fused = context_query_attention(similarity, context, context_mask, question, question_mask)
        first = self._model(self.resize(fused), context_mask)  # three passes through the same weights
        second = self._model(first, context_mask)
        third = self._model(second, context_mask)
        return torch.cat([first, second], -1), torch.cat([first, third], -1)

    def _model(self, states: Tensor, mask: Tensor) -> Tensor:
        for block in self.model_encoder:
            states = block(states, mask)
        return self.norm(states)


def _sinusoids(states: Tensor) -> Tensor:
    """The Transformer's position encoding, scaled to unit length so that it does not drown the words."""
    _, length, width = states.shape
    rates = 1e-4 ** torch.linspace(0, 1, width // 2, device=states.device)
    angles = torch.arange(length, device=states.device)[:, None] * rates
    return (torch.cat([angles.sin(), angles.cos()], 1) * (2 / width) ** 0.5).to(states.dtype)
