"""A faster way to the same relative-position scores, for DeBERTa backbones.

transformers scores every token against all 512 relative positions, and copies them for each row of the batch.
A short input can reach only a few of those positions, and one copy serves the batch.
"""

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class ShortRangeAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query: Tensor, key: Tensor, relative_pos: Tensor, rel_embeddings: Tensor, scale_factor: int
    ) -> Tensor:
        heads, length, width, centre = self.num_attention_heads, *query.shape[1:], self.pos_ebd_size
        reach = relative_pos.max().clamp(max=centre - 1) + 1
        reachable = torch.arange(centre - reach, centre + reach, device=query.device)

        def against_positions(states: Tensor, projection: nn.Module, offsets: Tensor) -> Tensor:
            positions = projection(rel_embeddings.index_select(0, reachable))
            scores = states.view(-1, heads, length, width) @ positions.view(-1, heads, width).permute(1, 2, 0)
            index = torch.minimum(offsets + reach, 2 * reach - 1).clamp(min=0)
            return scores.gather(-1, index.expand(scores.shape[0], heads, length, length))

        to_position = against_positions(query, self.key_proj, relative_pos)
        from_position = against_positions(key, self.query_proj, -relative_pos).transpose(-1, -2)
        return ((to_position + from_position) / (width * scale_factor) ** 0.5).flatten(0, 1)


def shorten_attention(backbone: nn.Module) -> None:
    """Switch each attention layer of DeBERTa-v3's form to `ShortRangeAttention`. Others are left alone."""
    for module in backbone.modules():
        if (
            type(module) is DisentangledSelfAttention
            and module.relative_attention
            and module.share_att_key
            and module.pos_att_type in (["c2p", "p2c"], ["p2c", "c2p"])
        ):
            module.__class__ = ShortRangeAttention
