"""Training a plan's systems on one corpus. Each run is kept under a digest of its settings, and done once."""

import json
import pickle
import random
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from pydantic import BaseModel
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from ...baselines.networks import network_settings
from ...dataset_scripts.features import CorpusRow
from ...disk import digest, replacing
from ...errors import HSANError
from ...evaluate_defi.scoring import data_digest
from ...runtime.backbones import quietly
from ...runtime.downloads import find_backbone
from ...runtime.folders import find_model, model_identity
from ...runtime.names import PACKAGE
from ...text_chooser import CHOOSER_FILE
from ...training.clusters import Answer, by_cluster, learnable
from ...training.data import hold_out, load_rows, not_in_test
from ...training.loop import Task, Trainer
from ...training.recipe import BaselineRecipe, Data, Recipe, TrucidatorRecipe
from ...training.state_cache import CachedEncoder, Input
from .learners import BaselineLearner, HSANLearner, Learner, TrucidatorLearner, predicted
from .plan import Plan, System
from .scores import mean_f1

_FORMAT_VERSION = 1  # of all that a study keeps
_CHOOSER = PACKAGE / "weights" / "chooser" / CHOOSER_FILE
_PROJECTION_ROWS = 256
_SOURCE_HOLDOUT = 0.05


class Run(BaseModel):
    format_version: int = _FORMAT_VERSION
    learning_rate: float
    validation: float  # the best epoch's score
    epochs: int
    stopped_early: bool  # and not at the limit of epochs
    source_accuracy: float | None  # on held-out questions, after the source stage
    seconds: float  # of CPU time, in the target stage
    predictions: str  # a label id for each test row


class _QuietTrainer(Trainer):
    def log(self, message: str) -> None:
        pass


class Runner:
    def __init__(self, plan: Plan, corpus: str, data_dir: str, output_dir: Path) -> None:
        self.plan, self.corpus, self.data_dir = plan, plan.corpora[corpus], data_dir
        train = not_in_test(self._rows(self.corpus.train))
        if self.corpus.validation:
            held = not_in_test(self._rows(self.corpus.validation))
        else:
            train, held = hold_out(train, self.corpus.holdout, seed=0)
        self.splits = {"train": train, "validation": held, "test": self._rows(self.corpus.test)}
        reader = plan.recipe(System(recipe=plan.reader), self.corpus).config
        basis = [_FORMAT_VERSION, self.corpus.encoder, self.corpus.encoder_layers, plan.state_size]
        basis += [*map(reader.get, ("prompt", "head", "passage_tokens")), digest([_CHOOSER])]
        self.folder = output_dir / f"{corpus}-{_key(basis, *map(data_digest, self.splits.values()))}"
        self._examples: dict[str, Any] = {}
        self._run = cache(self._find_or_train)

    def runs(self, name: str) -> list[Run]:
        """A run for each seed, at the system's learning rate."""
        rate = self.learning_rate(name)
        return [self._run(name, rate, seed) for seed in self.plan.seeds]

    def learning_rate(self, name: str) -> float:
        """The one with which the first seed validates best."""
        if other := self.plan.systems[name].rate_of:
            return self.learning_rate(other)
        tried = [self._run(name, rate, self.plan.seeds[0]) for rate in self.plan.learning_rates]
        return max(tried, key=lambda run: run.validation).learning_rate

    def gold(self, name: str, split: str) -> list[CorpusRow]:
        """The rows with the labels that a system learns: for Trucidator, each claim's checked truth."""
        if self.plan.systems[name].model != "trucidator":
            return self.splits[split]
        return [row | {"label": Answer.of(row).world} for row in self._checked(split)]

    def _checked(self, split: str) -> list[CorpusRow]:
        return [row for group in by_cluster(learnable(self.splits[split])) for row in group]

    def _rows(self, data: Data) -> list[CorpusRow]:
        return load_rows([data], self.data_dir, seed=0)

    def _find_or_train(self, name: str, rate: float, seed: int) -> Run:
        system = self.plan.systems[name]
        recipe = self.plan.recipe(system, self.corpus, [f"seed={seed}", f"target.learning_rate={rate}"])
        key = _key(_settings(recipe), self._source_of(system))
        path = self.folder / "runs" / key / "run.json"
        if not path.exists():
            run = self._train(name, recipe, path.parent)
            with replacing(path) as draft:
                draft.write_text(run.model_dump_json())
            print(
                f"{self.corpus.title}, {name}, seed {seed}, rate {rate:g}: validation "
                f"{100 * run.validation:.1f} after {run.epochs} epochs, {run.seconds:.0f} s",
                file=sys.stderr,
            )
        return Run.model_validate_json(path.read_bytes())

    def _train(self, name: str, recipe: Any, folder: Path) -> Run:
        learner, accuracy = self._learner(recipe), None
        train, held, test = (self._target_examples(learner, split) for split in self.splits)
        if isinstance(learner, HSANLearner) and recipe.source:
            weights, accuracy = self._source_stage(self.plan.systems[name], learner)
            learner.model.load_state_dict(weights, strict=False)
        self._read_ahead(learner, [*train, *held, *test])
        gold, start = [row["label"] for row in self.gold(name, "validation")], time.process_time()

        def validate() -> dict[str, float]:
            return {"score": mean_f1(predicted(learner, held), gold)}

        task = Task("target", train, learner.begin_target(), validate, identity=folder.name)
        history = _QuietTrainer(recipe, folder).run(learner.model, task, recipe.target)
        return Run(
            learning_rate=recipe.target.learning_rate,
            validation=max(scores["score"] for scores in history),
            epochs=len(history),
            stopped_early=len(history) < recipe.target.epochs,
            source_accuracy=accuracy,
            predictions="".join(map(str, predicted(learner, test))),
            seconds=time.process_time() - start,
        )

    def _read_ahead(self, learner: Learner, examples: Sequence[Any]) -> None:
        if isinstance(learner, HSANLearner):
            self.encoder.states(_inputs(examples))
        self.encoder.save()

    def _source_of(self, system: System) -> object:
        if system.source is None:
            return None
        size = system.source_size or self.plan.source_size
        return [self.corpus.sources[system.source].model_dump(), self.plan.source_pool, size]

    def _source_stage(self, system: System, target: HSANLearner) -> tuple[dict, float]:
        """The weights that it trains, and their accuracy. Runs that differ only after it share it."""
        config = {
            name: value for name, value in target.recipe.config.items() if name not in target.TARGET_ONLY
        }
        recipe = target.recipe.model_copy(update={"config": config})
        learner, data = self._learner(recipe), self.corpus.sources[str(system.source)]
        assert isinstance(learner, HSANLearner) and recipe.source

        def encode() -> list[list[Any]]:
            # Where half have no answer, a short stage learns only to say so.
            rows = [row for row in self._rows(data) if row.get("answer_start", 0) >= 0]
            rows = random.Random(0).sample(rows, min(self.plan.source_pool, len(rows)))
            return [learner.encode_source(part) for part in hold_out(rows, _SOURCE_HOLDOUT, seed=0)]

        settings = [learner.reading, recipe.source.passage_tokens, data.model_dump(), self.plan.source_pool]
        pool, held = self._stored(settings, encode)
        size = system.source_size or self.plan.source_size
        if size > len(pool):
            raise HSANError(f"{data.corpus} has {len(pool):,} questions to train on, not {size:,}")
        sample = random.Random(recipe.seed).sample(pool, len(pool))[:size]  # a larger one holds the smaller
        self._read_ahead(learner, [*sample, *held])
        key = _key(_settings(recipe) | {"target": None}, self._source_of(system))
        task = Task("source", sample, learner.begin_source(), None, identity=key)
        _QuietTrainer(recipe, self.folder / "sources" / key).run(learner.model, task, recipe.source)
        weights = {name: value for name, value in learner.model.named_parameters() if value.requires_grad}
        return weights, statistics.mean(learner.exact_answers(held))

    def _learner(self, recipe: Any) -> Learner:
        if isinstance(recipe, TrucidatorRecipe):
            return TrucidatorLearner(recipe, self._reader(self.encoder))
        if isinstance(recipe, BaselineRecipe):
            return BaselineLearner(recipe, self.encoder, self.tokenizer)
        return HSANLearner(recipe, self.encoder, self.tokenizer)

    def _reader(self, encoder: CachedEncoder) -> HSANLearner:
        recipe: Recipe = self.plan.recipe(System(recipe=self.plan.reader), self.corpus)
        recipe.config |= {f"use_{part}_adapter": False for part in ("shared", "source", "target")}
        return HSANLearner(recipe, encoder, self.tokenizer)

    def _target_examples(self, learner: Learner, split: str) -> Sequence[Any]:
        if isinstance(learner, TrucidatorLearner):  # clusters hold the tokenizer, so they stay in memory
            key = _key(learner.reading, split)
            if key not in self._examples:
                self._examples[key] = learner.encode(self._checked(split))
            return self._examples[key]
        rows = self.splits[split]
        examples = self._stored([learner.reading, split], partial(learner.encode, rows))
        if not isinstance(learner, BaselineLearner):
            return examples
        settings = [learner.reading, split, learner.recipe.system, _settings(learner.recipe)["network"]]
        return self._stored(settings, partial(learner.annotate, rows, examples))

    def _stored(self, settings: object, make: Callable[[], Any]) -> Any:
        key = _key(settings)
        path = self.folder / "examples" / f"{key}.pickle"
        if key not in self._examples:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    draft.write_bytes(pickle.dumps(make()))
            self._examples[key] = pickle.loads(path.read_bytes())
        return self._examples[key]

    @cached_property
    def tokenizer(self) -> PreTrainedTokenizerBase:
        return AutoTokenizer.from_pretrained(find_backbone(self.corpus.encoder))

    @cached_property
    def encoder(self) -> CachedEncoder:
        path = find_backbone(self.corpus.encoder)
        config = AutoConfig.from_pretrained(path)
        config.num_hidden_layers = self.corpus.encoder_layers or config.num_hidden_layers

        def load() -> PreTrainedModel:
            with quietly():
                model = AutoModel.from_pretrained(path, config=config, dtype=torch.float32)
            return model.to(PartialState().device)

        encoder = CachedEncoder(config, load, self.plan.state_size, self.folder / "states")
        if not encoder.is_fitted:
            examples = self._target_examples(self._reader(encoder), "train")
            sample = random.Random(0).sample(examples, min(_PROJECTION_ROWS, len(examples)))
            encoder.fit(_inputs(sample))
        return encoder


def _settings(recipe: Recipe | TrucidatorRecipe) -> dict[str, Any]:
    """What a recipe says, with a baseline's defaults, and its tagger by content."""
    settings = recipe.model_dump(exclude_defaults=True)
    if isinstance(recipe, BaselineRecipe):
        network = settings["network"] = network_settings(recipe.system, recipe.network).model_dump(
            mode="json"
        )
        if "tagger" in network:
            network["tagger"] = _identity(network["tagger"])
    return settings


@cache
def _identity(model: str) -> str:
    return model_identity(find_model(model))


def _inputs(examples: Sequence[Any]) -> list[Input]:
    return [(example.encoding.input_ids, example.encoding.token_type_ids) for example in examples]


def _key(*settings: object) -> str:
    return digest([json.dumps(settings, sort_keys=True)])[:16]
