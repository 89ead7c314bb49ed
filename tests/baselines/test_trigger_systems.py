"""What sets each system with triggers apart."""

from dataclasses import replace

import pytest
import torch

from hsan.baselines.code import contrastive_loss, graph_view, text_view
from hsan.baselines.gcnn import GatedConvolution
from hsan.baselines.hs2n import RelationalConvolution
from hsan.baselines.trigger_graph import Graph
from hsan.baselines.ulgn import UncertainConvolution
from hsan.baselines.uncertainty import Gaussian
from hsan.baselines.urhat import RELATIONS, HypergraphAttention, hyperedges

WITH_PATHS = ["lstm-attn", "att-at", "gcnn", "hs2n"]
SYSTEMS = [*WITH_PATHS, "ulgn", "urhat", "code"]
LABELS = torch.tensor([1, 0, 4])
NONE = [0, 0]


@pytest.fixture
def batch(make_batch):
    """Row 0 has sentences at 5, 9 and 12, and a trigger in the first and last. Row 2 has no trigger."""
    extras = {
        "triggers": [[[7, 8], [14, 16]], [[6, 7], NONE], [NONE, NONE]],
        "cues": [[[12, 13]], [NONE], [NONE]],
        "cue_triggers": [[1], [0], [0]],
        "paths": [
            [[[5, 6], [7, 8], NONE], [[12, 13], [13, 14], [14, 16]]],
            [[[5, 6], [6, 7], NONE], [NONE] * 3],
            [[NONE] * 3] * 2,
        ],
        "arcs": [[[2, 1, 0], [3, 4, 1]], [[2, 1, 0], [0] * 3], [[0] * 3] * 2],
        "path_triggers": [[0, 1], [0, 0], [0, 0]],
    }
    return make_batch([[4, 3, 5], [3], [2, 2]], **{name: torch.tensor(each) for name, each in extras.items()})


def with_extra(batch, name, place, value):
    changed = batch.extras[name].clone()
    changed[place] = torch.tensor(value)
    return replace(batch, extras=batch.extras | {name: changed})


def alone(batch, row):
    """One row, with as little padding as it can have."""
    length, one = int(batch.mask[row].sum()), slice(row, row + 1)
    names = ("states", "mask", "event_mask", "passage_mask", "sentence_ids")
    extras = {name: each[one, :1] for name, each in batch.extras.items()}
    extras |= {name: extras[name][:, :, :2] for name in ("paths", "arcs")}
    return replace(batch, **{name: getattr(batch, name)[one, :length] for name in names}, extras=extras)


def differ(one, other):
    return not torch.allclose(one, other, atol=1e-6)


@pytest.mark.parametrize("system", SYSTEMS)
def test_padding_and_other_rows_change_nothing(system, make_network, batch):
    network = make_network(system)
    for row in (1, 2):
        torch.testing.assert_close(network(alone(batch, row))[0], network(batch)[row])


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_weight_learns_and_the_labels_are_fitted(system, make_network, batch):
    network = make_network(system).train()
    optimiser = torch.optim.Adam(network.parameters(), 0.03)
    for _ in range(12):
        optimiser.zero_grad()
        network.loss(batch, LABELS).backward()
        optimiser.step()
    assert [name for name, weight in network.named_parameters() if not weight.grad.abs().sum() > 0] == []
    assert network.eval()(batch).argmax(-1)[:2].tolist() == LABELS[:2].tolist()
    network.zero_grad()
    network.train().loss(alone(batch, 2), LABELS[2:]).backward()  # it has no trigger
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_answer_depends_on_the_triggers_and_on_what_else_the_system_reads(system, make_network, batch):
    network = make_network(system)

    def reads(*change):
        return differ(network(with_extra(batch, *change))[0], network(batch)[0])

    assert reads("triggers", (0, 0), [8, 9])
    assert reads("cues", (0, 0), [13, 14]) == (system != "ulgn")
    assert reads("arcs", (0, 1, 0), 9) == (system in WITH_PATHS)


@pytest.mark.parametrize("system", ["lstm-attn", "gcnn"])
def test_sequence_models_read_only_sentences_with_a_trigger_or_cue(system, make_network, batch):
    states = batch.states.requires_grad_()
    make_network(system)(batch)[0].sum().backward()
    assert states.grad[0].abs().sum(-1).nonzero().flatten().tolist() == [5, 6, 7, 8, 12, 13, 14, 15, 16]


def test_lstm_attn_reads_steps_in_order_and_paths_in_any(make_network, batch):
    network, paths, arcs = make_network("lstm-attn"), batch.extras["paths"], batch.extras["arcs"]

    def first_row(dim):
        flipped = {"paths": paths.flip(dim), "arcs": arcs.flip(dim)}
        return network(replace(batch, extras=batch.extras | flipped))[0]

    torch.testing.assert_close(first_row(1), network(batch)[0])
    steps, mask = torch.randn(1, 3, 16), torch.ones(1, 3, dtype=torch.bool)
    assert differ(network.within_path(steps, mask), network.within_path(steps.flip(1), mask))


def test_att_at_perturbs_the_states_by_epsilon_in_the_worst_direction(make_network, batch):
    network, plain = make_network("att-at", epsilon=0.05), make_network("lstm-attn")
    clean, change = network.attack(batch, LABELS)

    def loss(change):
        return plain.loss(replace(batch, states=batch.states + change), LABELS)

    torch.testing.assert_close(change[0].norm(), 0.05 * batch.states[0, 5:17].norm())
    shuffled = [change[..., torch.randperm(change.shape[-1])] for _ in range(5)]
    assert loss(change) > max(clean, *map(loss, shuffled))
    torch.testing.assert_close(network.loss(batch, LABELS), clean + loss(change))


def test_a_gated_convolution_is_local_and_a_shut_gate_adds_nothing():
    torch.manual_seed(0)
    layer, mask = GatedConvolution(4, reach=1), torch.ones(1, 7, dtype=torch.bool)
    states = torch.randn(1, 7, 4, requires_grad=True)
    layer(states, mask)[0, 3].sum().backward()
    assert states.grad[0].abs().sum(-1).nonzero().flatten().tolist() == [2, 3, 4]
    layer.convolution.bias.data[4:] = -100
    torch.testing.assert_close(layer(states, mask), states)


def pairs(mask):
    assert mask.equal(mask.mT)
    return [tuple(pair) for pair in mask.triu().nonzero().tolist()]


def test_the_graph_joins_what_belongs_together(make_network, batch):
    # Nodes: the document 0, sentences 1 to 3, triggers 4 and 5, the cue 6, paths 7 and 8.
    edges = make_network("hs2n").graph(batch).edges()
    assert {name: pairs(mask[0]) for name, mask in edges._asdict().items()} == {
        "document": [(0, 1), (0, 2), (0, 3), (0, 4), (0, 5)],
        "adjacent": [(1, 2), (2, 3)],
        "contains": [(1, 4), (3, 5), (3, 6)],
        "coreference": [(4, 5)],
        "governs": [(5, 6)],
        "syntax": [(0, 7), (0, 8), (4, 7), (5, 8)],
    }


def influence_of_node_1(layer, variance):
    torch.manual_seed(1)
    mean, variances = (0.1 * torch.randn(1, 3, 8)).requires_grad_(), torch.full((1, 3, 8), 0.1)
    variances[0, 1] = variance
    layer(Gaussian(mean, variances)).mean[0, 0].sum().backward()
    return mean.grad[0, 1].norm()


def test_an_uncertain_node_counts_for_less():
    torch.manual_seed(0)
    convolution, attention = UncertainConvolution(8, caution=1), HypergraphAttention(8, caution=1)
    for layer in (
        lambda nodes: convolution(nodes, torch.full((1, 3, 3), 1 / 3)),
        lambda nodes: attention(nodes, torch.ones(1, 1, 3, dtype=torch.bool), torch.tensor([0])),
    ):
        assert influence_of_node_1(layer, 5.0) < 0.05 * influence_of_node_1(layer, 0.1)


def test_mixed_gaussians_have_the_moments_of_mixed_samples():
    torch.manual_seed(0)
    nodes, weights = Gaussian(torch.randn(3, 2), torch.rand(3, 2)), torch.rand(3, 3)
    samples = weights @ Gaussian(*(moment.expand(20_000, 3, 2) for moment in nodes)).sample()
    torch.testing.assert_close(
        tuple(nodes.mixed(weights)), (samples.mean(0), samples.var(0)), atol=0.04, rtol=0
    )


@pytest.mark.parametrize("system", ["ulgn", "urhat"])
def test_uncertain_networks_sample_only_in_training(system, make_network, batch):
    network = make_network(system, dropout=0.0)
    assert network(batch).equal(network(batch))
    assert differ(network.train()(batch), network(batch))


def test_urhat_has_typed_hyperedges_of_many_nodes(batch):
    members, relations = hyperedges(Graph.of(batch, batch.states))
    found = [
        (RELATIONS[r], edge.nonzero().flatten().tolist())
        for r, edge in zip(relations, members[0], strict=True)
    ]
    assert found == [
        ("document", [0, 1, 2, 3]),
        ("event", [0, 4, 5]),
        ("sentence", [1, 4]),
        ("sentence", [2]),
        ("sentence", [3, 5, 6]),
        ("scope", [4]),
        ("scope", [5, 6]),
    ]
    layer, nodes = HypergraphAttention(8, caution=1), Gaussian(torch.randn(3, 7, 8), torch.rand(3, 7, 8))
    assert differ(layer(nodes, members, relations).mean, layer(nodes, members, relations.flip(0)).mean)


def test_hs2n_tells_relations_apart_and_gates_syntax(make_network, batch):
    network = make_network("hs2n")
    graph, layer = network.graph(batch), RelationalConvolution(16)
    edges = torch.stack(graph.edges(), 1)
    assert differ(layer(graph.states, edges), layer(graph.states, edges.roll(1, 1)))
    semantics, syntax = torch.randn(2, 16)
    for bias, expected in ((100, semantics), (-100, syntax)):
        network.gate.bias.data.fill_(bias)
        torch.testing.assert_close(network.fuse(semantics, syntax), expected)


def test_the_views_of_code_vary_but_keep_triggers_and_cues(batch):
    torch.manual_seed(0)
    graph = Graph.of(batch, batch.states)
    texts = torch.stack([text_view(batch, 0.5) for _ in range(50)])
    assert texts[:, 0].all(0).nonzero().flatten().tolist() == [7, 12, 14, 15]
    assert texts.any(0).equal(batch.passage_mask)
    assert texts[:, 0, 9:12].float().mean() < 0.35  # a sentence without them may go whole
    graphs = torch.stack([graph_view(graph, 0.3) for _ in range(50)])
    assert pairs(graphs[:, 0].all(0)) == [(5, 6)]
    assert graphs.any(0).equal(graph.adjacency())


def test_the_contrastive_loss_wants_views_of_a_class_together():
    views, rows = torch.eye(4), torch.arange(4)
    assert (
        contrastive_loss(views, views, rows, 0.1)
        < 0.01
        < 1
        < contrastive_loss(views, views.flip(0), rows, 0.1)
    )
    labels = torch.tensor([0, 0, 1, 1])
    assert contrastive_loss(views[labels], views[labels], labels, 0.1) < contrastive_loss(
        views, views, labels, 0.1
    )


@pytest.mark.parametrize("stage", ["text", "graph"])
def test_each_stage_of_code_trains_its_own_encoder(stage, make_network, batch):
    def gradients(**weights):
        network = make_network("code", **{"text_weight": 0, "graph_weight": 0} | weights)
        network.loss(batch, LABELS).backward()
        return network.text_encoder[1].weight.grad, network.layers[0].weight.grad

    changed = list(map(differ, gradients(), gradients(**{f"{stage}_weight": 1})))
    assert changed == [True, stage == "graph"]
