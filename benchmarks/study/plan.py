"""What a study trains and what it compares, as `plan.yaml` says it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from ...baselines.networks import network_class
from ...errors import HSANError
from ...training.recipe import BaselineRecipe, Data, Recipe, Strict, read_recipe

PLAN = Path(__file__).with_name("plan.yaml")


class Corpus(Strict):
    title: str
    encoder: str
    encoder_layers: PositiveInt | None = None  # only this many of its lower layers
    tagger: str = "default"  # the model whose `scan` finds triggers and cues
    train: Data
    validation: Data | None = None
    holdout: float = Field(0.2, gt=0, lt=1)  # without `validation`, the share of `train` to keep for it
    test: Data
    sources: dict[str, Data] = {}  # reading comprehension, by the part that it plays
    has_truth: bool = False  # whether its rows come in clusters with a checked truth, as Trucidator needs


class System(Strict):
    recipe: str
    overrides: list[str] = []
    source: str | None = None  # one of a corpus's `sources`
    source_size: PositiveInt | None = None  # by default, the plan's
    rate_of: str | None = None  # the system whose learning rate it takes, in place of a search of its own

    @cached_property
    def model(self) -> str:
        return read_recipe(self.recipe).model


class Overrides(Strict):
    """Changes to the recipes, by the systems that they apply to."""

    every: list[str] = []
    documents: list[str] = []  # HSAN and the baselines, which read one document at a time
    source: list[str] = []  # those with a source stage
    hsan: list[str] = []
    baseline: list[str] = []
    trucidator: list[str] = []


class Claim(Strict):
    """That the mean score of `ahead` is above that of `behind`, or with `each`, above every one's."""

    text: str
    ahead: list[str]
    behind: list[str]
    each: bool = False


class Table(Strict):
    systems: list[str] = []
    curves: dict[str, str] = {}  # systems to train on each of `sizes`, with their forms without a source
    sizes: list[PositiveInt] = []
    claims: list[Claim] = []

    def curve(self, name: str) -> dict[int, str]:
        return {0: self.curves[name]} | {size: f"{name}, {size}" for size in self.sizes}

    @property
    def needed(self) -> list[str]:
        points = [point for name in self.curves for point in self.curve(name).values()]
        claimed = [name for claim in self.claims for name in (*claim.ahead, *claim.behind)]
        return list(dict.fromkeys([*self.systems, *points, *claimed]))


class Plan(Strict):
    seeds: list[int] = Field(min_length=2)
    learning_rates: list[PositiveFloat] = Field(min_length=1)
    state_size: PositiveInt
    source_size: PositiveInt
    source_pool: PositiveInt  # the questions of a corpus from which the seeds draw, held-out ones included
    overrides: Overrides
    reader: str  # the recipe whose inputs fix the projection, and give Trucidator its states
    corpora: dict[str, Corpus]
    systems: dict[str, System]
    tables: dict[str, Table]

    @model_validator(mode="after")
    def _add_curves_and_check_names(self) -> Self:
        named = [system.rate_of for system in self.systems.values() if system.rate_of]
        for table in self.tables.values():
            for name in table.curves.keys() & self.systems.keys():
                for size in table.sizes:
                    changes = {"source_size": size, "rate_of": self.systems[name].rate_of or name}
                    self.systems[table.curve(name)[size]] = self.systems[name].model_copy(update=changes)
            named += table.needed
        if unknown := [name for name in named if name not in self.systems]:
            raise ValueError(f"no system is named {unknown[0]!r}")
        return self

    def recipe(self, system: System, corpus: Corpus, extra: Sequence[str] = ()) -> Any:
        """A system's recipe at the study's scale, without the backbone and the data that the study gives."""
        kinds = ["every", system.model]
        kinds += ["documents"] * (system.model != "trucidator") + ["source"] * (system.source is not None)
        overrides = [override for kind in kinds for override in getattr(self.overrides, kind)]
        recipe: Any = read_recipe(system.recipe, [*overrides, *system.overrides, *extra])
        recipe.target.data, recipe.target.validation = [], []
        if isinstance(recipe, Recipe):
            recipe.backbone, recipe.tuning = None, "adapters"
            if recipe.source and system.source:
                recipe.source.data, recipe.source.validation = [], []
            else:
                recipe.source = None
        if (
            isinstance(recipe, BaselineRecipe)
            and "tagger" in network_class(recipe.system).Settings.model_fields
        ):
            recipe.network["tagger"] = corpus.tagger
        return recipe

    def runs_on(self, name: str, corpus: Corpus) -> bool:
        system = self.systems[name]
        if system.model == "trucidator":
            return corpus.has_truth
        return system.source is None or system.source in corpus.sources


def read_plan(path: Path = PLAN) -> Plan:
    try:
        return Plan.model_validate(yaml.safe_load(path.read_bytes()))
    except (ValidationError, yaml.YAMLError) as error:
        raise HSANError(f"{path} is not a plan of a study: {error}") from None
