"""URHAT (Sheng et al. 2023): attention over a hypergraph with Gaussians for nodes, and typed edges."""

import torch
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from .layers import masked_softmax
from .trigger_graph import Graph, Kind
from .uncertainty import Gaussian, GaussianLinear, UncertainNetwork

RELATIONS = ("document", "event", "sentence", "scope")


def hyperedges(graph: Graph) -> tuple[Tensor, Tensor]:
    """(row, edge, node): each hyperedge's members. And (edge,): its place in `RELATIONS`.

    The document is in one with all sentences, and in one with all triggers. A sentence is in one with its
    triggers and cues. A trigger's scope holds it and the cues that govern it, from whichever sentence.
    """

    def each(numbers: Tensor) -> Tensor:
        values = torch.arange(int(numbers.max()) + 1, device=numbers.device)
        return (numbers[:, None] == values[:, None]) & (graph.kinds != Kind.PADDING)[:, None]

    groups = [
        graph.having(Kind.DOCUMENT, Kind.SENTENCE)[:, None],
        graph.having(Kind.DOCUMENT, Kind.TRIGGER)[:, None],
        each(graph.sentences),
        each(graph.triggers),
    ]
    counts = graph.kinds.new_tensor([group.shape[1] for group in groups])
    return torch.cat(groups, 1), torch.repeat_interleave(counts)


class HypergraphAttention(nn.Module):
    """From nodes to hyperedges, and back. Each relation attends in its own way, and less to the uncertain."""

    def __init__(self, size: int, caution: float) -> None:
        super().__init__()
        self.caution = caution
        self.queries, self.relations = nn.Embedding(len(RELATIONS), size), nn.Embedding(len(RELATIONS), size)
        nn.init.normal_(self.relations.weight, std=size**-0.5)
        self.node_keys, self.edge_keys = nn.Linear(size, size), nn.Linear(size, size)
        self.linear = GaussianLinear(size)

    def forward(self, nodes: Gaussian, members: Tensor, relations: Tensor) -> Gaussian:
        edges = self.attend(self.queries(relations), self.node_keys(nodes.mean), nodes, members)
        edges = edges._replace(mean=edges.mean + self.relations(relations))
        update = self.linear(self.attend(nodes.mean, self.edge_keys(edges.mean), edges, members.mT))
        return Gaussian(nodes.mean + update.mean, update.variance)

    def attend(self, queries: Tensor, keys: Tensor, values: Gaussian, mask: Tensor) -> Gaussian:
        scores = queries @ keys.mT * keys.shape[-1] ** -0.5 - self.caution * values.variance.mean(-1)[:, None]
        return values.mixed(masked_softmax(scores, mask, -1))


class URHAT(UncertainNetwork):
    title = "URHAT"

    def __init__(self, config: HSANConfig, settings: UncertainNetwork.Settings) -> None:
        super().__init__(config, settings)
        self.layers = nn.ModuleList(
            HypergraphAttention(settings.hidden_size, settings.caution) for _ in range(settings.layers)
        )

    def propagate(self, nodes: Gaussian, graph: Graph) -> Gaussian:
        members, relations = hyperedges(graph)
        for layer in self.layers:
            nodes = layer(nodes, members, relations)
        return nodes
