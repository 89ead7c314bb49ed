"""Training Trucidator's graphs over a trained reader."""

import random
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..configuration_trucidator import TrucidatorConfig
from ..errors import HSANError
from ..evaluate_defi.evaluate_defi import defi_scores
from ..labels import LABELS, OPPOSITE
from ..modeling_trucidator import READER, TrucidatorModel, TrucidatorOutput
from ..runtime.backbones import quietly
from ..runtime.backends import open_backend
from ..runtime.folders import find_model
from .clusters import LabelledCluster, agreeing_clusters, labelled_clusters, learnable, read_articles, thinned
from .data import Splits, load_rows, load_splits
from .loop import Task, Trainer
from .outputs import check_output, identity, write_report
from .recipe import TrucidatorRecipe, check_config


def train_trucidator(
    recipe: TrucidatorRecipe, output_dir: Path, splits: Splits | None = None
) -> TrucidatorModel:
    """Run a recipe, or finish running it. `splits` takes the place of its data."""
    check_config(TrucidatorConfig, recipe.config)
    check_output(output_dir)
    trainer, folder = Trainer(recipe, output_dir), find_model(recipe.reader)
    if output_dir.resolve().is_relative_to(folder.resolve()):
        raise HSANError(f"{output_dir} lies inside the reader's folder: choose another")
    with trainer.accelerator.main_process_first():
        train, held = map(learnable, splits or load_splits(recipe.target, recipe))
        agreeing = load_rows(recipe.agreeing, recipe.data_dir, recipe.seed)
    if not train:
        raise HSANError("no row to train on has a known truth")
    reader = open_backend(folder, "cuda" if trainer.device.type == "cuda" else recipe.backend)
    config = TrucidatorConfig(**recipe.config | {"reader_size": reader.processor.config.hidden_size})

    trainer.log(f"reading {len(train) + len(held) + len(agreeing):,} documents")
    read = partial(trainer.map, partial(read_articles, reader))
    clusters, validation = (labelled_clusters(read(rows), rows, reader, config) for rows in (train, held))
    clusters += agreeing_clusters(read(agreeing), agreeing, recipe.seed)
    fingerprint = identity(recipe, (train + agreeing, held), reader=folder)
    model, history = fit(trainer, recipe, config, clusters, validation, fingerprint)

    if trainer.accelerator.is_main_process:
        shutil.copytree(
            folder, output_dir / READER, ignore=shutil.ignore_patterns("checkpoints"), dirs_exist_ok=True
        )
        with quietly():
            model.save_pretrained(output_dir)
        write_report(trainer, recipe, {"target": history})
    trainer.accelerator.wait_for_everyone()
    model.reader = reader
    return model


def fit(
    trainer: Trainer,
    recipe: TrucidatorRecipe,
    config: TrucidatorConfig,
    clusters: Sequence[LabelledCluster],
    validation: Sequence[LabelledCluster],
    fingerprint: object,
) -> tuple[TrucidatorModel, list[dict[str, float]]]:
    """Train new graphs on clusters that are already read. The validation score is MacF."""
    torch.manual_seed(recipe.seed)
    model = TrucidatorModel(config)

    def loss(network: nn.Module, batch: list[LabelledCluster]) -> Tensor:
        rng = random.Random(int(torch.randint(2**31, ())))  # the loop seeds torch for each step
        batch = [thinned(item, recipe.keep, rng, config.merge_duplicates) for item in batch]
        output = network(**model.tensors([item.cluster for item in batch]))
        return joint_loss(output, batch, recipe.alpha, recipe.beta)

    def validate() -> dict[str, float]:
        judged = trainer.map(lambda share: [model.judge(item.cluster) for item in share], validation)
        labels = [record["label"] for records in judged for record in records]
        scores = defi_scores(labels, [answer.world for item in validation for answer in item.answers])
        return {"score": scores["macro_f1"], **scores, "rows": len(labels)}

    task = Task("target", clusters, loss, validate if validation else None, fingerprint)
    return model, trainer.run(model, task, recipe.target)


def joint_loss(
    output: TrucidatorOutput, batch: Sequence[LabelledCluster], alpha: float, beta: float
) -> Tensor:
    """Eq. 10, with Eq. 4 and 5 the right way round, and hallucination learnt across the cluster as well.

    Each cluster weighs the same, so that the loss of a batch is the mean of its clusters' losses.
    """
    pairs = [pair for item in batch for pair in zip(item.cluster.articles, item.answers, strict=True)]
    assert output.logits is not None
    tensor = partial(torch.tensor, device=output.logits.device)
    hallucinated = tensor([float(answer.hallucinated) for _, answer in pairs])

    def factuality(logits: Tensor | None, field: str) -> Tensor | float:
        labels = [(getattr(answer, field), article.negated) for article, answer in pairs]
        gold = tensor([LABELS.index(OPPOSITE[label] if negated else label) for label, negated in labels])
        return 0.0 if logits is None else F.cross_entropy(logits.float(), gold, reduction="none")

    def hallucination(logits: Tensor | None) -> Tensor | float:
        return (
            0.0
            if logits is None
            else F.binary_cross_entropy_with_logits(logits.float(), hallucinated, reduction="none")
        )

    within = factuality(output.alone_logits, "alone") + alpha * hallucination(
        output.alone_hallucination_logits
    )
    across = factuality(output.logits, "world") + alpha * hallucination(output.hallucination_logits)
    weights = tensor([1 / len(item) / len(batch) for item in batch for _ in item.rows])
    return ((within + beta * across) * weights).sum()
