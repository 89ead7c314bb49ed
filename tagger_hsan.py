"""The tagger: a small network over the backbone's lower layers, which marks a window's events at once."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .configuration_hsan import HSANConfig
from .errors import HSANError
from .labels import LABELS, PARTS, WORD_TAGS

_HEADS = 4
_KEY_SIZE = 32  # of each pointer's queries and keys
_VECTOR_SIZE = 64
_NEAR = 8  # up to here, each distance in tokens has a bucket of its own
_FAR = (12, 16, 24, 32, 48, 64)
_DISTANCES = 2 * (_NEAR + len(_FAR)) + 1
_SENTENCE_REACH = 2
_DROPOUT = 0.15
_MASKED = -1e4


class Tags(NamedTuple):
    """What the tagger says of each token. Only `word_logits` means anything where no event word starts.

    Attributes:
        word_logits: (batch, token, one of `WORD_TAGS`).
        label_logits: (batch, token, one of `LABELS`).
        pointer_logits: (batch, token, the start and the end of each of `PARTS`, token pointed at).
            The first token means "none".
        vectors: (batch, token, width): unit vectors, close for two mentions of one event.
    """

    word_logits: Tensor
    label_logits: Tensor
    pointer_logits: Tensor
    vectors: Tensor


class Positions(NamedTuple):
    """How each token lies to each other one. Both are (batch or 1, token, token) bucket numbers."""

    tokens: Tensor
    sentences: Tensor

    @classmethod
    def between(cls, sentence_ids: Tensor) -> "Positions":
        places = torch.arange(sentence_ids.shape[1], device=sentence_ids.device)
        apart = places[None, None, :] - places[None, :, None]
        buckets = apart.clamp(-_NEAR, _NEAR) + _DISTANCES // 2
        for edge in _FAR:
            buckets = buckets + (apart >= edge).long() - (apart <= -edge).long()
        sentences = sentence_ids[:, None, :] - sentence_ids[:, :, None]
        return cls(buckets, sentences.clamp(-_SENTENCE_REACH, _SENTENCE_REACH) + _SENTENCE_REACH)


class ChannelDropout(nn.Module):
    """Drops the same channels of all a window's tokens. On a CPU, a mask for each token is slow to draw."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), _DROPOUT)


class TaggerLayer(nn.Module):
    """A convolution over neighbours, attention that starts out local, and a feed-forward block."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(3))
        self.neighbours = nn.Parameter(torch.zeros(5, size))
        self.projection, self.output = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.by_distance = nn.Parameter(torch.zeros(_HEADS, _DISTANCES))
        self.by_sentence = nn.Parameter(torch.zeros(_HEADS, 2 * _SENTENCE_REACH + 1))
        self.feed_forward = nn.Sequential(nn.Linear(size, 2 * size), nn.GELU(), nn.Linear(2 * size, size))
        self.dropout = ChannelDropout()

    def forward(self, states: Tensor, mask: Tensor, positions: Positions) -> Tensor:
        length = states.shape[1]
        padded = nn.functional.pad(self.norms[0](states) * mask[..., None], (0, 0, 2, 2))
        states = states + sum(padded[:, at : at + length] * tap for at, tap in enumerate(self.neighbours))

        projected = self.projection(self.norms[1](states)).unflatten(-1, (3, _HEADS, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind(0)
        reach = _DISTANCES // 2
        buckets = torch.arange(-reach, reach + 1, device=states.device)
        slopes = 2.0 ** -torch.arange(1, _HEADS + 1, device=states.device)
        # The tables count several times over, or they would barely move at the other weights' rate.
        by_distance = 4 * self.by_distance - slopes[:, None] * buckets.abs()
        bias = by_distance[:, positions.tokens[0]] + (1 - mask[:, None, None, :]) * _MASKED
        sentences = nn.functional.one_hot(positions.sentences, self.by_sentence.shape[1]).to(query.dtype)
        bias = bias.to(query.dtype) + (sentences @ (8 * self.by_sentence.T)).permute(0, 3, 1, 2)
        weights = (query @ key.transpose(-1, -2) * query.shape[-1] ** -0.5 + bias).softmax(-1)
        states = states + self.dropout(self.output((weights @ value).transpose(1, 2).flatten(2)))
        return states + self.dropout(self.feed_forward(self.norms[2](states)))


class Pointers(nn.Module):
    """From a token to the two ends of each of its parts.

    A score adds up how well two tokens match, how far apart they lie, and what lies between them: each token
    has a learnt cost of passing over it, so that a pointer stops at the nearest fitting boundary.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.count = 2 * len(PARTS)
        self.query, self.key = (nn.Linear(size, self.count * _KEY_SIZE) for _ in range(2))
        self.by_distance = nn.Linear(size, self.count * _DISTANCES)
        self.by_sentence = nn.Linear(size, self.count * (2 * _SENTENCE_REACH + 1))
        self.cost, self.nowhere = nn.Linear(size, self.count), nn.Linear(size, self.count)

    def forward(self, states: Tensor, mask: Tensor, positions: Positions, origins: Tensor) -> Tensor:
        def at_origins(values: Tensor) -> Tensor:
            values = values.expand(states.shape[0], -1, -1)
            return values.gather(1, origins[..., None].expand(-1, -1, values.shape[2]))

        def per_pointer(values: Tensor) -> Tensor:
            return values.unflatten(-1, (self.count, -1)).transpose(1, 2)

        asking = at_origins(states)
        query, key = per_pointer(self.query(asking)), per_pointer(self.key(states))
        scores = (query @ key.transpose(-1, -2)).float() * _KEY_SIZE**-0.5
        for table, buckets in zip((self.by_distance, self.by_sentence), positions, strict=True):
            index = at_origins(buckets)[:, None].expand(-1, self.count, -1, -1)
            scores = scores + per_pointer(table(asking)).float().gather(-1, index)
        passed = nn.functional.softplus(self.cost(states).float() - 3).cumsum(1)
        scores = scores - (passed.transpose(1, 2)[:, :, None] - per_pointer(at_origins(passed))).abs()
        scores = scores + (1 - mask[:, None, None, :]) * _MASKED
        return torch.cat([per_pointer(self.nowhere(asking)).float(), scores[..., 1:]], -1).transpose(1, 2)


class Tagger(nn.Module):
    def __init__(self, config: HSANConfig) -> None:
        super().__init__()
        size = config.tagger_size
        self.input = nn.Sequential(
            nn.LayerNorm(config.hidden_size, elementwise_affine=False),
            nn.Linear(config.hidden_size, size),
            ChannelDropout(),
        )
        self.layers = nn.ModuleList(TaggerLayer(size) for _ in range(config.tagger_depth))
        self.norm = nn.LayerNorm(size)
        self.words, self.labels = nn.Linear(size, len(WORD_TAGS)), nn.Linear(size, len(LABELS))
        self.pointers = Pointers(size)
        self.vectors = nn.Linear(2 * size, _VECTOR_SIZE)

    def forward(
        self,
        states: Tensor,
        attention_mask: Tensor,
        sentence_ids: Tensor,
        choose: Callable[[Tensor], Tensor] | None = None,
    ) -> Tags:
        """Tag the backbone's `states`.

        Training needs the pointers of few tokens: `choose` picks those, (batch, count), from the word logits.
        """
        mask, positions = attention_mask.float(), Positions.between(sentence_ids)
        states = first = self.input(states).float()
        for layer in self.layers:
            states = layer(states, mask, positions)
        states = self.norm(states)
        word_logits = self.words(states).float()
        every_token = torch.arange(states.shape[1], device=states.device).expand(states.shape[0], -1)
        origins = choose(word_logits) if choose else every_token
        return Tags(
            word_logits,
            self.labels(states).float(),
            self.pointers(states, mask, positions, origins),
            nn.functional.normalize(self.vectors(torch.cat([first, states], -1)).float(), dim=-1),
        )


def lower_layers(backbone: PreTrainedModel, count: int) -> nn.Module:
    """A view of the backbone that stops after `count` layers. It shares every weight."""
    if hasattr(backbone, "get_base_model"):  # PEFT's wrapper. Its LoRA stays in the layers.
        backbone = backbone.get_base_model()
    depth = backbone.config.num_hidden_layers
    for name, layers in backbone.named_modules():
        if isinstance(layers, nn.ModuleList) and len(layers) == depth:
            return _with_child(backbone, name.split("."), layers[:count])
    raise HSANError("this backbone has no list of layers for a tagger to read")


def _with_child(module: nn.Module, path: list[str], child: nn.Module) -> nn.Module:
    if not path:
        return child
    view = copy.copy(module)
    view._modules = {**module._modules, path[0]: _with_child(module.get_submodule(path[0]), path[1:], child)}
    return view
