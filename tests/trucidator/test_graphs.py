"""The graphs, against small ones worked out by hand."""

import math
import random

import numpy as np
import pytest
import torch

from hsan.graphs_trucidator import document_edges, document_graph
from hsan.layers_trucidator import GCN, MaxMeanPool, cluster_edges
from hsan.text_duplicates import group_by_shared_key, signature

TEXT = "The port reopened. Gulls flew. Yes, the port reopened early."


def test_edges_within_a_document():
    to_event, in_order, to_mention = (
        [[0, 1], [0, 2], [0, 3], [0, 4], [0, 5]],
        [[1, 2], [2, 3]],
        [[1, 4], [3, 5]],
    )
    assert document_edges(3, [0, 2]).tolist() == to_event + in_order + to_mention


def test_edges_across_clusters():
    assert cluster_edges(torch.tensor([0, 0, 1])).tolist() == [[0, 3], [1, 3], [2, 4]]


def test_mentions_are_the_sentences_like_the_event(tiny):
    [reading] = tiny.read(["The port reopened"], [TEXT], states=True)
    graph = document_graph(reading)
    assert graph.kinds.tolist() == [0, 1, 1, 1, 2, 2]
    assert graph.edges.tolist() == document_edges(3, [0, 2]).tolist()
    assert graph.states[2] == pytest.approx(reading.states[slice(*reading.encoding.sentences[1])].mean(0))


def test_triggers_take_the_place_of_mentions(tiny):
    [reading] = tiny.read(["The port reopened"], [TEXT], states=True)
    graph = document_graph(reading, [(TEXT.index("early"), TEXT.index("early") + 5)])
    assert graph.edges.tolist() == document_edges(3, [2]).tolist()
    token = list(reading.encoding.input_ids).index(tiny.processor.tokenizer.convert_tokens_to_ids("early"))
    assert graph.states[-1] == pytest.approx(reading.states[token])


def test_gcn_on_a_path_of_three():
    gcn = GCN(width=1, layers=1, dropout=0)
    torch.nn.init.constant_(gcn.layers[0].weight, 2)
    result = gcn(torch.tensor([[1.0], [2.0], [-9.0]]), torch.tensor([[0, 1], [1, 2]]))  # degrees 2, 3 and 2
    assert result[:, 0].tolist() == pytest.approx([2 * (1 / 2 + 2 / math.sqrt(6)), 0, 0])


@pytest.mark.parametrize("seed", range(3))
def test_gcn_is_equation_2(seed):
    torch.manual_seed(seed)
    gcn, nodes, upper = GCN(4, 2, 0), torch.randn(6, 4), (torch.rand(6, 6) < 0.4).triu(1).float()
    adjacency = upper + upper.T + torch.eye(6)
    scale, expected = adjacency.sum(1).pow(-0.5).diag(), nodes
    for layer in gcn.layers:
        expected = (scale @ adjacency @ scale @ expected @ layer.weight.T).relu()
    torch.testing.assert_close(gcn(nodes, upper.nonzero()), expected)


def test_pooling_is_equation_7():
    layer = MaxMeanPool(1)
    layer.load_state_dict({"weight": torch.tensor([[10.0, 1.0]]), "bias": torch.zeros(1)})
    assert layer(torch.tensor([[1.0], [-5.0], [3.0]]), torch.tensor([0, 1, 0])).tolist() == [[32.0], [-55.0]]


@pytest.mark.parametrize(("alphabet", "space"), [("abcdefghij", " "), ("港口恢复运营大桥通车记者市民", "")])
def test_copies_group_and_other_texts_do_not(alphabet, space):
    rng = random.Random(0)
    stories = [space.join("".join(rng.choices(alphabet, k=5)) for _ in range(120)) for _ in range(20)]
    copies = [f"By desk {number}: {story.upper()} (Ends)" for number, story in enumerate(stories)]
    assert (
        group_by_shared_key([signature(text) for text in stories + copies]) == np.tile(range(20), 2).tolist()
    )
