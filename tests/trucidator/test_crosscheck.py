"""Rows in and records out: from Python, and from the command."""

import json
import pickle
import random

import pandas as pd
import pytest
import torch

import hsan
from hsan import stories_trucidator
from hsan.clustering_trucidator import name_clusters
from hsan.commands.display_clusters import show_clusters
from hsan.commands.main import main
from hsan.decoding_trucidator import MAX_AGAINST
from hsan.files import CROSSCHECK, Result, Row, read_records
from hsan.jobs import judge_rows, run_job
from hsan.jobs.crosscheck import crosscheck_job
from hsan.processing_trucidator import TrucidatorProcessor
from hsan.text_chooser import Chooser

EVENT = "The port reopened"
TEXTS = {
    "yes": "The port reopened today, and 12 ships came in.",
    "maybe": "The port may be open, and 30 ships came in.",
    "no": "It is not open, police said.",
}
ROWS = [{"id": name, "event": EVENT, "document": text} for name, text in TEXTS.items()]
STORIES = [
    "A tiger escaped from Brenton Zoo on Monday and was seen near the river.",
    "The dam burst on Monday, flooding two villages, police said.",
    "历时四年建设，跨江大桥今天上午正式通车。",
    "The harbour opened again on Monday, police said.",
    "Keepers at Brenton Zoo are searching for their tiger.",
    "上午十时，首批车辆驶过跨江大桥。大桥已正式通车。",
    "Two villages are under water after the Karo dam gave way.",
    "一只老虎从动物园逃脱，有人在河边看到它。",
]


def scores(records):
    return {(record["id"], label): score for record in records for label, score in record["scores"].items()}


def test_records(model):
    rows = [*ROWS, {"id": "quiet", "event": EVENT, "document": "Fine weather today."}, {"id": "bad"}]
    yes, _, no, quiet, bad = model.crosscheck(rows)
    assert set(yes) == set(CROSSCHECK) - {"note", "main_event", "negated", "error"}
    assert yes["stated"] == {"id": "yes", **model.predict(EVENT, TEXTS["yes"])}
    assert yes["against"] == [{"id": "no", "evidence": no["stated"]["evidence"]}]
    assert [item["id"] for item in no["against"]] == ["maybe", "yes"] and quiet["against"] == []
    assert sum(yes["scores"].values()) == pytest.approx(1) and 0 < yes["hallucination"] < 1
    assert list(bad) == ["id", "error"]


@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_another_cluster_matters(model, seed):
    mixed = ROWS + [row | {"id": f"other {row['id']}", "event": "The mine closed"} for row in ROWS[:2]]
    random.Random(seed).shuffle(mixed)
    records = model.crosscheck(mixed)
    assert [record["id"] for record in records] == [row["id"] for row in mixed]
    own = scores(record for record in records if record["event"] == EVENT)
    assert own == pytest.approx(scores(model.crosscheck(ROWS)), abs=1e-5)

    clusters = list(TrucidatorProcessor(model.reader, model.config).clusters(mixed, {}))
    apart = [model(**model.tensors([cluster])) for cluster in clusters]
    for name in "logits", "fault_logits":
        together = model(**model.tensors(clusters))[name]
        torch.testing.assert_close(together, torch.cat([output[name] for output in apart]), atol=1e-3, rtol=0)


@pytest.mark.parametrize("gap", [None, float("nan"), pd.NA, pd.NaT, " "])
def test_a_blank_cell_is_no_value(model, gap):
    blanks = dict.fromkeys(("id", "cluster", "source", "date", "trusted"), gap)
    plain = [{"event": EVENT, "document": text} for text in TEXTS.values()]
    assert model.crosscheck([row | blanks for row in plain]) == model.crosscheck(plain)
    assert model.crosscheck([{"event": EVENT, "document": gap}]) == [
        {"id": 1, "error": "the document is blank"}
    ]


def test_a_data_frame_with_gaps(model):
    frame = pd.DataFrame(ROWS).assign(cluster=[7, 7, None])
    assert [record["cluster"] for record in model.crosscheck(frame)] == [7, 7, "the port reopened"]


def test_odd_documents_do_not_stop_the_others(model):
    texts = ["https://a.example/b", 5, TEXTS["yes"], "<p></p>"]
    for shared in {}, {"cluster": 1}, {"event": EVENT}, {"cluster": 1, "trusted": True}:
        records = model.crosscheck([{"document": text} | shared for text in texts])
        assert "error" in records[1] and records[2]["label"] == "CT+"
    assert model.crosscheck([]) == []


def test_documents_are_grouped_by_story_and_get_an_event(model):
    records = model.crosscheck({"document": text} for text in STORIES)
    assert [record["cluster"][-1] for record in records] == list("12341321")
    assert len({(record["cluster"], record["event"]) for record in records}) == 4
    assert "dam" in records[1]["event"]


def test_grouping_does_not_compare_every_pair(monkeypatch):
    rng, likeness, compared = random.Random(0), stories_trucidator._Story.likeness, []
    topics = [["".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(12)] for _ in range(100)]
    rows = [{"document": " ".join(rng.sample(words, 10))} for words in topics * 3]
    monkeypatch.setattr(
        stories_trucidator._Story, "likeness", lambda *pair: compared.append(1) or likeness(*pair)
    )
    assert name_clusters(rows, Chooser.shipped()) == [f"story {number}" for number in range(1, 101)] * 3
    assert len(compared) < 10 * len(rows)


def test_the_list_of_those_against_is_bounded(model):
    rng = random.Random(0)
    texts = [f"The port {cue} reopened. {rng.randbytes(40).hex()}" for cue in ("has", "not") * 15]
    records = model.crosscheck({"event": EVENT, "document": text} for text in texts)
    assert {len(record["against"]) for record in records} == {MAX_AGAINST}


def test_it_pickles_and_saves_its_code(trucidator_folder):
    model = hsan.load(trucidator_folder, "torch")
    records = model.crosscheck(ROWS)
    assert pickle.loads(pickle.dumps(model)).crosscheck(ROWS) == records
    auto_map = json.loads((trucidator_folder / "config.json").read_bytes())["auto_map"]
    assert auto_map["AutoModel"] == "modeling_trucidator.TrucidatorModel" and "AutoConfig" in auto_map
    assert (trucidator_folder / "text_details.py").exists()


class Noting:
    """A model that notes the clusters it is given, and fails at one."""

    def __init__(self, model, fail_at=None):
        self.model, self.fail_at, self.calls = model, fail_at, []

    def crosscheck(self, rows):
        rows = list(rows)
        if rows[0]["cluster"] == self.fail_at:
            raise KeyboardInterrupt
        self.calls.append([row["cluster"] for row in rows])
        return self.model.crosscheck(rows)


def test_interleaved_clusters_are_judged_one_at_a_time_and_resume(model, tmp_path):
    rows = [Row(number, "", EVENT, TEXTS["yes"], cluster="abc"[number % 3]) for number in range(48)]
    stopped, resumed, output = Noting(model, "c"), Noting(model), tmp_path / "out.jsonl"
    with pytest.raises(KeyboardInterrupt):
        run_job(crosscheck_job(lambda: stopped), rows, output, print)
    assert run_job(crosscheck_job(lambda: resumed), rows, output, print) == 0
    assert (stopped.calls, resumed.calls) == ([["a"] * 16, ["b"] * 16], [["c"] * 16])
    whole = [record for _, [record] in judge_rows(crosscheck_job(lambda: model), rows)]
    assert [json.loads(line) for line in output.read_text().splitlines()] == whole
    assert [record["id"] for record in whole] == list(range(48))


def crosscheck(folder, *arguments):
    return main(["crosscheck", *map(str, arguments), "--model", str(folder), "--backend", "torch"])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_the_command_keeps_order_and_goes_on_past_bad_rows(trucidator_folder, tmp_path, suffix):
    lines = [
        json.dumps(ROWS[0]),
        "{broken",
        json.dumps(ROWS[1] | {"event": "port " * 200}),
        json.dumps(ROWS[2]),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    assert crosscheck(trucidator_folder, tmp_path / "in.jsonl", "-o", tmp_path / f"out.{suffix}") == 1
    records = list(read_records(tmp_path / f"out.{suffix}", CROSSCHECK))
    assert ["error" in record for record in records] == [False, True, True, False]
    assert "too long" in records[2]["error"] and records[3]["stated"]["event"] == EVENT


def test_the_command_takes_a_folder_and_sources(trucidator_folder, tmp_path, capsys):
    for number, text in enumerate(STORIES[:2] + STORIES[4:5]):
        (tmp_path / f"{number}.txt").write_text(text)

    def clusters(*arguments):
        assert crosscheck(trucidator_folder, tmp_path, *arguments) == 0
        return [json.loads(line)["cluster"] for line in capsys.readouterr().out.splitlines()]

    assert clusters() == ["story 1", "story 2", "story 1"]
    assert clusters("--trust", tmp_path / "0.txt") == ["story 1"] * 3
    assert crosscheck(trucidator_folder, tmp_path, "--trust", tmp_path / "missing.txt") == 2
    assert "missing.txt" in capsys.readouterr().err


def test_the_terminal_leads_with_a_summary_and_keeps_escapes_inert(model, capsys):
    rows = [ROWS[0] | {"id": 3}, ROWS[2] | {"id": "no\x1b[2J"}]
    show_clusters(Result(None, [record]) for record in model.crosscheck(rows))
    shown = capsys.readouterr().out
    parts = (
        EVENT,
        "The reports disagree",
        "Says yes: document 3",
        "Says no: no\\u001b[2J",
        "Conflict",
        "states CT+",
    )
    places = [shown.index(part) for part in parts]
    assert places == sorted(places) and "\x1b" not in shown
