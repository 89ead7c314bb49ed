"""Train a baseline as HSAN is trained: on the same examples, by the same loop, and calibrated alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from ..baselines.model import BaselineModel, Input, RowEvent
from ..baselines.networks import network_class, network_settings
from ..configuration_hsan import HSANConfig
from ..dataset_scripts.features import CorpusRow
from ..errors import HSANError
from ..evaluate_defi.evaluate_defi import defi_scores
from ..processing_hsan import HSANProcessor
from ..text_sentences import Span
from .data import Splits, load_rows, load_splits
from .examples import Example, check_row, source_examples, target_examples, unrelated_pairs
from .loop import Task, Trainer
from .losses import answer_loss
from .model_setup import initial_model
from .outputs import check_output, identity, write_report
from .recipe import BaselineRecipe, HSANStage, check_config
from .stages import calibrate
from .tuning import choose_trainable, merge_lora


@dataclass
class Labelled(Input):
    answer: Span
    """As in `Example`: two tokens, or one option twice."""


def train_baseline(recipe: BaselineRecipe, output_dir: Path, target: Splits | None = None) -> BaselineModel:
    """Run a recipe, or finish running it. `target` takes the place of the target stage's data."""
    _check(recipe)
    check_output(output_dir)
    trainer = Trainer(recipe, output_dir)
    with trainer.accelerator.main_process_first():  # so that only one process downloads and builds
        source = load_splits(recipe.source, recipe) if recipe.source else ([], [])
        splits = target or load_splits(recipe.target, recipe)
        calibration = splits[1]
        if recipe.calibration is not None:
            calibration = load_rows(recipe.calibration, recipe.data_dir, seed=0)
        hsan = initial_model(recipe)  # lends its backbone, so that both are set up and tuned alike
    model = build_baseline(recipe, hsan.backbone, hsan.processor)
    for row in (*splits[0], *splits[1], *calibration):
        check_row(model.processor, row)
    stages: dict[str, tuple[Task, HSANStage]] = {}
    if recipe.source:
        stages["source"] = _source_task(trainer, model, recipe, recipe.source, source), recipe.source
    stages["target"] = _target_task(trainer, model, recipe, splits), recipe.target

    history = {}
    for name, (task, stage) in stages.items():
        choose_trainable(hsan, name, recipe.tuning, stage.backbone_layers)
        for part, parameter in model.network.named_parameters():
            parameter.requires_grad_(name == "target" or not part.startswith("target_head."))
        history[name] = trainer.run(model, task, stage)
    if calibration:
        rows = [
            *calibration,
            *unrelated_pairs(model.processor, calibration, recipe.calibration_unrelated, seed=0),
        ]
        calibrate(trainer, model, [row | {"event": RowEvent(row)} for row in rows])

    merge_lora(hsan)
    model.backbone = hsan.backbone
    if trainer.accelerator.is_main_process:
        model.save(output_dir)
        write_report(trainer, recipe, history)
    trainer.accelerator.wait_for_everyone()
    return model


def build_baseline(
    recipe: BaselineRecipe, backbone: PreTrainedModel, processor: HSANProcessor
) -> BaselineModel:
    torch.manual_seed(recipe.seed)
    return BaselineModel(recipe.system, recipe.network, backbone, processor)


def for_target(
    model: BaselineModel, rows: Sequence[CorpusRow], examples: Sequence[Example]
) -> list[Labelled]:
    """HSAN's `target_examples` of these rows, with the system's own inputs."""
    inputs = model.annotate(rows, [example.encoding for example in examples])
    return [
        Labelled(each.encoding, each.extras, example.answer)
        for each, example in zip(inputs, examples, strict=True)
    ]


def for_source(examples: Sequence[Example]) -> list[Labelled]:
    return [Labelled(example.encoding, {}, example.answer) for example in examples]


def target_loss(model: nn.Module, examples: Sequence[Labelled]) -> Tensor:
    return model(examples, labels=_answers(model, examples)[:, 0])


def source_loss(model: nn.Module, examples: Sequence[Labelled], epsilon: float = 0.5) -> Tensor:
    return answer_loss(model(examples, domain="source"), _answers(model, examples), epsilon)


def _check(recipe: BaselineRecipe) -> None:
    """Refuse a bad recipe before anything is downloaded."""
    check_config(HSANConfig, recipe.config)
    network_settings(recipe.system, recipe.network)
    network = network_class(recipe.system)
    if recipe.source and recipe.config.get("head", HSANConfig.head) not in network.source_heads:
        heads = " or ".join(network.source_heads)
        problem = f"a source stage only with config.head={heads}" if heads else "no source stage"
        raise HSANError(f"bad recipe: {network.title} has {problem}")
    if recipe.target.teacher:
        raise HSANError("bad recipe: target.teacher: a baseline learns from the labels alone")


def _source_task(
    trainer: Trainer, model: BaselineModel, recipe: BaselineRecipe, stage: HSANStage, splits: Splits
) -> Task:
    """Reading comprehension. The score is the share of exact answers."""
    train, held = (for_source(source_examples(model.processor, rows, stage, recipe.seed)) for rows in splits)
    if left_out := sum(map(len, splits)) - len(train) - len(held):
        trainer.log(f"source: left out {left_out} rows whose question or answer does not fit one input")

    @torch.no_grad()
    def exact(examples: Sequence[Labelled]) -> list[bool]:
        right = []
        for start in range(0, len(examples), stage.batch_size):
            batch = examples[start : start + stage.batch_size]
            right += (model(batch, domain="source").argmax(1) == _answers(model, batch)).all(1).tolist()
        return right

    def validate() -> dict[str, float]:
        right = trainer.map(exact, held)
        return {"score": sum(right) / len(right), "rows": len(right)}

    loss, fingerprint = (
        partial(source_loss, epsilon=stage.epsilon),
        identity(recipe, splits, exclude={"target"}),
    )
    return Task("source", train, loss, validate if held else None, fingerprint)


def _target_task(trainer: Trainer, model: BaselineModel, recipe: BaselineRecipe, splits: Splits) -> Task:
    """Factuality. The score is MacF."""
    stage, (train, held) = recipe.target, splits

    def validate() -> dict[str, float]:
        labels = [record["label"] for record in trainer.map(model.predict_rows, held)]
        scores = defi_scores(labels, [row["label"] for row in held])
        return {"score": scores["macro_f1"], **scores, "rows": len(labels)}

    def examples() -> list[Labelled]:
        rows = [*train, *unrelated_pairs(model.processor, train, stage.unrelated, recipe.seed)]
        return for_target(model, rows, target_examples(model.processor, rows, stage, recipe.seed))

    return Task("target", examples, target_loss, validate if held else None, identity(recipe, splits))


def _answers(model: nn.Module, examples: Sequence[Labelled]) -> Tensor:
    return torch.tensor([example.answer for example in examples], device=next(model.parameters()).device)
