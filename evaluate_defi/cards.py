"""One model's results where the Hub reads them: `.eval_results/*.yaml`, and its card's `model-index`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from huggingface_hub import EvalResult, EvalResultEntry, ModelCard, eval_result_entries_to_yaml

from ..disk import replacing
from ..errors import HSANError
from .results import METRICS, Result


def write_card_results(
    folder: Path, results: Sequence[Result], hub_ids: Mapping[str, str] | None = None
) -> list[Path]:
    """Record one model's results in its repository, and return the files written.

    Earlier results on the same data are replaced, and others are kept. `hub_ids` gives the Hub's id for a
    dataset's name, where the two differ.
    """
    if len({result.data.title for result in results}) < len(results):
        raise HSANError("a card takes one result for each dataset and split: name only the files to use")
    readme = folder / "README.md"
    card = _load_card(readme)
    files, entries = {}, []
    for result in results:
        dataset_id = (hub_ids or {}).get(result.data.name, result.data.name)
        name = re.sub(r"\W+", "-", result.data.title).strip("-")
        files[folder / ".eval_results" / f"{name}.yaml"] = _eval_results_yaml(result, dataset_id)
        entries += _index_entries(result, dataset_id)
    titles = {result.data.title for result in results}
    kept = [entry for entry in card.data.get("eval_results") or () if entry.dataset_name not in titles]
    card.data["eval_results"] = kept + entries
    card.data["model_name"] = card.data.get("model_name") or results[0].model.name
    files[readme] = str(card)
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
    return list(files)


def _load_card(path: Path) -> ModelCard:
    if not path.is_file():
        raise HSANError(f"there is no card {path}: name a folder that `hsan export` wrote")
    try:
        return ModelCard.load(path)
    except (ValueError, TypeError, yaml.YAMLError) as error:
        raise HSANError(f"cannot read the card {path}: {error}") from error


def _eval_results_yaml(result: Result, dataset_id: str) -> str:
    entry = EvalResultEntry(
        dataset_id=dataset_id,
        task_id=result.data.split or "default",
        value=result.scores["macro_f1"],
        notes=f"MacF, the mean F1 of CT+, CT- and PS+, on {result.data.title} ({result.data.digest[:12]})",
    )
    return yaml.safe_dump(eval_result_entries_to_yaml([entry]), sort_keys=False, allow_unicode=True)


def _index_entries(result: Result, dataset_id: str) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="text-classification",
            task_name="Event factuality",
            dataset_type=dataset_id,
            dataset_name=result.data.title,
            dataset_config=result.data.digest[:12],  # or the Hub would merge a sample with its whole split
            dataset_split=result.data.split,
            metric_type=key,
            metric_name=name,
            metric_value=result.scores[key],
        )
        for key, name in METRICS.items()
    ]
