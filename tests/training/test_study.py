import json
import random
import shutil

import pytest
import yaml
from datasets import Dataset

from hsan.benchmarks.study import runs
from hsan.benchmarks.study.__main__ import main
from hsan.benchmarks.study.plan import PLAN, Claim, read_plan
from hsan.benchmarks.study.scores import Scores, mean_f1
from hsan.evaluate_defi.evaluate_defi import defi_scores
from hsan.evaluate_defi.results import read_results
from hsan.runtime.names import PACKAGE
from hsan.training import data

THREE = ["CT+", "CT-", "PS+"]


def flat(settings, prefix=""):
    if not isinstance(settings, dict):
        return {prefix: settings}
    return {k: v for name, value in settings.items() for k, v in flat(value, f"{prefix}.{name}").items()}


def test_every_ablation_and_baseline_is_in_a_table_and_an_ablation_changes_one_setting():
    plan = read_plan()
    used = {plan.systems[name].recipe for table in plan.tables.values() for name in table.needed}
    folders = "paper/ablations", "paper/trucidator", "baselines"
    known = {f"recipes/{f}/{path.name}" for f in folders for path in (PACKAGE / "recipes" / f).glob("*.yaml")}
    assert {path.split("/")[-1] for path in known - used} == {"base.yaml", "cls.yaml", "less-source.yaml"}

    def settings(name):
        return flat(plan.recipe(plan.systems[name], plan.corpora["rumours"]).model_dump()).items()

    full = settings("HSAN Ext + TL")
    for name in plan.tables["ablations"].systems:
        if not name.startswith("HSAN"):
            assert len([item for item in settings(name) if item not in full]) == 1, name


def test_the_score_is_macf_where_its_labels_occur():
    rng = random.Random(0)
    predictions, gold = rng.choices([*THREE, "Uu"], k=50), rng.choices(THREE, k=50)
    assert mean_f1(predictions, gold) == pytest.approx(defi_scores(predictions, gold)["macro_f1"])
    assert mean_f1(["CT+", "Uu"], ["CT+", "Uu"]) == 1


def test_a_claim_is_judged_whichever_way_it_falls():
    right, wrong = "012" * 20, "120" * 20
    seeds = {"good": [right] * 3, "twin": [right] * 3, "bad": [wrong] * 3, "lucky": [right, right, wrong]}
    scores = Scores([{"label": label} for label in THREE * 20], seeds)

    def verdict(ahead, *behind, each=False):
        lead, rival = scores.judge(Claim(text="", ahead=[ahead], behind=behind, each=each))
        return lead.verdict, rival

    assert verdict("good", "bad") == ("held", None)
    assert verdict("bad", "good") == ("reversed", None)
    assert verdict("good", "lucky") == ("not shown", None)  # one seed's failure is not enough
    assert verdict("good", "bad", "twin") == ("held", None)
    assert verdict("good", "bad", "twin", each=True) == ("not shown", "twin")
    assert scores.judge(Claim(text="", ahead=["good"], behind=["absent"])) is None


def test_a_study_runs_each_kind_of_system_and_resumes(rows, nli_backbone, tmp_path, monkeypatch, capsys):
    def load_stand_in(name, folder, **options):
        questions = [
            {"id": str(n), "question": "What opened?", "context": f"The port opened on day {n}."}
            | {"answer_start": 4, "answer_text": "port"}
            for n in range(20)
        ]
        truths = [row | {"cluster": row["event"], "truth": str(n < 10).lower()} for n, row in enumerate(rows)]
        found = Dataset.from_list(questions if name == "squad" else truths)
        return dict.fromkeys(("train", "validation", "test"), found)

    monkeypatch.setattr(data, "load_corpus", load_stand_in)
    plan = yaml.safe_load(PLAN.read_bytes())
    plan["corpora"]["rumours"]["encoder"] = str(nli_backbone)
    for kind in "documents", "trucidator":
        plan["overrides"][kind].append("target.epochs=2")
    claim = {"text": "Transfer helps", "ahead": ["BERT-MRC + TL"], "behind": ["HSAN Ext"]}
    tables = {
        "one": {"systems": ["BERT-MRC + TL"], "claims": [claim]},
        "curve": {"curves": {"HSAN Ext + TL": "HSAN Ext"}, "sizes": [4]},
        "clusters": {"systems": ["Trucidator"]},
    }
    plan |= {"seeds": [0, 1], "learning_rates": [0.01], "state_size": 16, "source_size": 4, "tables": tables}
    (tmp_path / "plan.yaml").write_text(yaml.safe_dump(plan))
    options = f"--plan {tmp_path}/plan.yaml --corpus rumours --data-dir . --output-dir {tmp_path}/out".split()

    main([*tables, *options, "--results", str(tmp_path / "results")])
    first = capsys.readouterr()
    assert "Transfer helps" in first.out and first.err.count("validation") == 8
    assert "Source questions" in (tmp_path / "out/curve.svg").read_text()
    [result] = read_results([tmp_path / "results"])
    assert result.model.title == "BERT-MRC + TL, small frozen encoder (reimplementation)"

    # A lost run comes out the same, from the stored states and source stage alone.
    path = next(p for p in tmp_path.glob("out/*/runs/*/run.json") if 'accuracy":null' not in p.read_text())
    lost = json.loads(path.read_text())
    shutil.rmtree(path.parent)
    monkeypatch.setattr(runs, "AutoModel", None)
    main([*tables, *options])
    second = capsys.readouterr()
    assert second.out == first.out and second.err.count("validation") == 1
    assert json.loads(path.read_text()) | {"seconds": 0} == lost | {"seconds": 0}

    with pytest.raises(SystemExit):
        main(["tabel", *options])
    assert "no table 'tabel', only: clusters, curve, one" in capsys.readouterr().err
