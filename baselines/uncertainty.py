"""Graph nodes as Gaussians, for ULGN and URHAT."""

from typing import NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from ..configuration_hsan import HSANConfig
from ..labels import LABELS
from .base import Batch
from .layers import masked_mean
from .trigger_graph import Graph, Kind
from .trigger_network import TriggerNetwork

_LEAST_VARIANCE = 1e-6  # keeps the gradients of its root and its logarithm finite


class Gaussian(NamedTuple):
    """Independent normal distributions, one for each dimension."""

    mean: Tensor
    variance: Tensor

    def mixed(self, weights: Tensor) -> "Gaussian":
        """The distributions of the weighted sums of independent nodes."""
        return Gaussian(weights @ self.mean, weights.square() @ self.variance)

    def sample(self) -> Tensor:
        """By reparameterisation, so that both moments get a gradient."""
        return self.mean + torch.randn_like(self.mean) * (self.variance + _LEAST_VARIANCE).sqrt()

    def divergence(self) -> Tensor:
        """The Kullback-Leibler divergence from the standard normal, for each dimension."""
        return (self.mean.square() + self.variance - (self.variance + _LEAST_VARIANCE).log() - 1) / 2


class GaussianLinear(nn.Module):
    """A learnt map for each moment."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.mean, self.variance = nn.Linear(size, size), nn.Linear(size, size)
        nn.init.constant_(self.variance.bias, -2)  # at first the noise must not drown the means

    def forward(self, nodes: Gaussian) -> Gaussian:
        mean, variance = self.mean(nodes.mean), self.variance(nodes.variance)
        return Gaussian(nn.functional.elu(mean), nn.functional.softplus(variance))


class UncertainNetwork(TriggerNetwork):
    """Estimates a Gaussian for each node, and classifies the document's once `propagate` has run.

    Training classifies a sample of it, and prediction its mean.
    """

    reads_cues = True

    class Settings(TriggerNetwork.Settings):
        layers: PositiveInt = 2
        caution: NonNegativeFloat = 1.0
        """How fast a node's weight falls with its variance."""
        divergence_weight: NonNegativeFloat = 0.01
        """Of the loss that holds the nodes near the standard normal, so that variances cannot vanish."""

    settings: Settings

    def __init__(self, config: HSANConfig, settings: Settings) -> None:
        super().__init__(config, settings)
        self.estimate = GaussianLinear(settings.hidden_size)
        self.classifier = nn.Linear(settings.hidden_size, len(LABELS))

    def propagate(self, nodes: Gaussian, graph: Graph) -> Gaussian:
        raise NotImplementedError

    def forward(self, batch: Batch) -> Tensor:
        return self._classify(*self._nodes(batch))

    def loss(self, batch: Batch, labels: Tensor) -> Tensor:
        nodes, graph = self._nodes(batch)
        divergence = masked_mean(nodes.divergence(), graph.kinds != Kind.PADDING).mean()
        loss = nn.functional.cross_entropy(self._classify(nodes, graph), labels)
        return loss + self.settings.divergence_weight * divergence

    def _nodes(self, batch: Batch) -> tuple[Gaussian, Graph]:
        graph = Graph.of(batch, self.projection(batch.states), cues=self.reads_cues)
        return self.estimate(Gaussian(graph.states, graph.states)), graph

    def _classify(self, nodes: Gaussian, graph: Graph) -> Tensor:
        document = Gaussian(*(moment[:, 0] for moment in self.propagate(nodes, graph)))
        return self.classifier(document.sample() if self.training else document.mean)
