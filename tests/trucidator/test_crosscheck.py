import json
import random

import pytest
import torch

import hsan
from hsan.commands.display import show_clusters
from hsan.commands.main import main
from hsan.files import CROSSCHECK, read_records
from hsan.processing_trucidator import MAX_AGAINST
from hsan.training.clusters import Answer, labelled_clusters, learnable, read_articles
from hsan.training.loop import Trainer
from hsan.training.recipe import read_recipe
from hsan.training.train_trucidator import fit, joint_loss

EVENT = "The port reopened"
TEXTS = {
    "yes": "The port reopened today.",
    "maybe": "Ships may be back in port.",
    "no": "It is not open, police said.",
}
ROWS = [{"id": name, "event": EVENT, "document": text} for name, text in TEXTS.items()]


def scores(records):
    return {(record["id"], label): score for record in records for label, score in record["scores"].items()}


def story(rng, cue):
    return f"The port {cue} reopened. " + " ".join(str(rng.random()) for _ in range(3))


def test_records(model):
    records = model.crosscheck(
        [*ROWS, {"id": "quiet", "event": EVENT, "document": "Fine weather today."}, {"id": "bad"}]
    )
    yes, _, no, quiet, bad = records
    assert list(yes) == ["id", "event", "cluster", "stated", "label", "scores", "hallucination", "against"]
    assert yes["stated"] == {"id": "yes", **model.predict(EVENT, TEXTS["yes"])} | {
        "evidence": yes["stated"]["evidence"]
    }
    assert yes["against"] == [{"id": "no", "evidence": no["stated"]["evidence"]}]
    assert [item["id"] for item in no["against"]] == ["maybe", "yes"] and quiet["against"] == []
    assert sum(yes["scores"].values()) == pytest.approx(1) and 0 < yes["hallucination"] < 1
    assert list(bad) == ["id", "error"]


@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_another_cluster_matters(model, seed):
    mixed = ROWS + [row | {"id": f"other {row['id']}", "event": "The mine closed"} for row in ROWS[1:]]
    random.Random(seed).shuffle(mixed)
    records = model.crosscheck(mixed)
    assert [record["id"] for record in records] == [row["id"] for row in mixed]
    assert scores(r for r in records if r["event"] == EVENT) == pytest.approx(
        scores(model.crosscheck(ROWS)), abs=1e-5
    )

    clusters = [
        item.cluster
        for item in labelled_clusters(read_articles(model.reader, mixed), mixed, model.reader, model.config)
    ]
    apart = torch.cat([model(**model.tensors([cluster])).logits for cluster in clusters])
    torch.testing.assert_close(model(**model.tensors(clusters)).logits, apart)


def test_fifty_copies_count_once(model):
    copies = [ROWS[0] | {"id": f"copy {number}"} for number in range(50)]
    assert scores(model.crosscheck(ROWS + copies)[:3]) == pytest.approx(
        scores(model.crosscheck(ROWS)), abs=1e-5
    )
    assert scores(model.crosscheck(ROWS[1:])) != pytest.approx(scores(model.crosscheck(ROWS)[1:]), abs=1e-3)


def test_a_cluster_of_one_gives_what_it_states_and_says_so(model):
    [record] = model.crosscheck(ROWS[2:])
    assert (record["label"], record["scores"]) == ("CT-", record["stated"]["scores"])
    assert "only what one document states" in record["note"]


def test_an_event_and_its_negation_are_not_pooled_as_agreeing(model):
    negated = {"id": "no", "event": "The port has not reopened", "document": TEXTS["no"]}
    assert all("note" in record for record in model.crosscheck([ROWS[0], negated]))
    yes, no = model.crosscheck([row | {"cluster": "port"} for row in (ROWS[0], negated)])
    assert yes["stated"]["label"] == no["stated"]["label"] == "CT+"
    assert ([item["id"] for item in yes["against"]], [item["id"] for item in no["against"]]) == (
        ["no"],
        ["yes"],
    )


def test_another_event_in_a_cluster_is_kept_apart(model):
    other = {
        "id": "other",
        "event": "The weather turned cold in the evening",
        "document": "It did not get cold.",
    }
    records = model.crosscheck([row | {"cluster": 1} for row in (*ROWS[:2], other)])
    assert records[0]["against"] == [] and "note" in records[2]


def test_the_list_of_those_against_is_bounded(model):
    rng = random.Random(0)
    rows = [{"event": EVENT, "document": story(rng, cue)} for cue in ("has", "not") * 15]
    assert {len(record["against"]) for record in model.crosscheck(rows)} == {MAX_AGAINST}


@pytest.mark.parametrize(
    "switch",
    [
        None,
        "use_states",
        "use_scores",
        "use_factuality_task",
        "use_hallucination_task",
        "use_document_graph",
        "use_cluster_graph",
    ],
)
def test_every_parameter_gets_a_gradient(reader, switch):
    model = hsan.TrucidatorModel(hsan.TrucidatorConfig(reader_size=32, **({switch: False} if switch else {})))
    rows = [row | {"label": "CT+"} for row in ROWS]
    batch = labelled_clusters(read_articles(reader, rows), rows, reader, model.config)
    joint_loss(model(**model.tensors([item.cluster for item in batch])), batch, 0.5, 0.3).backward()
    assert [
        name for name, value in model.named_parameters() if value.grad is None or not value.grad.any()
    ] == []


def test_it_learns_from_the_cluster_what_no_document_shows_alone(reader, tmp_path):
    rng = random.Random(0)
    rows = [
        {
            "id": 0,
            "event": EVENT,
            "cluster": number,
            "document": story(rng, cue),
            "truth": truth,
            "label": "CT-" if cue == "not" else "CT+",
        }
        for number, (truth, last) in enumerate([("true", "has"), ("false", "not")] * 4)
        for cue in ("has", "has", last)
    ]
    recipe, config = (
        read_recipe("recipes/trucidator.yaml", ["keep=1", "target.epochs=200"]),
        hsan.TrucidatorConfig(use_states=False),
    )
    clusters = labelled_clusters(read_articles(reader, rows), rows, reader, config)
    model, history = fit(Trainer(recipe, tmp_path), recipe, config, clusters[:6], [], None)
    true, false = (model.judge(item.cluster) for item in clusters[6:])
    assert [record["label"] for record in true + false] == ["CT+"] * 3 + ["CT-"] * 3 and history == []
    assert [record["hallucination"] > 0.5 for record in true + false] == [
        False,
        False,
        False,
        True,
        True,
        False,
    ]


def test_answers():
    assert Answer.of({"label": "CT+", "truth": "false"}) == ("CT+", "CT-", True)
    assert Answer.of({"label": "PS+", "truth": "false"}) == ("PS+", "CT-", False)
    assert Answer.of({"label": "CT-", "truth": "true", "synthetic": True, "hallucinated": True}) == (
        "CT-",
        "CT-",
        True,
    )
    rows = [{"id": "1095-c", "cluster": "c"}, {"id": "1095", "cluster": "c"}, {"id": "7", "truth": "unknown"}]
    assert learnable(rows) == rows[1:2]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "xlsx"])
def test_the_command_keeps_order_and_goes_on_past_bad_rows(trucidator_folder, tmp_path, suffix):
    lines = [
        json.dumps(ROWS[0]),
        "{broken",
        json.dumps(ROWS[1] | {"event": "port " * 200}),
        json.dumps(ROWS[2]),
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    output = tmp_path / f"out.{suffix}"
    assert (
        main(
            [
                "crosscheck",
                str(tmp_path / "in.jsonl"),
                "-o",
                str(output),
                "--model",
                str(trucidator_folder),
                "--backend",
                "torch",
            ]
        )
        == 1
    )
    records = list(read_records(output, CROSSCHECK))
    assert ["error" in record for record in records] == [False, True, True, False]
    assert "too long" in records[2]["error"] and records[3]["stated"]["event"] == EVENT


def test_the_terminal_shows_who_says_what_and_keeps_escapes_inert(model, capsys):
    show_clusters(model.crosscheck([*ROWS[:2], ROWS[2] | {"id": "no\x1b[2J"}]))
    shown = capsys.readouterr().out
    assert (
        "yes states CT+ (fact)" in shown
        and "no\\u001b[2J states CT- (denied)" in shown
        and TEXTS["no"] in shown
    )
