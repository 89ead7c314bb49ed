"""The two stages of Algorithm 1, as tasks for the training loop."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..baselines.model import BaselineModel
from ..dataset_scripts.features import CorpusRow
from ..decoding_hsan import Reading
from ..errors import HSANError
from ..evaluate_defi.evaluate_defi import defi_scores
from ..labels import LABELS
from ..modeling_hsan import HSANModel
from ..prediction_hsan import Predictor
from ..records import Record
from ..runtime.folders import find_model
from ..runtime.loading import load
from .calibration import fit_calibration
from .data import Splits
from .examples import Example, check_row, collate, source_examples, target_examples, unrelated_pairs
from .loop import Loss, Task, Trainer
from .losses import answer_loss, distillation_loss, imitation_loss, span_loss
from .outputs import identity
from .precision import autocast
from .recipe import HSANStage, Recipe, TargetStage


def source_task(trainer: Trainer, model: HSANModel, recipe: Recipe, stage: HSANStage, splits: Splits) -> Task:
    """Reading comprehension. The score is the share of exact answers."""
    train, held = (source_examples(model.processor, rows, stage, recipe.seed) for rows in splits)
    if left_out := sum(map(len, splits)) - len(train) - len(held):
        trainer.log(f"source: left out {left_out} rows whose question or answer does not fit one input")

    def validate() -> dict[str, float]:
        right = trainer.map(partial(exact_answers, model, stage.batch_size), held)
        return {"score": sum(right) / len(right), "rows": len(right)}

    fingerprint = identity(recipe, splits, exclude={"target", "refinement"})
    return Task("source", train, source_loss(model, stage), validate if held else None, fingerprint)


def target_task(trainer: Trainer, model: HSANModel, recipe: Recipe, name: str, splits: Splits) -> Task:
    """Factuality, with distillation if the source path was trained. The score is MacF."""
    stage, (train, held) = recipe.target_stages[name], splits
    for row in (*train, *held):
        check_row(model.processor, row)
    if stage.teacher:
        find_model(stage.teacher)

    def examples() -> list[Example]:
        rows = [*train, *unrelated_pairs(model.processor, train, stage.unrelated, recipe.seed)]
        made = target_examples(model.processor, rows, stage, recipe.seed)
        if stage.teacher:
            trainer.log(f"{name}: scoring the rows with the teacher, {stage.teacher}")
            for example, record in zip(made, predict_rows(trainer, load(stage.teacher), rows), strict=True):
                if "error" in record:
                    raise HSANError(f"the teacher cannot judge a row: {record['error']}")
                example.teacher_scores = list(record["scores"].values())
        return made

    def validate() -> dict[str, float]:
        labels = [record["label"] for record in predict_rows(trainer, model, held)]
        scores = defi_scores(labels, [row["label"] for row in held])
        return {"score": scores["macro_f1"], **scores, "rows": len(labels)}

    loss = target_loss(model, stage, distils=recipe.source is not None)
    fingerprint = identity(recipe, splits, exclude={"refinement"} - {name})
    return Task(name, examples, loss, validate if held else None, fingerprint)


def source_loss(model: HSANModel, stage: HSANStage) -> Loss:
    def loss(network: nn.Module, examples: list[Example]) -> Tensor:
        inputs, gold = collate(model.processor, examples, model.device)
        return answer_loss(network(**inputs, domain="source").answer_logits, gold["answer"], stage.epsilon)

    return loss


@torch.no_grad()
def exact_answers(model: HSANModel, batch_size: int, examples: Sequence[Example]) -> list[bool]:
    """Whether the source path answers each question exactly."""
    right = []
    for start in range(0, len(examples), batch_size):
        inputs, gold = collate(model.processor, examples[start : start + batch_size], model.device)
        right += (model(**inputs, domain="source").answer_logits.argmax(1) == gold["answer"]).all(1).tolist()
    return right


def target_loss(model: HSANModel, stage: TargetStage, distils: bool) -> Loss:
    def loss(network: nn.Module, examples: list[Example]) -> Tensor:
        inputs, gold = collate(model.processor, examples, model.device)
        output = network(**inputs)
        total = answer_loss(output.answer_logits, gold["answer"], stage.epsilon)
        if stage.teacher:
            taught = torch.tensor([example.teacher_scores for example in examples], device=model.device)
            total = (total + imitation_loss(output.logits, taught)) / 2
        if distils:
            divergence = distillation_loss(
                output.answer_logits, output.teacher_logits, stage.temperature, stage.epsilon
            )
            total = total + stage.distillation * divergence
            total = total + stage.source_path_weight * answer_loss(
                output.teacher_logits, gold["answer"], stage.epsilon
            )
        if output.span_logits is not None:
            total = total + stage.evidence_weight * span_loss(output.span_logits, gold["evidence"])
        if output.attribution_logits is not None:
            total = total + stage.attribution_weight * span_loss(output.attribution_logits, gold["roles"])
        return total

    return loss


def calibrate(trainer: Trainer, model: HSANModel | BaselineModel, rows: Sequence[CorpusRow]) -> None:
    """Fit the calibration on `rows`, and store it in the config, whose temperature and bias must be neutral.

    A table of related pairs says little about presence, so a fine-tuned model starts from the power it had.
    """
    config, power = model.config, model.config.calibration_presence

    def read(share: Sequence[CorpusRow]) -> list[tuple[np.ndarray, float, int] | None]:
        readings = model.read([row["event"] for row in share], [row["document"] for row in share])
        return [
            (reading.scores, reading.presence, LABELS.index(row["label"]))
            if isinstance(reading, Reading) and reading.encoding is not None
            else None  # the gate answered, and calibration does not reach it
            for row, reading in zip(share, readings, strict=True)
        ]

    config.calibration_presence = 0.0
    with autocast(model, trainer.device, trainer.bfloat16):
        results = list(filter(None, trainer.map(read, rows)))
    if results:
        scores, presence, labels = zip(*results, strict=True)
        config.calibration_temperature, config.calibration_bias, power = fit_calibration(
            np.log(np.clip(scores, 1e-30, None)), presence, labels, power
        )
    config.calibration_presence = power


def predict_rows(trainer: Trainer, model: Predictor, rows: Sequence[CorpusRow]) -> list[Record]:
    return trainer.map(
        lambda share: model.predict([r["event"] for r in share], [r["document"] for r in share]), rows
    )
