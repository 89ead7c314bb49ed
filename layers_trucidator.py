"""Trucidator's layers: the paper's GCN and pooling, and the heads that count witnesses."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from .claims_trucidator import Support
from .conflicts_trucidator import Standing
from .speakers_trucidator import FEATURES as SPEAKER_FEATURES

_UNSAID = 0.05  # of a score for any label but the top one: many hedges must not add up to a flat report
_NOBODY = 0.03  # the weight on a side for which nobody speaks


class GCN(nn.Module):
    """Eq. 2 and 3, over a list of undirected edges, in time linear in their number."""

    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(layers))
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Tensor, edges: Tensor, gains: Tensor | None = None) -> Tensor:
        """`gains` is (edge, width), and scales what passes along each edge."""
        loops = torch.arange(len(nodes), device=nodes.device)[:, None].expand(-1, 2)
        source, target = torch.cat([edges, edges.flip(1), loops]).T
        degree = torch.bincount(target).to(nodes.dtype)
        weight = (degree[source] * degree[target]).rsqrt()[:, None]
        if gains is not None:
            weight = weight * torch.cat([gains, gains, gains.new_ones(nodes.shape)])
        for layer in self.layers:
            messages = weight * layer(self.dropout(nodes)).index_select(0, source)
            nodes = messages.new_zeros(nodes.shape).index_add(0, target, messages).relu()
        return nodes


def pool(values: Tensor, groups: Tensor, how: str, count: int | None = None) -> Tensor:
    """The "sum", "mean" or "amax" of the rows of each group. Of `count` groups, an empty one gets 0."""
    empty = values.new_zeros(int(groups.max()) + 1 if count is None else count, values.shape[1])
    return empty.scatter_reduce(0, groups[:, None].expand_as(values), values, how, include_self=False)


class MaxMeanPool(nn.Linear):
    """Eq. 7, projected back to the GCN's width."""

    def __init__(self, width: int) -> None:
        super().__init__(2 * width, width)

    def forward(self, values: Tensor, groups: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(torch.cat([pool(values, groups, "amax"), pool(values, groups, "mean")], -1))


def cluster_edges(cluster_of_source: Tensor) -> Tensor:
    """Join each source to its cluster's meta-event node. Those nodes are numbered after the sources."""
    sources = torch.arange(len(cluster_of_source), device=cluster_of_source.device)
    return torch.stack([sources, len(sources) + cluster_of_source], 1)


class Correction(nn.Linear):
    """What training adds to a prior. It starts near 0, and stays within `bound`."""

    def __init__(self, inputs: int, outputs: int, bound: float) -> None:
        super().__init__(inputs, outputs)
        self.bound = bound

    def forward(self, values: Tensor) -> Tensor:
        return self.bound * (super().forward(values).float() / self.bound).tanh()


def weighted(features: Tensor, names: tuple[str, ...], weights: Mapping[str, float]) -> Tensor:
    return features.float() @ features.new_tensor([weights.get(name, 0.0) for name in names]).float()


def sharpened(scores: Tensor) -> Tensor:
    """Without this, the reader's small doubts over twenty reports would add up to a denial."""
    return scores**2 / (scores**2).sum(-1, keepdim=True)


class Tally(nn.Module):
    """The verdict on each cluster's event, from the weighted voices for and against it.

    A document's weight comes from its own graph alone. So one more voice never weakens its own side.
    """

    # Log weights: a flat report, a flat denial, a hedge, a doubt, and a hedge as a failure to confirm.
    PRIOR = (0.0, 0.0, math.log(0.3), math.log(0.5), math.log(0.02))
    CONFIRMING: Mapping[str, float] = {"confirms": 0.3, "authority": 0.2, "anonymous": -0.4}
    DENYING: Mapping[str, float] = {"bare": -0.8, "authority": 0.5, "debunks": 0.7, "debunks_elsewhere": 0.2}

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = Correction(width, len(self.PRIOR), bound=1.2)
        self.slopes = nn.Parameter(torch.zeros(3))

    def forward(
        self,
        documents: Tensor,
        scores: Tensor,
        speakers: Tensor,
        negated: Tensor,
        voices: Tensor,
        clusters: Tensor,
    ) -> Tensor:
        """(cluster, label), from a row for each source."""
        confirming, denying = (
            weighted(speakers, SPEAKER_FEATURES, w) for w in (self.CONFIRMING, self.DENYING)
        )
        # To deny the event's negation is to speak for the event.
        for_, against = torch.where(negated, denying, confirming), torch.where(negated, confirming, denying)
        prior = torch.stack([for_, against, 0 * for_, against / 2, 0 * for_], 1) + scores.new_tensor(
            self.PRIOR
        )
        is_label = scores == scores.amax(1, keepdim=True)
        stances = (sharpened(scores) * torch.where(is_label, 1, _UNSAID))[:, [0, 1, 2, 3, 2]]
        weights = voices[:, None] * stances * (prior + self.weigh(documents)).exp()
        yes, no, hedged, doubted, unconfirmed = pool(weights, clusters, "sum").T

        slope_for, slope_against = 1.5 * (0.5 * self.slopes[:2].tanh()).exp()
        false = torch.sigmoid(
            slope_against * (_NOBODY + no + doubted + unconfirmed).log()
            - slope_for * (_NOBODY + yes + hedged).log()
            + 0.3 * self.slopes[2].tanh()
        )
        flat_yes, flat_no = _share(yes, hedged), _share(no, doubted + unconfirmed)
        spoken = pool(((1 - scores[:, -1]) * (voices > 0))[:, None], clusters, "amax")
        sides = [(1 - false) * flat_yes, false * flat_no, (1 - false) * (1 - flat_yes), false * (1 - flat_no)]
        return torch.cat([spoken * torch.stack(sides, 1), 1 - spoken], 1)


def _share(flat: Tensor, hedged: Tensor) -> Tensor:
    return (flat + 1e-3) ** 1.5 / ((flat + 1e-3) ** 1.5 + (hedged + 1e-3) ** 1.5)


def misstated(scores: Tensor, verdicts: Tensor, overruled: Tensor) -> Tensor:
    """P(states it flatly) × P(it is otherwise). A hedged verdict counts half, unless it is a trusted one."""
    yes, no, hedged, doubted, _ = verdicts.T
    flat, unsure = sharpened(scores), overruled * (hedged + doubted)
    against_yes, against_no = no + (doubted / 2).maximum(unsure), yes + (hedged / 2).maximum(unsure)
    return flat[:, 0] * against_yes + flat[:, 1] * against_no


def detail_prior(standing: Tensor) -> Tensor:
    """The log odds that a disputed detail is the wrong one. One against one, they are just under even."""
    weights = {"outnumbered": 1.6, "odd_copy": 1.5, "outvouched": 2.0, "overruled": 8.0, "corrected": 5.0}
    return weighted(standing, Standing._fields, weights) - 0.3


def claim_prior(support: Tensor) -> Tensor:
    """The log odds that the trusted sources do not bear a claim out."""
    weights = {
        "doubt": 2.0,
        "denied": 0.5,
        "clash": 4.0,
        "new_figure": 3.0,
        "new_name": 2.5,
        "new_words": 2.0,
    }
    return weighted(support, Support._fields, weights) - 0.3
