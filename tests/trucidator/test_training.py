import math
import random

import pytest

import hsan
from hsan.processing_trucidator import TrucidatorProcessor
from hsan.training.clusters import (
    Answer,
    StandIn,
    faults_of,
    labelled_clusters,
    learnable,
    read_articles,
    verdict_of,
)
from hsan.training.forgeries import forged_clusters, summary_cluster
from hsan.training.loop import Trainer
from hsan.training.recipe import read_recipe
from hsan.training.scenarios import SCENARIOS, scenario_clusters
from hsan.training.train_trucidator import fit, joint_loss

EVENT = "The port reopened"
TEXTS = [
    "The port reopened on Monday, and 12 ships came in.",
    "On Monday 12 ships came in, police said.",
    "It may be that 12 ships came in on Monday.",
    "The port reopened on Monday, and 30 ships came in.",
    "Acme denied it.",
]
ROWS = [{"event": EVENT, "cluster": "port", "document": text, "label": "CT+"} for text in TEXTS]
PAPER = {"weigh_witnesses": False, "use_speakers": False}


def unused(model, batch):
    joint_loss(model(**model.tensors([item.cluster for item in batch])), batch, 0.5, 0.3).backward()
    return [name for name, value in model.named_parameters() if value.grad is None or not value.grad.any()]


@pytest.mark.parametrize(
    "switch",
    [
        "dropout",
        "use_states",
        "use_scores",
        "use_factuality_task",
        "use_hallucination_task",
        "use_document_graph",
        "use_cluster_graph",
    ],
)
def test_every_parameter_of_the_papers_model_gets_a_gradient(reader, switch):
    config = hsan.TrucidatorConfig(reader_size=32, **PAPER, **{switch: 0.0 if switch == "dropout" else False})
    processor = TrucidatorProcessor(reader, config)
    batch = labelled_clusters(read_articles(processor, ROWS), ROWS, processor)
    assert unused(hsan.TrucidatorModel(config), batch) == []


@pytest.fixture
def stand_in(reader):
    return StandIn(TrucidatorProcessor(reader, hsan.TrucidatorConfig(use_states=False)), [], [])


def test_every_parameter_of_the_tally_gets_a_gradient(stand_in):
    summary = {"summary": "Twelve ships came in.", "document": TEXTS[0], "faithful": True}
    batch = [stand_in.cluster(ROWS, random.Random(0)), summary_cluster(summary, stand_in)]
    batch += scenario_clusters(len(SCENARIOS), stand_in, random.Random(0))
    assert unused(hsan.TrucidatorModel(stand_in.processor.config), batch) == []


def test_forged_clusters(stand_in):
    changed, copied, untouched = forged_clusters(ROWS[:3], 3, stand_in, random.Random(0))
    assert [len(item) for item in (changed, copied, untouched)] == [3, 4, 3]
    for item, forged in (changed, 1), (copied, 1), (untouched, 0):
        assert [row["document"] not in TEXTS for row in item.rows] == [
            each.hallucinated for each in item.answers
        ]
        assert sum(faults_of(row)[1] for row in item.rows) == forged
        assert not any(sum(verdict_of(row, tallies=True)) for row in item.rows)


def test_an_article_borrows_the_scores_of_a_held_out_one(stand_in):
    misread = [ROWS[2]] * 5
    lender = StandIn(stand_in.processor, read_articles(stand_in.processor, misread), misread)
    assert lender.article(ROWS[0], random.Random(0)).label == "PS+"


def test_the_papers_head_learns_from_the_cluster_what_no_document_shows_alone(reader, tmp_path):
    rng = random.Random(0)
    rows = [
        {
            "event": EVENT,
            "cluster": number,
            "document": f"The port {cue} reopened. {rng.randbytes(30).hex()}",
            "truth": truth,
            "label": "CT-" if cue == "not" else "CT+",
        }
        for number, (truth, last) in enumerate([("true", "has"), ("false", "not")] * 4)
        for cue in ("has", "has", last)
    ]
    recipe = read_recipe("recipes/trucidator.yaml", ["target.epochs=100"])
    processor = TrucidatorProcessor(reader, hsan.TrucidatorConfig(use_states=False, **PAPER))
    clusters = labelled_clusters(read_articles(processor, rows), rows, processor)
    model, _ = fit(Trainer(recipe, tmp_path), recipe, processor.config, clusters[:6], [], None)
    records = [record for item in clusters[6:] for record in model.judge(item.cluster)]
    assert [record["label"] for record in records] == ["CT+"] * 3 + ["CT-"] * 3
    assert [number for number, record in enumerate(records) if record["hallucination"] > 0.5] == [3, 4]


def test_answers():
    assert Answer.of({"label": "CT+", "truth": "false"}) == ("CT+", "CT-", True)
    assert Answer.of({"label": "PS+", "truth": "false"}) == ("PS+", "CT-", False)
    forged = {"label": "CT-", "truth": "true", "synthetic": True, "hallucinated": True, "method": "rewrite"}
    assert Answer.of(forged) == ("CT-", "CT-", True)
    assert faults_of(forged) == pytest.approx([math.nan, math.nan, 1, math.nan], nan_ok=True)
    assert (verdict_of(forged, tallies=False), verdict_of(forged, tallies=True)) == ([0, 1, 0, 0, 0], [0] * 5)
    rows = [{"id": "1095-c", "cluster": "c"}, {"id": "1095", "cluster": "c"}, {"id": "7", "truth": "unknown"}]
    assert learnable(rows) == rows[1:2]
