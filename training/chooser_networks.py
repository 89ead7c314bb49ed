"""Fitting the chooser's networks in torch. Each comes back as the NumPy network that prediction runs."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..text_chooser import Network
from ..text_embeddings import Embeddings
from ..text_features import TRAITS
from .chooser_cases import Case
from .chooser_embeddings import naming_sentence
from .recipe import NetworkStage

_VERDICT_GAP = 0.15  # a verdict is this much further from the event, in cosine, than the sentence it judges
_TRAIT_WEIGHT = 3.0  # of a positive: most verdicts and reports are on events that nobody labelled
_NEIGHBOURS, _SWAPPED, _NOISE = 12, 0.4, 0.5
_MASKED = -1e4


class Perceptron(nn.Module):
    """It standardises its input as `sample` shows it."""

    def __init__(self, sample: np.ndarray, *sizes: int) -> None:
        super().__init__()
        self.mean, self.scale = torch.tensor(sample.mean(0)), torch.tensor(sample.std(0) + 1e-2)
        self.layers = nn.ModuleList(nn.Linear(*shape) for shape in pairwise((sample.shape[1], *sizes)))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        features = (features - self.mean) / self.scale
        for depth, layer in enumerate(self.layers):
            features = layer(features.relu() if depth else features)
        return features

    def export(self) -> Network:
        states = [layer.state_dict() for layer in self.layers]
        layers = [torch.vstack([state["weight"].T, state["bias"]]) for state in states]
        layers[0][:-1] /= self.scale[:, None]
        layers[0][-1] -= self.mean @ layers[0][:-1]
        return Network([layer.numpy() for layer in layers])


def fit_traits(cases: Sequence[Case], embeddings: Embeddings, stage: NetworkStage) -> dict[str, Network]:
    """The networks that find `TRAITS`: one over each token, and one over the strongest of its outputs."""
    marks = _trait_marks(cases, embeddings)
    tokens = embeddings.vocabulary.tokenize([embeddings.vocabulary.words(text) for text in marks])
    own = np.split(tokens.places, tokens.bounds[1:-1])
    table = torch.from_numpy(embeddings.directions(np.arange(len(embeddings.table))))
    lengths, answers = torch.from_numpy(tokens.lengths), torch.tensor(list(marks.values()))
    verdicts = answers[:, TRAITS.index("verdict")].nonzero()[:, 0]
    neighbours = tokens.rows[:, None].repeat(_NEIGHBOURS, 1)
    for places in torch.tensor(
        sorted({place for number in verdicts for place in own[number]}), dtype=torch.long
    ).split(256):
        neighbours[places.numpy()] = (
            (table[tokens.rows[places.numpy()]] @ table.T).topk(_NEIGHBOURS).indices.numpy()
        )
    first = Perceptron(table.numpy(), stage.hidden_size)
    spread = np.random.default_rng(0).normal(1, 1, (1000, stage.hidden_size + 1)).astype(np.float32)
    second = Perceptron(spread, stage.hidden_size, len(TRAITS))

    def loss(batch: torch.Tensor) -> torch.Tensor:
        rows, places = np.unique(
            np.concatenate([own[number] for number in batch.tolist()]), return_inverse=True
        )
        # With swaps and noise a word stands for its neighbours, in other languages too.
        swaps = neighbours[rows, torch.randint(_NEIGHBOURS, (len(rows),)).numpy()]
        own_rows = np.where(torch.rand(len(rows)).numpy() < _SWAPPED, swaps, tokens.rows[rows])
        noisy = table[own_rows] + torch.randn(len(rows), table.shape[1]) * first.scale * _NOISE
        starts = lengths[batch].cumsum(0) - lengths[batch]
        strongest = functional.embedding_bag(torch.from_numpy(places), first(noisy), starts, mode="max")
        logits = second(torch.column_stack([strongest, lengths[batch].log()]))
        return functional.binary_cross_entropy_with_logits(
            logits, answers[batch], pos_weight=torch.tensor(_TRAIT_WEIGHT)
        )

    order = torch.cat([torch.arange(len(own)), verdicts, verdicts])  # they are few
    batches = order[torch.randperm(len(order))].split(256)
    _optimize([*first.parameters(), *second.parameters()], loss, batches, stage)
    return {"tokens": first.export(), "traits": second.export()}


def _trait_marks(cases: Sequence[Case], embeddings: Embeddings) -> dict[str, list[float]]:
    """Each distinct sentence's traits, as far as the evidence shows them."""
    marks = {text: [0.0] * len(TRAITS) for case in cases if case.evidence for text in case.sentences}
    verdict, report, doubt = map(TRAITS.index, ("verdict", "report", "doubt"))
    for case in cases:
        if not case.evidence:
            continue
        deciding = marks[case.sentences[case.evidence[0]]]
        naming, gap = naming_sentence(case, embeddings)
        if naming < case.evidence[0] and gap > _VERDICT_GAP:
            deciding[verdict] = marks[case.sentences[naming]][report] = 1.0
        elif case.label == "PS+":
            deciding[report] = 1.0
        if case.label != "CT+":
            deciding[doubt] = 1.0
    return marks


def fit_presence(features: np.ndarray, present: np.ndarray, stage: NetworkStage) -> Network:
    """The gate. Both answers weigh the same, so its probabilities are from even odds."""
    network = Perceptron(features, stage.hidden_size // 2, 1)
    inputs, answers = torch.from_numpy(features), torch.from_numpy(present).float()
    balance = (1 - answers.mean()) / answers.mean()

    def loss(batch: torch.Tensor) -> torch.Tensor:
        logits = network(inputs[batch])[:, 0]
        return functional.binary_cross_entropy_with_logits(logits, answers[batch], pos_weight=balance)

    _optimize(network.parameters(), loss, torch.randperm(len(inputs)).split(64), stage)
    return network.export()


def fit_mention(features: Sequence[np.ndarray], cases: Sequence[Case], stage: NetworkStage) -> Network:
    """Some evidence sentence names the event, and the network is left to say which."""

    def loss(logits: torch.Tensor, deciding: torch.Tensor, evidence: torch.Tensor) -> torch.Tensor:
        return -logits[..., 0].log_softmax(1).masked_fill(~evidence, _MASKED).logsumexp(1).mean()

    return _fit_ranker(features, cases, (stage.hidden_size // 2, 1), loss, stage)


def fit_context(features: Sequence[np.ndarray], cases: Sequence[Case], stage: NetworkStage) -> Network:
    """Its outputs say which sentence decides, and whether each is evidence."""

    def loss(logits: torch.Tensor, deciding: torch.Tensor, evidence: torch.Tensor) -> torch.Tensor:
        each = functional.binary_cross_entropy_with_logits(logits[..., 1], evidence.float(), reduction="sum")
        return functional.cross_entropy(logits[..., 0], deciding) + each / len(logits) / 2

    return _fit_ranker(features, cases, (stage.hidden_size, stage.hidden_size // 2, 2), loss, stage)


def _fit_ranker(
    features: Sequence[np.ndarray],
    cases: Sequence[Case],
    sizes: tuple[int, ...],
    criterion: Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor],
    stage: NetworkStage,
) -> Network:
    network = Perceptron(np.concatenate(features[:: 1 + len(features) // 2000]), *sizes)

    def loss(batch: torch.Tensor) -> torch.Tensor:
        own = [features[number] for number in batch.tolist()]
        logits = network(torch.from_numpy(np.concatenate(own))).split([len(rows) for rows in own])
        padded = pad_sequence(list(logits), batch_first=True, padding_value=_MASKED)
        answers = [cases[number].evidence for number in batch.tolist()]
        evidence = np.zeros(padded.shape[:2], bool)
        for marks, places in zip(evidence, answers, strict=True):
            marks[list(places)] = True
        return criterion(padded, torch.tensor([places[0] for places in answers]), torch.from_numpy(evidence))

    _optimize(network.parameters(), loss, torch.randperm(len(cases)).split(64), stage)
    return network.export()


def _optimize(
    parameters: Iterable[nn.Parameter],
    loss: Callable[[torch.Tensor], torch.Tensor],
    batches: Sequence[torch.Tensor],
    stage: NetworkStage,
) -> None:
    optimizer = torch.optim.AdamW(parameters, stage.learning_rate, weight_decay=0.05, fused=True)
    steps = stage.epochs * len(batches)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for step in torch.randperm(steps).tolist():
        optimizer.zero_grad()
        loss(batches[step % len(batches)]).backward()
        optimizer.step()
        schedule.step()
