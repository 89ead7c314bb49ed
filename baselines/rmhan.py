"""RMHAN (Qian et al. 2022a): two policies choose sentences and tokens, and hierarchical attention reads them.

A choice has no gradient, so the policies learn by REINFORCE. Their reward is the classifier's log-probability
of the right label, less any cost for what they keep.
"""

from typing import NamedTuple

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from ..layers_hsan import MASKED
from .base import Batch, Network
from .layers import AttentionPool, BiLSTM, compact, masked_max, masked_softmax, membership


class Text(NamedTuple):
    """`members` is (row, sentence, token): whether the token is in the sentence."""

    event: Tensor
    tokens: Tensor
    members: Tensor


class Policy(nn.Module):
    """The logit of keeping each item, given the event. Its noisy gradient does not reach the encoder."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.item = nn.Linear(width, width)
        self.event = nn.Linear(width, width, bias=False)
        self.keep = nn.Linear(width, 1)
        nn.init.constant_(self.keep.bias, 0.5)  # the classifier starts by seeing most of the text

    def forward(self, items: Tensor, event: Tensor) -> Tensor:
        return self.keep((self.item(items.detach()) + self.event(event.detach())[:, None]).tanh()).squeeze(-1)


class RMHAN(Network):
    title = "RMHAN"

    class Settings(Network.Settings):
        keep_cost: NonNegativeFloat = 0.0  # taken from the reward for keeping the whole passage
        exploration: NonNegativeFloat = 0.01  # the weight of the policies' squared logits

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        size = settings.hidden_size
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = BiLSTM(config.hidden_size, size)
        self.event_attention = AttentionPool(size)
        self.sentence_policy = Policy(size)
        self.token_policy = Policy(size)
        self.token_attention = AttentionPool(size, size)
        self.sentence_attention = AttentionPool(size, size)
        self.target_head = nn.Linear(2 * size, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        text = self.encode(batch)
        return self.classify(text, self.choose(text, *self.policies(text)))

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        """A sampled choice is judged against the likeliest one, which is what `forward` takes."""
        text = self.encode(batch)
        logits = self.policies(text)
        sentences, tokens = (torch.bernoulli(each.detach().float().sigmoid()).bool() for each in logits)
        # A draw may keep nothing. If it fell back as `choose` does, the policies would learn to rely on that.
        offered = text.members & sentences[..., None]
        sampled, greedy = offered & tokens[:, None], self.choose(text, *logits)
        sampled_loss, sampled_reward = self._judge(text, sampled, labels)
        greedy_loss, greedy_reward = self._judge(text, greedy, labels)

        advantage = (sampled_reward - greedy_reward)[:, None]
        return (
            (sampled_loss + greedy_loss) / 2
            + self._reinforce(logits[0], sentences, text.members.any(-1), advantage)
            + self._reinforce(logits[1], tokens, offered.any(1), advantage)
        ).mean()

    def encode(self, batch: Batch) -> Text:
        event, event_mask = compact(batch.states, batch.event_mask)
        tokens, mask = compact(batch.states, batch.passage_mask)
        sentence_ids = compact(batch.sentence_ids[..., None] + 1, batch.passage_mask)[0].squeeze(-1) - 1
        return Text(
            self.dropout(self.event_attention(self.encoder(event, event_mask), event_mask)),
            self.dropout(self.encoder(tokens, mask)),
            membership(sentence_ids),
        )

    def policies(self, text: Text) -> tuple[Tensor, Tensor]:
        """The logits of keeping each sentence, and each token."""
        sentences = masked_max(text.tokens.detach()[:, None], text.members)
        return self.sentence_policy(sentences, text.event), self.token_policy(text.tokens, text.event)

    def choose(self, text: Text, sentence_logits: Tensor, token_logits: Tensor) -> Tensor:
        """The part of `text.members` to read."""
        sentences = _likely(sentence_logits, text.members.any(-1))
        return _likely(token_logits[:, None], text.members) & sentences[..., None]

    def classify(self, text: Text, chosen: Tensor) -> Tensor:
        """Attention over each sentence's chosen tokens, and then over the chosen sentences."""
        weights = masked_softmax(self.token_attention.scores(text.tokens, text.event)[:, None], chosen)
        document = self.sentence_attention(weights @ text.tokens, chosen.any(-1), text.event)
        return self.target_head(torch.cat([document, document * text.event], -1))

    def _judge(self, text: Text, chosen: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Each row's cross-entropy, and its reward."""
        loss = F.cross_entropy(self.classify(text, chosen).float(), labels, reduction="none")
        kept = chosen.sum((1, 2)) / text.members.sum((1, 2)).clamp(min=1)
        return loss, -loss.detach() - self.settings.keep_cost * kept

    def _reinforce(self, logits: Tensor, actions: Tensor, mask: Tensor, advantage: Tensor) -> Tensor:
        """Each row's policy loss.

        A policy that is sure stops exploring, so large logits have a cost. The items share that cost as they
        share the reward, or it would outweigh all that one token can earn.
        """
        logits, count = logits.float(), mask.sum(1, keepdim=True).clamp(min=1)
        surprise = F.binary_cross_entropy_with_logits(logits, actions.float(), reduction="none")
        losses = advantage * surprise + self.settings.exploration * logits.square() / count
        return (losses * mask / count).sum(1)


def _likely(logits: Tensor, mask: Tensor) -> Tensor:
    """The items that are likelier kept than not, and the likeliest one in any case."""
    logits = torch.where(mask, logits, MASKED)
    return ((logits > 0) | F.one_hot(logits.argmax(-1), mask.shape[-1]).bool()) & mask
