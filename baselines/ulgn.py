"""ULGN (Cao et al. 2021): local information as Gaussians, summed up over a graph of the whole document."""

from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from .trigger_graph import Graph, normalised
from .uncertainty import Gaussian, GaussianLinear, UncertainNetwork


class UncertainConvolution(nn.Module):
    """A graph convolution of both moments. The less sure a node is of a feature, the less it passes on."""

    def __init__(self, size: int, caution: float) -> None:
        super().__init__()
        self.caution, self.linear = caution, GaussianLinear(size)

    def forward(self, nodes: Gaussian, adjacency: Tensor) -> Gaussian:
        trust = (-self.caution * nodes.variance).exp()
        return self.linear(Gaussian(trust * nodes.mean, trust.square() * nodes.variance).mixed(adjacency))


class ULGN(UncertainNetwork):
    title = "ULGN"
    reads_cues = False

    def __init__(self, config: HSANConfig, settings: UncertainNetwork.Settings) -> None:
        super().__init__(config, settings)
        self.layers = nn.ModuleList(
            UncertainConvolution(settings.hidden_size, settings.caution) for _ in range(settings.layers)
        )

    def propagate(self, nodes: Gaussian, graph: Graph) -> Gaussian:
        adjacency = normalised(graph.adjacency())
        for layer in self.layers:
            nodes = layer(nodes, adjacency)
        return nodes
