"""DeBERTa-v3's attention in the form that ONNX Runtime runs fastest. Its weights are fixed."""

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from ..deberta_hsan import ShortRangeAttention
from ..layers_hsan import MASKED
from ..modeling_hsan import HSANModel


class FixedAttention(nn.Module):
    """One projection for queries, keys and values, and a table of what each offset adds to a score."""

    def __init__(self, layer: nn.Module, positions: Tensor, longest: int) -> None:
        super().__init__()
        assert isinstance(layer, ShortRangeAttention)
        self.heads, self.longest = layer.num_attention_heads, longest
        scale = (3 * layer.attention_head_size) ** -0.5
        parts = ((layer.query_proj, scale), (layer.key_proj, 1), (layer.value_proj, 1))
        self.projection = nn.Linear(layer.query_proj.in_features, 3 * layer.all_head_size)
        self.projection.weight.copy_(torch.cat([part.weight * factor for part, factor in parts]))
        self.projection.bias.copy_(torch.cat([part.bias * factor for part, factor in parts]))

        offsets = torch.arange(1 - longest, longest + 1)
        if layer.position_buckets > 0:
            offsets = make_log_bucket_position(offsets, layer.position_buckets, layer.max_relative_positions)

        def table(projected: Tensor, offsets: Tensor) -> Tensor:
            rows = projected[(offsets.long() + layer.pos_ebd_size).clamp(0, 2 * layer.pos_ebd_size - 1)]
            return rows.view(len(rows), self.heads, -1).permute(1, 2, 0).contiguous()

        self.for_queries = table(layer.key_proj(positions), -offsets)
        self.for_keys = table(layer.query_proj(positions) * scale, offsets)

    def forward(self, states: Tensor, mask: Tensor, *flags: object, **unused: object) -> tuple[Tensor, None]:
        batch, length, _ = states.shape
        parts = self.projection(states).view(batch, length, 3 * self.heads, -1).transpose(1, 2)
        query, key, value = parts.split(self.heads, 1)
        scores = query @ key.transpose(-1, -2) + self._by_offset(query, self.for_queries)
        scores = scores + self._by_offset(key, self.for_keys).transpose(-1, -2)
        weights = (scores + (1.0 - mask[:, :, :1]) * MASKED).softmax(-1)
        return (weights @ value).transpose(1, 2).flatten(2), None

    def _by_offset(self, states: Tensor, table: Tensor) -> Tensor:
        """[i, j] is token i's score for the offset j - i. Rereading rows one shorter shifts each in turn."""
        batch, heads, length, _ = states.shape
        scores = (states @ table[..., self.longest - length : self.longest + length]).flatten(2)
        return scores[..., length - 1 : -1].view(batch, heads, length, -1)[..., :length]


@torch.no_grad()
def fix_attention(model: HSANModel) -> None:
    """Replace each `ShortRangeAttention`, in place. The model can then no longer be trained or saved."""
    for name, layer in list(model.backbone.named_modules()):
        if isinstance(layer, ShortRangeAttention):
            positions = model.backbone.encoder.get_rel_embedding()
            model.backbone.set_submodule(name, FixedAttention(layer, positions, model.config.max_length))
