"""LSTM-Attn, or Att_2+LSTM (Qian et al. 2019): attention within sequences, and then across them.

The sequences are the sentences with triggers, and the dependency paths from cues to triggers.
"""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch
from .layers import AttentionPool, BiLSTM
from .trigger_network import PathNetwork, TriggerSentences, encode_each


class AttentiveLSTM(nn.Module):
    """A sequence to a vector: stacked LSTMs, then attention over its steps."""

    def __init__(self, size: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(BiLSTM(size, size) for _ in range(layers))
        self.attention = AttentionPool(size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            states = states + layer(states, mask)
        return self.attention(states, mask)


class LSTMAttn(PathNetwork):
    title = "LSTM-Attn"

    class Settings(PathNetwork.Settings):
        layers: PositiveInt = 2

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        size = settings.hidden_size
        self.sentences = TriggerSentences(size)
        self.within_sentence, self.within_path = (AttentiveLSTM(size, settings.layers) for _ in range(2))
        self.across_sentences, self.across_paths = AttentionPool(size), AttentionPool(size)
        self.classifier = nn.Linear(2 * size, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        states = self.projection(batch.states)
        semantics = self.across_sentences(*encode_each(self.within_sentence, *self.sentences(batch, states)))
        syntax = self.across_paths(*encode_each(self.within_path, *self.paths(batch, states)))
        return self.classifier(torch.cat([semantics, syntax], -1))
