"""BERT's own classifier, on the first token: the control that shows what any other system's layers add."""

from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch, Network


class ClsClassifier(Network):
    title = "[CLS] classifier"

    def __init__(self, config: HSANConfig, settings: Network.Settings) -> None:
        super().__init__(config, settings)
        self.target_head = nn.Sequential(
            nn.Linear(config.hidden_size, settings.hidden_size),
            nn.Tanh(),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.hidden_size, len(LABELS)),
        )

    def forward(self, batch: Batch) -> Tensor:
        return self.target_head(batch.states[:, 0])
