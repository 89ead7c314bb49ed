"""BERT's own classifier, on the first token: the control that shows what any other system's layers add."""

from typing import Literal

from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch, Network
from .layers import masked_mean


class ClsClassifier(Network):
    title = "[CLS] classifier"

    class Settings(Network.Settings):
        pooling: Literal["first", "mean"] = "first"  # a frozen backbone cannot learn to fill its first token

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        self.target_head = nn.Sequential(
            nn.Linear(config.hidden_size, settings.hidden_size),
            nn.Tanh(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.hidden_size, len(LABELS)),
        )

    def forward(self, batch: Batch) -> Tensor:
        if self.settings.pooling == "mean":
            return self.target_head(masked_mean(batch.states, batch.passage_mask))
        return self.target_head(batch.states[:, 0])
