"""The baselines by name, ready to be scored."""

from pathlib import Path

from ..disk import digest
from ..errors import HSANError
from ..evaluate_defi.gold import Gold, public_name
from ..evaluate_defi.results import Model
from ..evaluate_defi.systems import System
from ..runtime.folders import model_identity
from ..runtime.hardware import has_gpu
from .rules import CueRule, Majority


def baseline_system(gold: Gold, name: str, nli_model: str | None = None) -> System:
    """`name` is majority, train-majority, cues or nli."""
    if name == "majority":
        return System.from_predictor(gold, Model(name="majority of ordinary news (CT+)"), Majority)
    if name == "cues":
        return System.from_predictor(gold, Model(name="cue rule"), CueRule)
    if name == "train-majority":
        if gold.load_split is None:
            raise HSANError(
                "train-majority needs a train split: name a corpus, or a folder that `hsan dataset` built"
            )
        rule = Majority.fit(row["label"] for row in gold.load_split("train").rows)
        return System.from_predictor(
            gold, Model(name=f"majority of the train split ({rule.label})"), lambda: rule
        )

    from .nli import ZeroShotNLI, default_backbone

    backbone = nli_model or default_backbone()
    files = [
        path for pattern in ("config.json", "*.safetensors") for path in sorted(Path(backbone).glob(pattern))
    ]
    model = Model(name=f"zero-shot NLI ({public_name(backbone)})", digest=digest(files) if files else None)
    return System.from_predictor(gold, model, lambda: ZeroShotNLI(backbone))


def trained_system(gold: Gold, folder: Path, backend: str) -> System:
    """A baseline that `hsan train` saved. Under any name, its result is marked as a reimplementation."""
    if backend not in ("auto", "torch", "cuda"):
        raise HSANError(f"a trained baseline has no {backend} back end: expected auto, torch or cuda")
    if backend == "auto":
        backend = "cuda" if has_gpu() else "torch"
    elif backend == "cuda" and not has_gpu():
        raise HSANError("the cuda back end needs a GPU, and a build of torch with CUDA")

    from .model import BaselineModel

    baseline = BaselineModel.load(folder).to("cuda" if backend == "cuda" else "cpu")
    model = Model(
        name=public_name(str(folder)),
        backend=backend,
        digest=model_identity(folder),
        reimplements=baseline.network.title,
    )
    return System.from_function(gold, model, baseline.predict_rows)
