"""The defining mechanism of each system without triggers."""

import copy
from dataclasses import replace

import pytest
import torch
from torch import nn

from hsan.baselines.bidaf import attention_flow
from hsan.baselines.layers import BiLSTM, compact, masked_max, masked_mean, masked_softmax, membership
from hsan.baselines.qanet import SelfAttention, SeparableConvolution, context_query_attention
from hsan.baselines.span_reader import Similarity
from hsan.errors import HSANError
from hsan.layers_hsan import MASKED

SYSTEMS = ("cls", "bidaf", "qanet", "rmhan", "bert-mrc")
ROWS = [[4, 3], [6, 2, 5], [1], []]
OPTIONS = torch.tensor([[3, 3], [2, 3], [2, 2], [3, 4], [4, 4]])


def with_options(batch):
    return replace(batch, option_positions=OPTIONS.expand(len(batch.states), -1, -1))


def reach(output, states):
    """The tokens of the first row on which `output` depends."""
    [gradient] = torch.autograd.grad(output.square().sum(), states)
    return gradient[0].abs().sum(-1).nonzero().flatten().tolist()


def everything(states):
    return torch.ones(states.shape[:-1], dtype=torch.bool)


@pytest.mark.parametrize("system", SYSTEMS)
def test_padding_and_other_rows_change_nothing(make_network, make_batch, system):
    network, batch = make_network(system), with_options(make_batch(ROWS))
    together = network(batch)
    for row, lengths in enumerate(ROWS):
        alone = with_options(make_batch([lengths]))
        alone.states = batch.states[row : row + 1, : alone.mask.shape[1]]
        torch.testing.assert_close(network(alone)[0], together[row], atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("bfloat16", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_loss_reaches_every_weight(make_network, make_batch, system, bfloat16):
    """Training in several processes needs that."""
    network = make_network(system).train()
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        loss = network.loss(with_options(make_batch(ROWS)), torch.tensor([0, 1, 2, 4]))
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters())


def test_the_bilstm_equals_a_packed_one():
    torch.manual_seed(0)
    ours, packed = BiLSTM(3, 8), nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{name}_reverse": value for name, value in ours.backwards.state_dict().items()}
    packed.load_state_dict(ours.forwards.state_dict() | reverse)
    states, lengths = torch.randn(4, 6, 3), torch.tensor([6, 4, 2, 1])
    expected, _ = packed(nn.utils.rnn.pack_padded_sequence(states, lengths, batch_first=True))
    expected, _ = nn.utils.rnn.pad_packed_sequence(expected, batch_first=True)
    mask = torch.arange(6) < lengths[:, None]
    torch.testing.assert_close(ours(states.view(2, 2, 6, 3), mask.view(2, 2, 6)).flatten(0, 1), expected)


def test_compact_cuts_out_sentences():
    ids = torch.tensor([[-1, 0, 0, 1], [0, -1, -1, -1]])
    states, mask = compact(torch.arange(1.0, 9).view(2, 1, 4, 1), membership(ids))
    assert states.squeeze(-1).tolist() == [[[2, 3], [4, 0]], [[5, 0], [0, 0]]]
    assert torch.equal(mask, states.squeeze(-1) > 0)


def test_nothing_pools_to_zero():
    states, mask = torch.randn(1, 3, 2), torch.zeros(1, 3, dtype=torch.bool)
    pooled = masked_max(states, mask), masked_mean(states, mask), masked_softmax(states[..., 0], mask)
    assert not any(each.any() for each in pooled)


@pytest.mark.parametrize(("pooling", "tokens"), [("first", [0]), ("mean", [5, 6, 7])])
def test_the_classifier_reads_the_first_token_or_the_passage(make_network, make_batch, pooling, tokens):
    batch = make_batch([[2, 1]])
    batch.states.requires_grad_()
    assert reach(make_network("cls", pooling=pooling)(batch), batch.states) == tokens


def test_the_similarity_is_trilinear():
    torch.manual_seed(0)
    similarity, context, question = Similarity(4), torch.randn(1, 3, 4), torch.randn(1, 2, 4)
    expected = [
        [similarity.weight.flatten() @ torch.cat([c, q, c * q]) for q in question[0]] for c in context[0]
    ]
    torch.testing.assert_close(
        similarity(context, question)[0], torch.stack(list(map(torch.stack, expected)))
    )


def test_bidafs_attention_flows_both_ways():
    context, question = torch.randn(1, 3, 4), torch.randn(1, 2, 4)
    similarity = torch.tensor([[[30.0, 0], [0, 60], [0, 30]]])
    flow = attention_flow(similarity, context, everything(context), question, everything(question))
    attended, best_matched = question[:, [0, 1, 1]], context[:, [1]]
    torch.testing.assert_close(
        flow, torch.cat([context, attended, context * attended, context * best_matched], -1)
    )


def test_qanet_attends_back_to_the_context_through_the_question():
    context, question = torch.randn(1, 3, 4), torch.randn(1, 2, 4)
    similarity = torch.tensor([[[30.0, 0], [0, 60], [0, 30]]])
    fused = context_query_attention(similarity, context, everything(context), question, everything(question))
    torch.testing.assert_close(fused[..., -4:], context * context[:, [0, 1, 1]])


def test_qanets_convolution_is_local_and_its_attention_global(make_network):
    torch.manual_seed(0)
    states = torch.randn(1, 9, 16, requires_grad=True)
    assert reach(SeparableConvolution(16, 5)(states, everything(states))[:, 4], states) == [2, 3, 4, 5, 6]
    assert reach(SelfAttention(16, 2)(states, everything(states))[:, 4], states) == list(range(9))
    assert not any(isinstance(module, nn.RNNBase) for module in make_network("qanet").modules())


@pytest.mark.parametrize("system", ["bidaf", "qanet"])
def test_a_reader_learns_to_point_at_what_the_question_asks(make_network, make_batch, system):
    """The passage holds the same six words in every row, so only the question tells which is the answer."""
    network, batch = make_network(system, dropout=0).train(), make_batch([[6]] * 24)
    words, rows = batch.states[0, 5:11].clone(), torch.arange(24)
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(50):
        order, place = torch.rand(24, 6).argsort(1), torch.randint(6, (24,))
        batch.states[:, 5:11], batch.states[:, 1:4] = words[order], words[order[rows, place], None]
        logits, answer = network.answer(batch), 5 + place[:, None].expand(-1, 2)
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, answer).backward()
        optimizer.step()
    assert (logits.argmax(1) == answer).float().mean() > 0.8
    assert (logits[0, :, 0] > MASKED).nonzero().flatten().tolist() == [0, *range(5, 11)]


@pytest.mark.parametrize("system", ["bidaf", "qanet"])
def test_a_readers_label_depends_on_its_pointers(make_network, make_batch, system):
    network = make_network(system)
    network(make_batch(ROWS)).sum().backward()
    assert network.start.weight.grad.any() and network.end.weight.grad.any()


def test_rmhan_reads_only_what_its_policies_keep(make_network, make_batch):
    network = make_network("rmhan")
    text = network.encode(make_batch([[3, 2, 3]]))
    tokens = torch.tensor([[1.0, -1, 1, 1, 1, -3, -1, -2]])
    chosen = network.choose(text, torch.tensor([[1.0, -1, 1]]), tokens)
    assert reach(network.classify(text, chosen), text.tokens) == [0, 2, 6]  # a kept sentence keeps a token
    chosen = network.choose(text, torch.tensor([[-2.0, -1, -3]]), tokens)
    assert reach(network.classify(text, chosen), text.tokens) == [3, 4]  # and a passage keeps a sentence


def test_rmhans_policies_learn_from_the_reward_alone(make_network, make_batch):
    """Of two marked sentences, one tells the label and the other a random one, in its middle token.

    The encoder and the attention are held neutral, so only a choice can get rid of what misleads.
    """
    network, batch = make_network("rmhan", dropout=0).train(), make_batch([[3, 3]] * 64)
    network.encoder.forward = lambda states, mask: states[..., :16]
    for attention in (network.token_attention, network.sentence_attention):
        nn.init.zeros_(attention.score.weight).requires_grad_(False)
    optimizer = torch.optim.Adam(network.parameters(), 3e-2)
    for _ in range(100):
        labels, others = torch.randint(3, (2, 64))
        batch.states.zero_()
        batch.states[:, 5:8, 3] = batch.states[:, 8:11, 4] = batch.states[:, [6, 9], 5] = 1
        batch.states[:, 5:11, :3] = torch.randn(64, 6, 3)
        batch.states[:, 6, :3], batch.states[:, 9, :3] = torch.eye(3)[labels], torch.eye(3)[others]
        optimizer.zero_grad()
        network.loss(batch, labels).backward()
        optimizer.step()
    text = network.encode(batch)
    sentences, tokens = network.policies(text)
    assert (sentences[:, 0] > sentences[:, 1] + 2).all()
    kept = network.choose(text, sentences, tokens).any(1).float().mean(0)
    assert kept.round().tolist() == [0, 1, 0, 0, 0, 0]


def test_a_cost_for_keeping_makes_rmhan_keep_less(make_network, make_batch):
    network = make_network("rmhan", keep_cost=10, exploration=0)
    network.loss(make_batch([[3, 3]] * 256), torch.zeros(256, dtype=torch.long)).backward()
    assert network.sentence_policy.keep.bias.grad > 0.1 and network.token_policy.keep.bias.grad > 0.1


def test_bert_mrc_answers_by_pointing_at_an_option(make_network, make_batch):
    network, batch = make_network("bert-mrc"), make_batch([[6]])
    batch.states.requires_grad_()
    extracted = network.answer(batch)[0]
    batch.option_positions = torch.tensor([[[9, 10], [5, 7], [-1, -1]]])
    logits = network(batch)[0]
    assert reach(logits[1], batch.states) == [5, 7]
    torch.testing.assert_close(
        logits[0], (extracted[9, 0] + extracted[10, 1]) / 2
    )  # by the source's own head
    assert logits[2] == MASKED


def test_bert_mrc_chooses_from_the_separator_before_the_options(make_network, make_batch, paper_tiny):
    config, batch = copy.copy(paper_tiny.config), make_batch([[6]])
    config.head = "mch-sep"
    batch.states.requires_grad_()
    batch.option_positions = torch.tensor([[[9, 10], [5, 7], [-1, -1]]])
    logits = make_network("bert-mrc", config)(batch)[0]
    assert reach(logits[:2], batch.states) == [4]
    assert logits[2] == MASKED
    config.prompt = "pair"
    with pytest.raises(HSANError, match=r"needs config\.prompt=paper"):
        make_network("bert-mrc", config)
