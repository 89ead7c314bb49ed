"""Each layer against a slow, literal version of the paper's equation."""

import cmath
import math

import pytest
import torch
from torch.testing import assert_close
from transformers import DebertaV2Config, DebertaV2Model

from hsan import HSANConfig
from hsan.deberta_hsan import ShortRangeAttention, shorten_attention
from hsan.layers_hsan import HyGAT, SelfAttention, SharedAdapter, SpanLayer, SpectralLayer, TaskAdapter
from hsan.training.losses import IGNORED, answer_loss, distillation_loss, span_loss

MASK = torch.tensor([[1.0, 1, 1, 1, 1, 0, 0]])
CONTEXT = torch.tensor([[0.0, 0, 1, 1, 1, 0, 0]])


@pytest.fixture(params=range(3))
def states(request):
    torch.manual_seed(request.param)
    return torch.randn(1, 7, 8)


def randomised(layer):
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return layer.eval().requires_grad_(False)


@pytest.mark.parametrize("length", [10, 11])
def test_spectral_layer_is_equation_2(states, length):
    layer = randomised(SpectralLayer(heads=2, length=length))
    result = layer(states, MASK)
    for channel in range(8):
        half = [1 + complex(*pair) for pair in layer.filter[channel // 4].tolist()]
        weights = [half[k] if k < len(half) else half[length - k].conjugate() for k in range(length)]
        signal = states[0, :5, channel].tolist()
        turn = 2j * math.pi / length
        spectrum = [sum(x * cmath.exp(-turn * k * t) for t, x in enumerate(signal)) for k in range(length)]
        for t in range(5):
            expected = sum(weights[k] * spectrum[k] * cmath.exp(turn * k * t) for k in range(length)) / length
            assert result[0, t, channel].item() == pytest.approx(expected.real, abs=1e-5)


def test_self_attention_is_equation_3(states):
    layer = randomised(SelfAttention(8, heads=2))
    query, key, value = layer.projection(states[0, :5]).split(8, -1)
    for head in slice(0, 4), slice(4, 8):
        for j in range(5):
            powers = [math.exp(query[j, head] @ key[i, head] / 2) for i in range(5)]
            expected = sum(power * value[i, head] for i, power in enumerate(powers)) / sum(powers)
            assert_close(layer(states, MASK)[0, j, head], expected)


def test_hygat_is_equations_7_to_9(states):
    layer = randomised(HyGAT(8, heads=2, hyperedges=3))
    nodes, alpha = layer.projection(states[0]), layer.alpha.weight.flatten()
    expected = states[0].clone()
    for edge in range(3):
        members = [
            t for t in range(5) if not CONTEXT[0, t] or layer.selector(states[0, t])[edge].sigmoid() > 0.5
        ]
        for head in slice(0, 4), slice(4, 8):
            for j in members:
                scores = [alpha @ torch.cat([nodes[i, head], nodes[j, head]]) for i in members]
                powers = [math.exp(score if score > 0 else 0.2 * score) for score in scores]
                update = sum(power * nodes[i, head] for i, power in zip(members, powers, strict=True))
                expected[j, head] += update / sum(powers) / 3
    assert_close(layer(states, MASK, CONTEXT)[0, :5], expected[:5])


def test_span_layer_is_equations_10_to_12(states):
    layer = randomised(SpanLayer(8, width=6, spans=2))
    logits, inside = layer(states, CONTEXT)
    raw, allowed, covered = layer.bounds(layer.ffn(states[0])), [0, 2, 3, 4], set()
    for span in range(2):
        for bound in range(2):
            assert_close(
                logits[0, :, span, bound].softmax(0)[allowed], raw[allowed, 2 * span + bound].softmax(0)
            )
        start = max(allowed, key=lambda t: raw[t, 2 * span])
        end = max((t for t in allowed if t >= start), key=lambda t: raw[t, 2 * span + 1])
        covered |= set(range(start, end + 1))
    assert inside[0].tolist() == [float(t in covered) for t in range(7)]


def test_adapters_are_equations_4_to_6(states):
    encoder = {"model_type": "bert", "hidden_size": 8, "num_attention_heads": 2}
    config = HSANConfig(encoder_config=encoder, adapter_size=8, num_heads=2, max_length=8)
    shared, task = randomised(SharedAdapter(config)), randomised(TaskAdapter(config))
    views = []
    for view, part in zip(shared.views, shared.down(states).split(4, -1), strict=True):
        filtered = view.spectral(part, MASK)
        views.append(filtered + view.attention(filtered, MASK))
    gelu = torch.nn.functional.gelu
    assert_close(shared(states, MASK), states + shared.up(gelu(torch.cat(views, -1))))
    branch = task.hygat(task.spectral(task.down(states), MASK), MASK, CONTEXT)
    assert_close(task(states, MASK, CONTEXT), states + task.up(gelu(branch)))


def test_losses_are_equations_17_to_23():
    student = torch.tensor([[[0.7, 0.2], [0.3, 0.8]]]).log()
    teacher = torch.tensor([[[0.5, 0.4], [0.5, 0.6]]]).log()
    both = -0.25 * math.log(0.7) - 0.75 * math.log(0.8)
    assert answer_loss(student, torch.tensor([[0, 1]]), 0.25).item() == pytest.approx(both)
    assert answer_loss(student[..., :1], torch.tensor([[1, 1]]), 0.25).item() == pytest.approx(-math.log(0.3))
    start = 0.7 * math.log(0.7 / 0.5) + 0.3 * math.log(0.3 / 0.5)
    end = 0.2 * math.log(0.2 / 0.4) + 0.8 * math.log(0.8 / 0.6)
    divergence = distillation_loss(2 * student, 2 * teacher, temperature=2, epsilon=0.25)
    assert divergence.item() == pytest.approx(0.25 * start + 0.75 * end, rel=1e-4)
    assert span_loss(torch.randn(1, 4, 2, 2), torch.full((1, 2, 2), IGNORED)) == 0


@pytest.mark.parametrize("length", [3, 9, 40, 70])
def test_short_range_attention_equals_transformers_own(length):
    torch.manual_seed(length)
    sizes = {"vocab_size": 20, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    relative = {"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"]}
    config = DebertaV2Config(
        **sizes,
        **relative,
        position_buckets=8,
        max_relative_positions=32,
        initializer_range=0.3,
        intermediate_size=16,
    )
    model, ids = DebertaV2Model(config).eval(), torch.randint(20, (3, length))
    expected = model(ids)[0]
    shorten_attention(model)
    assert isinstance(model.encoder.layer[0].attention.self, ShortRangeAttention)
    assert_close(model(ids)[0], expected)
