"""BERT-MRC (Qian et al. 2022b), which HSAN extends: factuality as reading comprehension.

The labels are words of the question, and one head answers both that question and the source stage's. Residual
networks stand where HSAN has its adapters and its spans.
"""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..labels import LABELS
from ..layers_hsan import MASKED
from .base import Batch, Network


class BertMRC(Network):
    title = "BERT-MRC"
    source_heads = ("ext", "mch")

    class Settings(Network.Settings):
        layers: PositiveInt = 2

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        if config.prompt != "paper":
            raise HSANError("BERT-MRC chooses among options in its question: set config.prompt to paper")
        super().__init__(config, settings)
        width, self.extractive = config.hidden_size, config.head == "ext"
        self.residuals = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width),
                nn.Linear(width, settings.hidden_size),
                nn.GELU(),
                nn.Dropout(settings.dropout),
                nn.Linear(settings.hidden_size, width),
            )
            for _ in range(settings.layers)
        )
        # Over tokens, a softmax would cancel a bias.
        self.head = nn.Linear(width, 2, bias=False) if self.extractive else nn.Linear(width, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        return self.answer(batch).mean(-1)

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        """With Ext, the start and the end are each taught the label's option."""
        logits = self.answer(batch).float()
        return F.cross_entropy(logits, labels[:, None].expand(-1, logits.shape[-1]))

    def answer(self, batch: Batch) -> Tensor:
        """Over the options, if the question has any, and else over the first token and the passage."""
        if (options := batch.option_positions) is None:
            allowed = torch.cat([batch.mask[:, :1], batch.passage_mask[:, 1:]], 1)
            return self._score(batch.states).masked_fill(~allowed[..., None], MASKED)
        rows, absent = torch.arange(len(options), device=options.device), options[..., :1] < 0
        if self.extractive:  # the start logit of an option's first token, and the end logit of its last
            logits = self._score(batch.states[rows[:, None, None], options]).diagonal(dim1=2, dim2=3)
            return logits.masked_fill(absent, MASKED)
        if (count := options.shape[1]) > len(LABELS):
            raise HSANError(f"BERT-MRC takes at most {len(LABELS)} options, not {count}")
        # HSAN's Eq. 21: the [SEP] before the first option speaks for them all.
        separator = options.masked_fill(absent, batch.mask.shape[1]).amin((1, 2)) - 1
        return self._score(batch.states[rows, separator])[:, :count, None].masked_fill(absent, MASKED)

    def _score(self, states: Tensor) -> Tensor:
        for residual in self.residuals:
            states = states + residual(states)
        return self.head(states)
