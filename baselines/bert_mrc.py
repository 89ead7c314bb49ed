"""BERT-MRC (Qian et al. 2022b), which HSAN extends: factuality as reading comprehension.

The labels are words of the question, and one head answers both that question and the source stage's. Residual
networks stand where HSAN has its adapters and its spans.
"""

from pydantic import PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..labels import LABELS
from ..layers_hsan import MASKED
from ..modeling_hsan import score_by_place
from .base import Batch, Network


class BertMRC(Network):
    title = "BERT-MRC"
    source_heads = ("ext", "mch-sep")

    class Settings(Network.Settings):
        layers: PositiveInt = 2

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        if config.prompt != "paper" or config.head not in self.source_heads:
            raise HSANError("BERT-MRC needs config.prompt=paper, and config.head=ext or mch-sep")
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
        states, options = batch.states, batch.option_positions
        for residual in self.residuals:
            states = states + residual(states)
        if options is None:
            return self.head(states).masked_fill(~batch.answerable[..., None], MASKED)
        if self.extractive:  # the start logit of an option's first token, and the end logit of its last
            return self.head(states).gather(1, options.clamp(min=0)).masked_fill(options < 0, MASKED)
        return score_by_place(self.head, states, options[..., 0])
