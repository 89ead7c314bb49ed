"""Result files: what a model scored on some data, without the data's text or its rows' gold labels."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError, model_validator

from ..disk import replacing
from ..errors import HSANError
from ..labels import LABELS
from ..runtime.names import PACKAGE
from .bootstrap import RESAMPLES

RESULTS = PACKAGE / "results"
METRICS = {"macro_f1": "MacF", "micro_f1": "MicF", **{f"f1_{label}": f"F1 {label}" for label in LABELS}}
"""The metric's keys, and what people call them."""
SCALE = 10_000

Share = Annotated[float, Field(ge=0, le=1)]


class Model(BaseModel):
    name: str
    backend: str | None = None
    digest: str | None = None  # of its files, where they are known
    reimplements: str | None = None  # the published system of which it is our reading

    @property
    def title(self) -> str:
        if self.reimplements is None:
            return self.name
        of = "" if self.reimplements in self.name else f" of {self.reimplements}"
        return f"{self.name} (reimplementation{of})"


class Data(BaseModel):
    name: str
    options: dict[str, str] = {}
    split: str | None = None
    sampled_from: PositiveInt | None = None  # the rows of the whole split, if these are a sample
    rows: PositiveInt
    clusters: PositiveInt
    labels: list[str] | None = None  # the gold labels that occur; hsan 0.1 did not record them
    digest: str = Field(pattern="^[0-9a-f]{64}$")

    @property
    def title(self) -> str:
        options = (f"{key}={value}" for key, value in self.options.items())
        sample = f"a sample of {self.rows:,} from {self.sampled_from:,}" if self.sampled_from else None
        return ", ".join(filter(None, (self.name, *options, self.split, sample)))


class Result(BaseModel):
    format_version: Literal[1]
    model: Model
    data: Data
    versions: dict[str, str]
    scores: dict[str, Share]
    intervals: dict[str, tuple[Share, Share]]
    unjudged: NonNegativeInt
    predictions: str  # a character per row: the predicted label's id, or "-"
    resamples: list[Annotated[int, Field(ge=0, le=SCALE)]] = Field(min_length=RESAMPLES, max_length=RESAMPLES)
    """MacF × SCALE on each resample of the bootstrap."""

    @model_validator(mode="after")
    def _has_the_metric(self) -> Self:
        if missing := METRICS.keys() - self.scores.keys():
            raise ValueError(f"the scores lack {', '.join(sorted(missing))}")
        return self


def write_result(path: Path, result: Result) -> None:
    """Write JSON with a line per field, which keeps the file short and its changes readable."""
    lines = (f' "{key}": {json.dumps(value)}' for key, value in result.model_dump().items())
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def read_results(paths: Iterable[str | Path] = ()) -> list[Result]:
    """Read result files, and the .json files of folders. With no paths, read the package's own."""
    files: dict[Path, Path] = {}
    for path in [*map(Path, paths)] or [RESULTS]:
        found = sorted(path.glob("*.json")) if path.is_dir() else [path]
        if not found:
            raise HSANError(f"{path} holds no results. Write one with: hsan evaluate ... --result FILE.json")
        files |= {file.resolve(): file for file in found}
    return [_read(file) for file in files.values()]


def _read(path: Path) -> Result:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise HSANError(f"{path} is not a result of `hsan evaluate --result`: bad JSON ({error})") from error
    try:
        return Result.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "literal_error":
            raise HSANError(
                f"{path} has a format version that this hsan does not read: upgrade it"
            ) from error
        problem = ": ".join((*map(str, first["loc"]), first["msg"]))
        raise HSANError(f"{path} is not a result of `hsan evaluate --result` ({problem})") from error
