"""HSAN's layers. Equation numbers are the paper's.

States are (batch, position, width). A mask is (batch, position), 1 where a position takes part. No layer lets
a masked position, or the amount of padding, change the result at any other.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .configuration_hsan import HSANConfig
from .labels import ROLES

MASKED = -1e4
"""The logit of a position that cannot be chosen. Finite, so that it is safe in every precision."""


def straight_through(hard: Tensor, soft: Tensor) -> Tensor:
    """The value of the discrete choice `hard`, with the gradient of its probability `soft`."""
    return hard.to(soft.dtype) + (soft - soft.detach())


def _split_heads(states: Tensor, heads: int) -> Tensor:
    return states.reshape(states.shape[0], states.shape[1], heads, states.shape[2] // heads).transpose(1, 2)


def _join_heads(states: Tensor) -> Tensor:
    return states.transpose(1, 2).flatten(2)


def _key_bias(mask: Tensor, dtype: torch.dtype) -> Tensor:
    """Added to attention scores, it hides the masked keys. ONNX Runtime adds faster than it fills."""
    return MASKED * (mask[:, None, None] == 0).to(dtype)


class NearZeroLinear(nn.Linear):
    """A linear map that starts close to zero.

    A way of starting needs a class of its own, as transformers initialises only modules that hold parameters.
    """


class XavierLinear(nn.Linear):
    """A linear map that starts by keeping the variance of its input."""


class SpectralLayer(nn.Module):
    """Eq. 2, IFFT(W · FFT(H)), with a complex weight per head and frequency.

    The transform has a fixed length, so it equals a circular convolution with IFFT(W). Computed that way, it
    costs only the input's real length, and is a plain matrix product in any precision.
    """

    def __init__(self, heads: int, length: int) -> None:
        super().__init__()
        self.heads, self.length = heads, length
        self.filter = nn.Parameter(torch.empty(heads, length // 2 + 1, 2))  # W - 1, as (real, imaginary)

    def kernel(self) -> Tensor:
        return torch.fft.irfft(torch.view_as_complex(self.filter.float()), n=self.length)

    def circulant(self, kernel: Tensor, size: int) -> Tensor:
        """(head, position, position): [i, j] is the kernel at i - j."""
        positions = torch.arange(size, device=kernel.device)
        return kernel[:, (positions[:, None] - positions + self.length) % self.length]

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states = states * mask[..., None]
        circulant = self.circulant(self.kernel().to(states.dtype), states.shape[1])
        return states + _join_heads(circulant @ _split_heads(states, self.heads))


class SelfAttention(nn.Module):
    """Eq. 3's multi-head self-attention."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.projection = XavierLinear(width, 3 * width, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        query, key, value = (_split_heads(part, self.heads) for part in self.projection(states).chunk(3, -1))
        return _join_heads(F.scaled_dot_product_attention(query, key, value, _key_bias(mask, query.dtype)))


class HyGAT(nn.Module):
    """Eq. 7 to 9: pick the nodes of each hyperedge, and let them attend to each other."""

    def __init__(self, width: int, heads: int, hyperedges: int) -> None:
        super().__init__()
        self.heads = heads
        self.selector = nn.Linear(width, hyperedges)
        self.projection = XavierLinear(width, width, bias=False)
        self.alpha = XavierLinear(
            width // heads, 2, bias=False
        )  # Eq. 8's α: its half for keys, and for queries

    def forward(self, states: Tensor, mask: Tensor, context_mask: Tensor) -> Tensor:
        probability = self.selector(states).sigmoid()
        picked = straight_through(probability > 0.5, probability)
        always = 1 - context_mask[..., None]  # the question and options lie on every hyperedge
        members = (always + (1 - always) * picked) * mask[..., None]

        nodes = _split_heads(self.projection(states), self.heads)
        key_term, query_term = self.alpha(nodes).unbind(-1)
        scores = F.leaky_relu(query_term[..., :, None] + key_term[..., None, :], 0.2)
        weights = (scores + _key_bias(mask, scores.dtype)).softmax(-1)

        update = torch.zeros_like(nodes)
        for member in members[:, None].split(1, dim=-1):
            # A softmax over all nodes, renormalised over the members, is the softmax over the members.
            update = update + member * (weights @ (member * nodes)) / (weights @ member).clamp(min=1e-6)
        return states + _join_heads(update) / members.shape[-1]


def _pointable(context_mask: Tensor) -> Tensor:
    """(batch, position, 1): the document's tokens, and the first token, which stands for "nowhere"."""
    positions = torch.arange(context_mask.shape[1], device=context_mask.device)
    return ((context_mask > 0) | (positions == 0))[..., None]


class AttributionLayer(nn.Module):
    """Points at the cue and at the speaker. It is ours, not the paper's."""

    def __init__(self, hidden_size: int, width: int) -> None:
        super().__init__()
        self.ffn = nn.Sequential(nn.Linear(hidden_size, width), nn.GELU())
        self.bounds = nn.Linear(width, 2 * len(ROLES), bias=False)

    def forward(self, states: Tensor, context_mask: Tensor) -> Tensor:
        """Return logits (batch, position, role, start or end)."""
        logits = self.bounds(self.ffn(states)).masked_fill(~_pointable(context_mask), MASKED)
        return torch.stack([logits[..., 0::2], logits[..., 1::2]], -1)


class SpanLayer(nn.Module):
    """Eq. 10 to 12: where in the document each span starts and ends. The first token stands for "nowhere"."""

    def __init__(self, hidden_size: int, width: int, spans: int) -> None:
        super().__init__()
        self.ffn = nn.Sequential(nn.Linear(hidden_size, width), nn.GELU())
        self.bounds = nn.Linear(width, 2 * spans, bias=False)

    def forward(self, states: Tensor, context_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return logits (batch, position, span, start or end), and the mask of the positions in any span."""
        positions = torch.arange(states.shape[1], device=states.device)[None, :, None]
        logits = self.bounds(self.ffn(states)).masked_fill(~_pointable(context_mask), MASKED)
        start, end = logits[..., 0::2], logits[..., 1::2]

        first = start.argmax(1, keepdim=True)
        last = end.masked_fill(positions < first, 2 * MASKED).argmax(1, keepdim=True)
        hard = ((positions >= first) & (positions <= last)).any(-1)
        started, ending = start.softmax(1).cumsum(1), end.softmax(1)
        soft = (started * (1 - ending.cumsum(1) + ending)).mean(-1)
        return torch.stack([start, end], -1), straight_through(hard, soft)


class Adapter(nn.Module):
    """A residual branch of width `adapter_size`. It starts near the identity: its way back up is small."""

    def __init__(self, config: HSANConfig) -> None:
        super().__init__()
        self.down = nn.Linear(config.hidden_size, config.adapter_size)
        self.dropout = nn.Dropout(config.adapter_dropout)
        self.up = NearZeroLinear(config.adapter_size, config.hidden_size)

    def rejoin(self, states: Tensor, branch: Tensor) -> Tensor:
        return states + self.up(self.dropout(F.gelu(branch)))


class View(nn.Module):
    """Eq. 2 and 3: one view of the shared adapter."""

    def __init__(self, config: HSANConfig) -> None:
        super().__init__()
        width, heads = config.adapter_size // config.num_views, config.num_heads
        self.spectral = SpectralLayer(heads, config.spectral_length) if config.use_spectral else None
        self.attention = SelfAttention(width, heads) if config.use_attention else None

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.spectral is not None:
            states = self.spectral(states, mask)
        return states if self.attention is None else states + self.attention(states, mask)


class SharedAdapter(Adapter):
    """Eq. 4: several views, concatenated."""

    def __init__(self, config: HSANConfig) -> None:
        super().__init__(config)
        self.views = nn.ModuleList(View(config) for _ in range(config.num_views))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        parts = self.down(states).chunk(len(self.views), -1)
        seen = [view(part, mask) for view, part in zip(self.views, parts, strict=True)]
        return self.rejoin(states, torch.cat(seen, -1))


class TaskAdapter(Adapter):
    """Eq. 5 and 6 in the source adapter, and Eq. 14 in the target adapter: a spectral layer, then HyGAT."""

    def __init__(self, config: HSANConfig) -> None:
        super().__init__(config)
        heads = config.num_heads
        self.spectral = SpectralLayer(heads, config.spectral_length) if config.use_spectral else None
        self.hygat = HyGAT(config.adapter_size, heads, config.num_hyperedges) if config.use_hygat else None

    def forward(self, states: Tensor, mask: Tensor, context_mask: Tensor) -> Tensor:
        branch = self.down(states)
        if self.spectral is not None:
            branch = self.spectral(branch, mask)
        if self.hygat is not None:
            branch = self.hygat(branch, mask, context_mask)
        return self.rejoin(states, branch)
