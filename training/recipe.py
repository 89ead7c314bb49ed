"""Recipes: the YAML files that say what to train. An unknown setting is an error."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, cast

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from ..errors import HSANError
from ..runtime.names import PACKAGE

Settings = dict[str, Any]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Data(Strict):
    """Some rows of a corpus."""

    corpus: str = "table"
    split: str = "train"
    path: str | None = None  # where the corpus is, if not in the recipe's data_dir
    options: Settings = {}
    labels: list[str] | None = None  # only the rows that have one of these
    limit: NonNegativeInt | None = None  # a seeded sample of this many rows


class Stage(Strict):
    """One run of the optimiser."""

    data: list[Data] = []
    validation: list[Data] = []
    holdout: float = Field(0.0, ge=0, lt=1)  # without validation data, the share of `data` to keep for it
    epochs: PositiveInt = 1
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 16  # over all processes together
    learning_rate: PositiveFloat = 3e-4  # of everything but the backbone
    backbone_learning_rate: PositiveFloat = 2e-5  # of the backbone, or of its LoRA
    spectral_learning_rate: PositiveFloat | None = None  # of the spectral filters, if not `learning_rate`
    backbone_layers: NonNegativeInt | None = None  # N_ft: train only this many top layers
    warmup: float = Field(0.06, ge=0, le=1)
    weight_decay: NonNegativeFloat = 0.01
    validate_every: PositiveInt | None = None  # in steps; by default, after each epoch
    patience: PositiveInt | None = None  # stop after this many validations without a better score
    checkpoint_every: PositiveInt = 50


class HSANStage(Stage):
    epsilon: float = Field(0.5, ge=0, le=1)  # ε of Eq. 17 and 20
    passage_tokens: PositiveInt | None = None  # in training, in place of the config's


class TargetStage(HSANStage):
    distillation: NonNegativeFloat = 1.0  # the weight of the KL terms of Eq. 18, 19 and 23
    temperature: PositiveFloat = 2.0  # T
    evidence_weight: NonNegativeFloat = 0.5  # of the span layer's loss, where rows have evidence
    attribution_weight: NonNegativeFloat = 0.2  # of the loss on the cue and the speaker, where rows have them
    source_path_weight: NonNegativeFloat = 0.0  # of the source path's own loss, which keeps it a good teacher
    min_passage_tokens: PositiveInt | None = None  # rows with evidence get passages from this size upwards
    unrelated: float = Field(0.0, ge=0, le=1)  # the share of events that also meet another document, as Uu
    teacher: str | None = None  # a trained HSAN whose scores are half of each row's answer
    lowercase: float = Field(0.0, ge=0, le=1)  # the share of rows to lower-case


class TaggingStage(Stage):
    """Trains a new tagger over the backbone's lower layers, which it leaves as they are."""

    layer: PositiveInt = 6  # the backbone layer that it reads
    size: int = Field(256, gt=0, multiple_of=4)
    depth: PositiveInt = 3
    bias: dict[Literal["CT+", "CT-", "PS+", "PS-", "Uu"], float] = {}  # added to label logits after training


class Lora(Strict):
    rank: PositiveInt = 16
    alpha: PositiveInt = 32


class BaseRecipe(Strict):
    """What the recipes of both models share."""

    seed: int = 0
    data_dir: str = "corpora"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    config: Settings = {}  # fields of the model's config


class Recipe(BaseRecipe):
    model: Literal["hsan"] = "hsan"
    backbone: str | None = None  # a Hub id, a folder, or "tiny" for a small random one
    start_from: str | None = None  # a trained HSAN to go on from, in place of a backbone
    backbone_dropout: bool = True
    tuning: Literal["full", "adapters", "lora"] = "lora"
    lora: Lora = Lora()
    save: Literal["auto", "adapter", "merged"] = "auto"
    source: HSANStage | None = None
    target: TargetStage
    refinement: TargetStage | None = None  # a second target stage, with its own data and schedule
    tagging: TaggingStage | None = None  # for `scan`
    calibration: list[Data] | None = None  # by default, the target's validation rows; [] for none
    calibration_unrelated: float = Field(0.0, ge=0, le=1)  # as a stage's `unrelated`

    @property
    def target_stages(self) -> dict[str, TargetStage]:
        return {"target": self.target} | ({"refinement": self.refinement} if self.refinement else {})


class BaselineRecipe(Recipe):
    """Its `config` describes the input. The settings of HSAN's own layers and losses have no effect."""

    model: Literal["baseline"]  # type: ignore[assignment]
    system: str  # a name in baselines/networks.py
    network: Settings = {}  # fields of that system's `Settings`
    save: Literal["auto", "merged"] = "auto"
    start_from: None = None
    refinement: None = None
    tagging: None = None


class TrucidatorRecipe(BaseRecipe):
    model: Literal["trucidator"]
    reader: str = "default"  # the trained HSAN that gives the nodes their first states
    backend: str = "torch"  # the reader's; on a GPU it is always cuda
    alpha: NonNegativeFloat = 0.5  # Eq. 6
    beta: PositiveFloat = 0.3  # Eq. 10
    keep: float = Field(1.0, gt=0, le=1)  # the share of a cluster's documents that a training step sees
    agreeing: list[Data] = []  # rows from which to make clusters whose documents all agree
    held_out: list[Data] = []  # rows new to the reader: only they are read, and lend the others their scores
    variants: PositiveInt = 1  # with `held_out`, how many random parts of each cluster to train on
    stories: list[Data] = []  # reports by story, some of which get forged
    forgeries: NonNegativeInt = 0  # how many clusters to make of each entry of `stories`
    rewrites: list[Data] = []  # fabricated reports, each put among the real ones of its cluster
    summaries: list[Data] = []  # sentences of summaries, faithful to their documents or not
    scenarios: NonNegativeInt = 0  # how many made-up clusters teach what common sense makes of a dispute
    target: Stage  # its batch size counts clusters


class EmbeddingStage(Strict):
    teacher: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # with a unigram tokenizer
    vocabulary: PositiveInt = 70_000
    width: PositiveInt = 192
    epochs: PositiveInt = 2
    batch_size: PositiveInt = 512
    learning_rate: PositiveFloat = 2e-3
    temperature: PositiveFloat = 0.07


class NetworkStage(Strict):
    hidden_size: int = Field(default=64, ge=2)
    epochs: PositiveInt = 4
    learning_rate: PositiveFloat = 4e-3


class ChooserRecipe(Strict):
    model: Literal["chooser"]
    seed: int = 0
    data_dir: str = "corpora"
    data: list[Data]  # labelled rows; those without evidence teach only the gate
    translations: list[Data] = []  # parallel sentences
    validation: dict[str, list[Data]] = Field(
        min_length=1
    )  # groups, in each of which the gate keeps `recall`
    ordinary: list[Data] = Field(min_length=1)  # news, on which passages take `spending` of the budget
    recall: float = Field(0.99, gt=0, le=1)
    spending: PositiveFloat = 0.65  # in the chooser's own tokens, which leave out punctuation
    padding: float = Field(0.3, ge=0, le=1)  # the share of documents that are also seen among other stories
    embeddings: EmbeddingStage = EmbeddingStage()
    networks: NetworkStage = NetworkStage()


def read_recipe(path: str | Path, overrides: Sequence[str] = ()) -> Recipe | TrucidatorRecipe | ChooserRecipe:
    """Read a recipe, with those that it `extends`, and apply overrides such as "target.epochs=3".

    A path that does not exist is also tried within the package, which holds `recipes/`.
    """
    path = Path(path)
    try:
        settings = _read(path if path.exists() or not (PACKAGE / path).exists() else PACKAGE / path, ())
        for key, value in _pairs(overrides):
            OmegaConf.update(settings, key, value, merge=False)
        kinds: dict[str, Any] = {
            "baseline": BaselineRecipe,
            "trucidator": TrucidatorRecipe,
            "chooser": ChooserRecipe,
        }
        kind = kinds.get(str(settings.get("model")), Recipe)
        return kind.model_validate(OmegaConf.to_container(settings, resolve=True))
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, item['loc']))}: "
            + ("no such setting" if item["type"] == "extra_forbidden" else item["msg"].lower())
            for item in error.errors()
        ]
        raise HSANError("bad recipe: " + "; ".join(problems)) from None
    except HSANError:
        raise
    except (OmegaConfBaseException, TypeError, ValueError) as error:  # OmegaConf raises plain ones too
        where = getattr(error, "full_key", None) or path
        raise HSANError(f"bad recipe: {where}: {str(error).splitlines()[0]}") from None


def check_config(config_class: type, settings: Settings) -> None:
    """Refuse `config` settings that are unknown or of the wrong type: transformers would take any."""
    own = vars(config_class)["__annotations__"]
    defaults = {field.name: field.default for field in dataclasses.fields(config_class) if field.name in own}
    for name, value in settings.items():
        if name not in defaults:
            raise HSANError(f"bad recipe: config.{name}: no such setting")
        kind = type(defaults[name])
        if kind in (bool, int, float, str) and type(value) not in (kind, int if kind is float else kind):
            raise HSANError(f"bad recipe: config.{name}: expected a {kind.__name__}, not {value!r}")


def _read(path: Path, children: tuple[Path, ...]) -> DictConfig:
    if path.resolve() in children:
        raise HSANError(f"{path} extends itself")
    parsed = _parse(path.read_bytes(), str(path))
    if not isinstance(parsed, dict):
        raise HSANError(f"{path} is not a recipe: expected lines such as 'backbone: ...'")
    names = parsed.pop("extends", None) or []
    parents = [path.parent / str(name) for name in (names if isinstance(names, list) else [names])]
    merged = OmegaConf.merge(*(_read(parent, (*children, path.resolve())) for parent in parents), parsed)
    return cast(DictConfig, merged)


def _pairs(overrides: Sequence[str]) -> Iterator[tuple[str, Any]]:
    """Each override's dotted name and value, from "name=value", "--name=value" or "--name value"."""
    words = iter(overrides)
    for override in words:
        if override.startswith("--") and "=" not in override and (following := next(words, None)) is not None:
            override += f"={following}"
        key, equals, value = override.removeprefix("--").partition("=")
        if not equals:
            raise HSANError(f"cannot read the override {override!r}: write it as name=value")
        yield key.replace("-", "_"), _parse(value, override)


class _Loader(yaml.SafeLoader):
    """Escapes "${" in strings, so that OmegaConf does not take it for an interpolation."""


_Loader.add_constructor(
    "tag:yaml.org,2002:str", lambda _, node: re.sub(r"(\\*)\$\{", r"\1\1\\${", node.value)
)


def _parse(text: str | bytes, where: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise HSANError(f"{where} is not valid YAML: {error}") from None
