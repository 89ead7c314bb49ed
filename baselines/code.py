"""CoDE (Zhang et al. 2023): contrastive learning in two stages, on a passage's text and then on its graph."""

from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch
from .layers import masked_mean, membership
from .trigger_graph import Graph, Kind, normalised
from .trigger_network import TriggerNetwork, marked_sentences, role_tokens


def text_view(batch: Batch, rate: float) -> Tensor:
    """(row, token): the passage less some words and sentences. What its label rests on stays."""
    sentences = membership(batch.sentence_ids)
    lucky = torch.rand(*sentences.shape[:2], 1, device=sentences.device) >= rate
    kept = (sentences & lucky | marked_sentences(batch)).any(1)
    return kept & (torch.rand(kept.shape, device=kept.device) >= rate) | role_tokens(batch).any(-1)


def graph_view(graph: Graph, rate: float) -> Tensor:
    """(row, node, node): the adjacency less some edges and sentence nodes. A cue stays with its trigger."""
    edges = graph.edges()
    nodes = ~graph.having(Kind.SENTENCE) | (torch.rand(graph.kinds.shape, device=graph.kinds.device) >= rate)
    lucky = (torch.rand(edges.governs.shape, device=nodes.device) >= rate).triu()
    return torch.stack(edges).any(0) & (lucky | lucky.mT) & nodes[:, :, None] & nodes[:, None] | edges.governs


def contrastive_loss(one: Tensor, other: Tensor, classes: Tensor, temperature: float) -> Tensor:
    """InfoNCE over two views of each row: a view should pick out the other views of its class."""
    views, classes = nn.functional.normalize(torch.cat([one, other]), dim=-1), classes.repeat(2)
    itself = torch.eye(len(views), dtype=torch.bool, device=views.device)
    log_odds = (views @ views.T / temperature).masked_fill(itself, -torch.inf).log_softmax(-1)
    alike = (classes[:, None] == classes) & ~itself
    return -(log_odds.masked_fill(~alike, 0).sum(-1) / alike.sum(-1)).mean()


class CoDE(TriggerNetwork):
    title = "CoDE"

    class Settings(TriggerNetwork.Settings):
        layers: PositiveInt = 2
        augmentation: Annotated[float, Field(ge=0, lt=1)] = 0.2
        """The share of words, sentences, nodes and edges that a view loses."""
        temperature: PositiveFloat = 0.2
        text_weight: NonNegativeFloat = 0.1
        graph_weight: NonNegativeFloat = 0.1

    settings: Settings

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        size = settings.hidden_size
        self.text_encoder = nn.Sequential(nn.GELU(), nn.Linear(size, size))
        self.layers = nn.ModuleList(nn.Linear(size, size) for _ in range(settings.layers))
        self.text_head, self.graph_head = nn.Linear(size, size), nn.Linear(size, size)
        self.classifier = nn.Linear(size, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        graph = Graph.of(batch, self._encode_text(batch))
        return self.classifier(self._encode_graph(graph, graph.adjacency()))

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        settings, states = self.settings, self._encode_text(batch)
        graph, rate = Graph.of(batch, states), settings.augmentation
        logits = self.classifier(self._encode_graph(graph, graph.adjacency()))

        # A text's views should find each other, and a graph's views every graph with their label.
        one, other = (self.text_head(masked_mean(states, text_view(batch, rate))) for _ in range(2))
        rows = torch.arange(len(labels), device=labels.device)
        text_loss = contrastive_loss(one, other, rows, settings.temperature)
        one, other = (self.graph_head(self._encode_graph(graph, graph_view(graph, rate))) for _ in range(2))
        graph_loss = contrastive_loss(one, other, labels, settings.temperature)
        return (
            nn.functional.cross_entropy(logits, labels)
            + settings.text_weight * text_loss
            + settings.graph_weight * graph_loss
        )

    def _encode_text(self, batch: Batch) -> Tensor:
        states = self.projection(batch.states)
        return states + self.text_encoder(states)

    def _encode_graph(self, graph: Graph, adjacency: Tensor) -> Tensor:
        """The document's node, after the graph convolutions."""
        states, weights = graph.states, normalised(adjacency)
        for layer in self.layers:
            states = states + layer(weights @ states).relu()
        return states[:, 0]
