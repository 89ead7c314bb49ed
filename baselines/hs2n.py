"""HS2N (Zhang et al. 2022): one heterogeneous graph of sentences, triggers, cues and dependency paths."""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch
from .layers import AttentionPool
from .lstm_attn import AttentiveLSTM
from .trigger_graph import Edges, Graph, Kind
from .trigger_network import PathNetwork, encode_each


class RelationalConvolution(nn.Module):
    """A node adds its neighbours' mean under each relation, through that relation's own weights."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(len(Edges._fields) * size, size)

    def forward(self, states: Tensor, edges: Tensor) -> Tensor:
        """`edges` is (row, relation, node, node)."""
        means = edges.to(states.dtype) @ states[:, None] / edges.sum(-1, keepdim=True).clamp(min=1)
        return states + self.linear(means.transpose(1, 2).flatten(2)).relu()


class HS2N(PathNetwork):
    title = "HS2N"

    class Settings(PathNetwork.Settings):
        layers: PositiveInt = 2

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        size = settings.hidden_size
        self.path_encoder = AttentiveLSTM(size, layers=1)
        self.layers = nn.ModuleList(RelationalConvolution(size) for _ in range(settings.layers))
        self.across_paths, self.gate = AttentionPool(size), nn.Linear(2 * size, size)
        self.classifier = nn.Linear(size, len(LABELS))

    def forward(self, batch: Batch) -> Tensor:
        graph = self.graph(batch)
        states, edges = graph.states, torch.stack(graph.edges(), 1)
        for layer in self.layers:
            states = layer(states, edges)
        return self.classifier(self.fuse(states[:, 0], self.across_paths(states, graph.having(Kind.PATH))))

    def graph(self, batch: Batch) -> Graph:
        states, triggers = self.projection(batch.states), batch.extras["path_triggers"]
        paths, present = encode_each(self.path_encoder, *self.paths(batch, states))
        return Graph.of(batch, states).add(
            paths, Kind.PATH * present, torch.full_like(triggers, -1), triggers
        )

    def fuse(self, semantics: Tensor, syntax: Tensor) -> Tensor:
        """A gate chooses between the two, feature by feature."""
        gate = self.gate(torch.cat([semantics, syntax], -1)).sigmoid()
        return gate * semantics + (1 - gate) * syntax
