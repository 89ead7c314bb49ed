"""Results in a model's repository: the card's table and `model-index`, and `.eval_results/*.yaml`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from huggingface_hub import EvalResult, EvalResultEntry, ModelCard, eval_result_entries_to_yaml

from ..disk import replacing
from ..errors import HSANError
from ..evaluate_defi.results import METRICS, Result
from ..evaluate_defi.tables import escape_markdown, markdown_table, percent
from ..files.rows import listing
from ..files.terminal import say
from ..labels import LABELS
from .upload import check_repo_id


def write_card_results(
    folder: Path,
    results: Sequence[Result],
    hub_ids: Mapping[str, str] | None = None,
    model: str | None = None,
) -> list[Path]:
    """Record the results of `model`, or of the only model, in its repository. Return the files written.

    Earlier results on the same data are replaced, and others are kept. `hub_ids` gives the Hub's id for a
    dataset's name.
    """
    own, hub_ids = [result for result in results if model in (None, result.model.name)], hub_ids or {}
    if len({result.model.name for result in own}) != 1:
        names = listing(sorted({result.model.name for result in results}))
        raise HSANError(f"name the card's model with --model. There are results for {names}")
    if len({result.data.title for result in own}) < len(own):
        raise HSANError("a card takes one result for each dataset and split: name only the files to use")
    if unused := hub_ids.keys() - {result.data.name for result in own}:
        names = listing(sorted({result.data.name for result in own}))
        raise HSANError(f"no result is on {listing(sorted(unused))}. The datasets are {names}")
    for hub_id in hub_ids.values():
        check_repo_id(hub_id)
    readme = folder / "README.md"
    card = _load_card(readme)
    add_model_index(card, own, hub_ids)
    files = {readme: str(card)}
    for result in own:
        data, dataset_id = result.data, hub_ids.get(result.data.name, result.data.name)
        path = folder / ".eval_results" / (re.sub(r"\W+", "-", data.title).strip("-") + ".yaml")
        if "/" in dataset_id and not data.sampled_from:
            files[path] = _eval_results_yaml(result, dataset_id)
        else:
            path.unlink(missing_ok=True)  # an earlier result on this data
            needed = "the whole split" if data.sampled_from else f"--hub-dataset {data.name}=USER/NAME"
            say(f"{data.title} is in the card only: the Hub's leaderboards need {needed}")
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8", newline="")
    return list(files)


def add_model_index(card: ModelCard, results: Sequence[Result], hub_ids: Mapping[str, str]) -> None:
    titles = {result.data.title for result in results}
    entries = [entry for entry in card.data.get("eval_results") or () if entry.dataset_name not in titles]
    for result in results:
        entries += _index_entries(result, hub_ids.get(result.data.name, result.data.name))
        card.data["model_name"] = card.data.get("model_name") or result.model.name
    card.data["eval_results"] = entries or None


def score_table(results: Sequence[Result]) -> str:
    """The scores as a card's text shows them."""

    def f1(result: Result, label: str) -> str:
        occurs = label in (result.data.labels or LABELS)
        return percent(result.scores[f"f1_{label}"]) if occurs else "no rows"

    rows = (
        [
            *map(escape_markdown, (result.model.name, result.data.title)),
            f"{result.data.rows:,}",
            percent(result.scores["macro_f1"], result.intervals.get("macro_f1")),
            *(f1(result, label) for label in LABELS),
            percent(result.scores.get("ece")),
        ]
        for result in sorted(results, key=lambda result: (result.data.title, result.model.name))
    )
    return markdown_table(["Model", "Data", "Rows", "MacF", *(f"`{label}`" for label in LABELS), "ECE"], rows)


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
        task_id=result.data.split or "default",  # the tasks of the eval.yaml that `hsan dataset` writes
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
