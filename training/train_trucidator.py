"""Training Trucidator's graphs over a trained reader."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..clustering_trucidator import REVERSED
from ..configuration_hsan import HSANConfig
from ..configuration_trucidator import TrucidatorConfig
from ..dataset_scripts.features import CorpusRow
from ..errors import HSANError
from ..evaluate_defi.evaluate_defi import defi_scores
from ..labels import LABELS
from ..modeling_trucidator import READER, TrucidatorModel, TrucidatorOutput
from ..processing_trucidator import TrucidatorProcessor
from ..runtime.backbones import quietly
from ..runtime.backends import open_backend
from ..runtime.folders import find_model
from .clusters import (
    LabelledCluster,
    StandIn,
    agreeing_clusters,
    by_cluster,
    faults_of,
    labelled_clusters,
    learnable,
    read_articles,
    some_places,
    verdict_of,
)
from .data import Splits, load_rows, load_splits, not_in_test
from .forgeries import forged_clusters, rewritten_clusters, summary_cluster
from .loop import Task, Trainer
from .migration import began_in_format_1
from .outputs import check_output, identity, write_report
from .recipe import TrucidatorRecipe, check_config
from .scenarios import scenario_clusters

_VARIANT_KEEP = 0.75


@dataclass
class Material:
    """The rows that a recipe names beside its target's."""

    agreeing: list[CorpusRow]
    held_out: list[CorpusRow]
    rewrites: list[CorpusRow]
    summaries: list[CorpusRow]
    stories: list[list[CorpusRow]]

    @classmethod
    def of(cls, recipe: TrucidatorRecipe) -> "Material":
        load = partial(load_rows, data_dir=recipe.data_dir, seed=recipe.seed)
        lists = recipe.agreeing, recipe.held_out, recipe.rewrites, recipe.summaries
        agreeing, held_out, rewrites, summaries = (not_in_test(load(entries)) for entries in lists)
        stories = [not_in_test(load([entry])) for entry in recipe.stories]
        return cls(agreeing, held_out, rewrites, summaries, stories)

    @property
    def rows(self) -> list[CorpusRow]:
        parts = self.agreeing, self.held_out, self.rewrites, self.summaries, *self.stories
        return [row for part in parts for row in part]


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
        material = Material.of(recipe)
    if not train:
        raise HSANError("no row to train on has a known truth")
    reader = open_backend(folder, "cuda" if trainer.device.type == "cuda" else recipe.backend)
    older = {"format_version": 1} if began_in_format_1(output_dir) else {}
    width = HSANConfig.from_pretrained(folder).hidden_size
    config = TrucidatorConfig(**recipe.config | older | {"reader_size": width})
    if config.use_states and (recipe.held_out or recipe.stories or recipe.summaries or recipe.scenarios):
        raise HSANError("bad recipe: held_out, stories, summaries and scenarios need config.use_states=false")

    processor = TrucidatorProcessor(reader, config)
    trainer.log("reading the documents")
    clusters = training_clusters(trainer, recipe, processor, train, material)
    validation = labelled_clusters(trainer.map(partial(read_articles, processor), held), held, processor)
    fingerprint = identity(recipe, (train + material.rows, held), reader=folder)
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


def training_clusters(
    trainer: Trainer,
    recipe: TrucidatorRecipe,
    processor: TrucidatorProcessor,
    rows: list[CorpusRow],
    material: Material,
) -> list[LabelledCluster]:
    read, rng = partial(trainer.map, partial(read_articles, processor)), random.Random(recipe.seed)
    stand_in = StandIn(processor, read(material.held_out), material.held_out)
    if material.held_out:
        clusters = [
            stand_in.cluster([group[place] for place in some_places(len(group), _VARIANT_KEEP, rng)], rng)
            for group in by_cluster(rows) * recipe.variants
        ]
    else:
        clusters = labelled_clusters(read(rows), rows, processor)
    clusters += agreeing_clusters(read(material.agreeing), material.agreeing, processor.config, recipe.seed)
    for stories in material.stories:
        clusters += forged_clusters(stories, recipe.forgeries, stand_in, rng)
        clusters += rewritten_clusters(material.rewrites * recipe.variants, stories, stand_in, rng)
    clusters += [summary_cluster(row, stand_in) for row in material.summaries]
    return clusters + list(scenario_clusters(recipe.scenarios, stand_in, rng))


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
        if recipe.keep < 1:
            batch = [item.part(some_places(len(item), recipe.keep, rng)) for item in batch]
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
    assert output.logits is not None
    tensor, tallies = partial(torch.tensor, device=output.logits.device), output.fault_logits is not None
    rows = [row for item in batch for row in item.rows]
    answers = [answer for item in batch for answer in item.answers]
    negated = tensor([article.negated for item in batch for article in item.cluster.articles])
    hallucinated = tensor([[float(answer.hallucinated)] for answer in answers])

    def factuality(logits: Tensor | None, own: list[list[float]]) -> Tensor | float:
        gold = torch.where(negated[:, None], tensor(own)[:, REVERSED], tensor(own)).float()
        return 0.0 if logits is None else F.cross_entropy(logits.float(), gold, reduction="none")

    def hallucination(logits: Tensor | None, gold: Tensor) -> Tensor | float:
        if logits is None:
            return 0.0
        losses = F.binary_cross_entropy_with_logits(
            logits.float().view_as(gold), gold.nan_to_num(), reduction="none"
        )
        return (losses * ~gold.isnan()).sum(1)

    alone = [[float(answer.alone == label) for label in LABELS] for answer in answers]
    within = factuality(output.alone_logits, alone)
    within += alpha * hallucination(output.alone_hallucination_logits, hallucinated)
    across = factuality(output.logits, [verdict_of(row, tallies) for row in rows])
    if tallies:
        across += alpha * hallucination(output.fault_logits, tensor([faults_of(row) for row in rows]))
    else:
        across += alpha * hallucination(output.hallucination_logits, hallucinated)
    weights = tensor([1 / len(item) / len(batch) for item in batch for _ in item.rows])
    return ((within + beta * across) * weights).sum()
