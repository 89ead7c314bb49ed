"""GCNN (Zhang et al. 2020): gated convolutions and self-attention, over sentences and dependency paths."""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch
from .layers import masked_max, masked_mean, masked_softmax
from .trigger_network import PathNetwork, TriggerSentences, encode_each


class GatedConvolution(nn.Module):
    """Two convolutions, of which one gates the other (a gated linear unit), and a residual connection."""

    def __init__(self, size: int, reach: int) -> None:
        super().__init__()
        self.convolution = nn.Conv1d(size, 2 * size, 2 * reach + 1, padding=reach)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return states + nn.functional.glu(self.convolution((states * mask[..., None]).mT).mT)


class GatedEncoder(nn.Module):
    """A sequence to a vector: gated convolutions, self-attention, and each feature's maximum."""

    def __init__(self, size: int, layers: int, reach: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(GatedConvolution(size, reach) for _ in range(layers))
        self.projection = nn.Linear(size, 3 * size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        for convolution in self.convolutions:
            states = convolution(states, mask)
        query, key, value = self.projection(states).chunk(3, -1)
        weights = masked_softmax(query @ key.mT * key.shape[-1] ** -0.5, mask[:, None], -1)
        return masked_max(states + weights @ value, mask)


class GCNN(PathNetwork):
    title = "GCNN"

    class Settings(PathNetwork.Settings):
        layers: PositiveInt = 2
        reach: PositiveInt = 1
        """The steps that a convolution sees on either side."""

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        self.sentences = TriggerSentences(settings.hidden_size)
        self.sentence_encoder, self.path_encoder = (
            GatedEncoder(settings.hidden_size, settings.layers, settings.reach) for _ in range(2)
        )
        self.classifier = nn.Linear(2 * settings.hidden_size, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        states = self.projection(batch.states)
        semantics = masked_mean(*encode_each(self.sentence_encoder, *self.sentences(batch, states)))
        syntax = masked_mean(*encode_each(self.path_encoder, *self.paths(batch, states)))
        return self.classifier(torch.cat([semantics, syntax], -1))
