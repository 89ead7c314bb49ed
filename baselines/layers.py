"""Layers that the baselines share.

States are (..., position, width), and a mask is (..., position), true where a position takes part. A masked
position never changes the result at another.
"""

import torch
from torch import Tensor, nn

from ..layers_hsan import MASKED


def masked_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    """Gives zeros where everything is masked."""
    return torch.where(mask, scores, MASKED).softmax(dim) * mask


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """Gives zeros where everything is masked."""
    return torch.where(mask[..., None], states, MASKED).amax(-2) * mask.any(-1, keepdim=True)


def compact(states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """The states under `mask`, moved to the left in order, with their new mask.

    The mask may have more leading axes, such as one for sentences, where the states have size 1.
    """
    length = max(1, int(mask.sum(-1).max()))
    order = (~mask).argsort(dim=-1, stable=True)[..., :length]
    kept = mask.gather(-1, order)
    return _take(states, order) * kept[..., None], kept


def membership(sentence_ids: Tensor) -> Tensor:
    """(row, sentence, token): whether the token is in the sentence."""
    sentences = torch.arange(max(1, int(sentence_ids.max()) + 1), device=sentence_ids.device)
    return sentence_ids[:, None] == sentences[:, None]


def _take(states: Tensor, positions: Tensor) -> Tensor:
    """`gather` along the positions. Selecting whole states is several times faster, backwards above all."""
    *leading, length, width = states.shape
    starts = torch.arange(0, states.numel() // width, length, device=states.device).view(*leading, 1)
    return (
        states.reshape(-1, width)
        .index_select(0, (starts + positions).flatten())
        .view(*positions.shape, width)
    )


class BiLSTM(nn.Module):
    """For sequences that are padded on the right. `output_size` counts both directions.

    Packed sequences are several times slower on a CPU, so each one is reversed within its own length instead.
    """

    def __init__(self, input_size: int, output_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, output_size // 2, batch_first=True)
        self.backwards = nn.LSTM(input_size, output_size // 2, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        flat, length = states.flatten(0, -3), mask.shape[-1]
        mirror = (
            mask.flatten(0, -2).sum(1, keepdim=True) - 1 - torch.arange(length, device=mask.device)
        ) % length
        both = torch.cat([self.forwards(flat)[0], _take(self.backwards(_take(flat, mirror))[0], mirror)], -1)
        return both.view(*mask.shape, -1) * mask[..., None]


class AttentionPool(nn.Module):
    """A weighted mean, by additive attention. With a `query_width`, a query has a say in the weights."""

    def __init__(self, width: int, query_width: int | None = None) -> None:
        super().__init__()
        self.key = nn.Linear(width, width)
        self.query = nn.Linear(query_width, width, bias=False) if query_width else None
        self.score = nn.Linear(width, 1, bias=False)

    def scores(self, states: Tensor, query: Tensor | None = None) -> Tensor:
        keys = self.key(states) if self.query is None else self.key(states) + self.query(query)[..., None, :]
        return self.score(keys.tanh()).squeeze(-1)

    def forward(self, states: Tensor, mask: Tensor, query: Tensor | None = None) -> Tensor:
        """`query` is (..., query_width)."""
        return (masked_softmax(self.scores(states, query), mask)[..., None] * states).sum(-2)


class Highway(nn.Module):
    """A gate chooses, for each unit, between the input and a transform of it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 2 * width)

    def forward(self, states: Tensor) -> Tensor:
        transformed, gate = self.linear(states).chunk(2, -1)
        return states + gate.sigmoid() * (transformed.relu() - states)
