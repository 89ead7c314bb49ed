import json
import sys
from pathlib import Path

import pytest

from hsan.baselines import CueRule
from hsan.evaluate_defi.evaluate_defi import defi_scores
from hsan.files import SCAN, read_records, write_records
from hsan.files.shapes import with_pages

CUES = "evaluate gold.jsonl --baseline cues"
pytestmark = pytest.mark.usefixtures("gold")


def test_scores_and_saved_files(hsan, gold):
    run = hsan(f"{CUES} --wrong wrong.jsonl --report report.html --name <script>")
    assert run.status == 0
    assert run.scores["macro_f1"] == pytest.approx((2 / 3 + 2 / 3 + 1) / 3)
    assert [run.scores[key] for key in ("micro_f1", "ece", "evidence_overlap", "clusters")] == [
        0.75,
        0.25,
        0.75,
        3,
    ]
    wrong = json.loads(Path("wrong.jsonl").read_text())
    assert [wrong[key] for key in ("id", "gold", "label", "document")] == [
        "d",
        "CT-",
        "CT+",
        gold[3]["document"],
    ]
    report = Path("report.html").read_text(encoding="utf-8")
    assert report.count("<img") == 2 and "77.8" in report and "<script>" not in report


def test_a_terminal_gets_tables(hsan, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = hsan(CUES, "--name", "[/x]\x1b[2J").out
    assert "MacF" in out and "77.8" in out and "[/x]" in out and "\x1b[2J" not in out


def test_a_model(hsan, gold, tiny, tiny_folder):
    run = hsan("evaluate gold.jsonl --backend torch --model", tiny_folder)
    labels = [tiny.predict(row["event"], row["document"])["label"] for row in gold]
    assert defi_scores(labels, [row["label"] for row in gold]).items() <= run.scores.items()
    assert run.scores["model"]["name"] == tiny_folder.name


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "parquet", "xlsx"])
def test_saved_predictions_score_the_same(hsan, gold, write, suffix):
    write("gold.jsonl", [gold[0] | {"id": "=a"}, *gold[1:], gold[0] | {"id": "e", "document": ""}])
    first = hsan(f"{CUES} --save-predictions out.{suffix}")
    again = hsan(f"evaluate gold.jsonl --predictions out.{suffix}")
    assert (first.status, again.status, again.scores["accuracy"]) == (1, 1, 0.6)
    assert again.scores | {"model": None} == first.scores | {"model": None}
    assert "1 of 5 rows could not be judged. The first: id e: the document is blank" in first.err
    assert [*read_records(f"out.{suffix}")][-1]["event"] == gold[0]["event"]


@pytest.mark.parametrize(
    ("text", "accuracy", "unjudged"),
    [
        ("label\nCT+\nct-\nPS+\nUu\n", 0.75, 0),
        ("id,label\nd,CT-\nc,PS+\nb,CT-\na,CT+\nextra,Uu\n", 1, 0),
        ("id,label\nd,CT-\na,yes\n", 0.25, 3),
        ("label,Prediction\nCT+,CT+\nCT-,CT+\nPS+,CT+\nCT-,CT+\n", 0.25, 0),
        ("id,label,scores,evidence\na,CT+,[1],some words\n", 0.25, 3),
    ],
)
def test_anyones_predictions(hsan, text, accuracy, unjudged):
    Path("theirs.csv").write_text(text)
    scores = hsan("evaluate gold.jsonl --predictions theirs.csv").scores
    assert (scores["accuracy"], scores["unjudged"], scores["ece"]) == (accuracy, unjudged, None)


@pytest.mark.parametrize("ids", [(0, 1, 2), (1, 2, 3), "abc"])
def test_a_table_without_ids_is_matched_by_order(hsan, write, ids):
    rows = [{"label": label} for label in ("CT+", "CT-", "PS+")]
    write("bare.jsonl", rows)
    write("theirs.jsonl", [row | {"id": id} for row, id in zip(rows, ids, strict=True)])
    assert hsan("evaluate bare.jsonl --predictions theirs.jsonl").scores["macro_f1"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label\nCT+\n", "1 predictions for 4 rows"),
        ("id,label\na,CT+\na,CT-\n", "repeat the ids 'a'"),
        ("id,label\n1,CT+\n", "no id matches"),
        ("id,guess\na,CT+\n", "--prediction-column"),
    ],
)
def test_predictions_that_cannot_be_matched(hsan, text, message):
    Path("theirs.csv").write_text(text)
    run = hsan("evaluate gold.jsonl --predictions theirs.csv")
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_predictions_may_carry_the_cue_the_speaker_and_pages(hsan, gold, suffix):
    span = {"start": 0, "end": 4, "text": "=Rain"}
    found = {"cue": span, "said_by": None, "evidence": [span | {"score": 1.0, "page": 2}], "mentions": []}
    records = [{"id": row["id"], "label": row["label"], **found} for row in gold]
    write_records(Path(f"theirs.{suffix}"), records, with_pages(SCAN))
    run = hsan(f"evaluate gold.jsonl --predictions theirs.{suffix} --save-predictions out.jsonl")
    assert (run.status, run.scores["accuracy"], run.scores["evidence_overlap"]) == (0, 1, 0)
    assert [record["cue"] for record in read_records("out.jsonl")] == [span] * 4


@pytest.mark.parametrize(("ranks", "saving"), [("01", ""), ("10", "--save-predictions out.jsonl")])
def test_two_processes_judge_each_row_once_and_print_once(hsan, gold, write, monkeypatch, ranks, saving):
    write("gold.jsonl", [row | {"id": f"{row['id']}{n}"} for n in range(40) for row in gold])
    expected, predict, judged = hsan(CUES).scores, CueRule.predict, []
    monkeypatch.setattr(CueRule, "predict", lambda *given: judged.append(len(given[1])) or predict(*given))
    monkeypatch.setenv("WORLD_SIZE", "2")
    runs = [monkeypatch.setenv("RANK", rank) or hsan(f"{CUES} {saving}") for rank in ranks]
    assert [(run.status, run.scores) for run in runs] == [(0, None), (0, expected)]
    assert sorted(judged) == [32, 64, 64]
    assert not list(Path().glob("*partial"))
    again = [
        monkeypatch.setenv("RANK", r) or hsan("evaluate gold.jsonl --predictions gold.jsonl") for r in "01"
    ]
    assert [bool(run.out) for run in again] == [True, False]


def test_a_sample_is_the_same_each_time(hsan):
    first = hsan(f"{CUES} --limit 2 --save-predictions out.jsonl").scores
    again = hsan("evaluate gold.jsonl --limit 2 --predictions out.jsonl")
    assert (again.status, again.scores["data"]) == (0, first["data"])
    assert (len(list(read_records("out.jsonl"))), first["data"]["sampled_from"]) == (2, 4)


def test_a_corpus_its_built_folder_and_its_table_are_the_same_data(hsan, gold, write, monkeypatch, tmp_path):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    Path("table").mkdir()
    write("table/test.jsonl", gold)
    write("table/train.jsonl", gold[2:3])
    assert hsan("dataset table --data-dir table -o built").status == 0
    digest = hsan(CUES).scores["data"]["digest"]
    for source in ("table --data-dir table", "built"):
        scores = hsan(f"evaluate {source} --baseline train-majority").scores
        assert [scores["data"][key] for key in ("name", "split", "digest")] == ["table", "test", digest]
        assert (scores["model"]["name"], scores["evidence_rows"]) == ("majority of the train split (PS+)", 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--wrong gold.jsonl", "would replace the input"),
        ("--wrong a.json --result a.json", "the same name"),
        ("--result a.csv", "must end in .json"),
        ("--report gold.jsonl", "must end in .html"),
        ("--report no/a.html", "there is no folder"),
        ("--limit 0", "at least 1"),
        ("--baseline cues --model small", "do not go with"),
        ("--baseline train-majority", "needs a train split"),
        ("--data-dir .", "need a corpus"),
        ("--label-column cluster", "4 of 4 rows cannot be scored"),
    ],
)
def test_refusals(hsan, options, message):
    run = hsan(f"evaluate gold.jsonl {options}")
    assert (run.status, run.out) == (2, "") and message in run.err
