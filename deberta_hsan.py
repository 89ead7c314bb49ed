"""A faster way to the same relative-position scores, for DeBERTa backbones.

transformers scores every token against all 512 relative positions, and copies them for each row of the batch.
A short input can reach only a few of those positions, and one copy serves the batch. Each token's scores are
then shifted into place by a reshape (Huang et al. 2019), as a gather has a slow backward pass on a CPU.
"""

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class ShortRangeAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query: Tensor, key: Tensor, relative_pos: Tensor, rel_embeddings: Tensor, scale_factor: int
    ) -> Tensor:
        heads, length, width, centre = self.num_attention_heads, *query.shape[1:], self.pos_ebd_size
        pairs = relative_pos.reshape(length, length)
        # Every offset from length - 1 down, and one more that is never read.
        offsets = torch.cat([pairs[:, 0].flip(0), pairs[0, 1:], pairs[0, :1]])

        def against_positions(states: Tensor, projection: nn.Module, offsets: Tensor) -> Tensor:
            positions = projection(rel_embeddings[(offsets + centre).clamp(0, 2 * centre - 1)])
            scores = states.view(-1, heads, length, width) @ positions.view(-1, heads, width).permute(1, 2, 0)
            shifted = scores.flatten(2)[..., length - 1 : 2 * length * length - 1]
            return shifted.reshape(-1, heads, length, 2 * length - 1)[..., :length]

        to_position = against_positions(query, self.key_proj, offsets)
        from_position = against_positions(key, self.query_proj, -offsets).transpose(-1, -2)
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
