import pytest
from huggingface_hub import DatasetCard

from hsan.commands.main import main
from hsan.dataset_scripts import load_corpus
from hsan.errors import HSANError
from hsan.labels import LABELS

FLIPPED = {"CT+": "CT-", "CT-": "CT+", "PS+": "PS-", "PS-": "PS+", "Uu": "Uu"}


def news(count, name="ferry", **columns):
    return [
        {"id": f"{name}{n}", "event": "It sank", "document": f"The {name} sank off Peru with {n} aboard."}
        | {"label": LABELS[n % 5], **columns}
        for n in range(count)
    ]


def test_generated_rows_are_marked_and_stay_with_their_originals(project):
    project.write([row | {"cluster": f"c{n % 3}"} for n, row in enumerate(news(40, truth="true"))])
    project.write(news(10, "barge", truth="false"), "validation")
    assert project.build("--rewrites", 0) == 0
    for split, count in (("train", 12), ("validation", 3)):
        real = {row["id"]: row for row in project.rows(split, "")}
        assert {(r["synthetic"], r["hallucinated"], r["original"]) for r in real.values()} == {
            (False, False, "")
        }
        assert all(row["label"] == row["stated"] for row in real.values())
        made = project.rows(split, "substitution")
        assert len(made) == count
        for row in made:
            original = real[row["original"]]
            assert "Peru" not in row["document"]
            assert row == original | {
                "id": f"{original['id']}~substitution",
                "document": row["document"],
                "label": FLIPPED[original["label"]],
                "hallucinated": True,
                "synthetic": True,
                "original": original["id"],
                "method": "substitution",
            }
    assert {row["cluster"] for row in project.rows()} == {"c0", "c1", "c2"}
    assert all(row["cluster"].startswith("validation-topic-") for row in project.rows("validation"))
    assert load_corpus("table", project.out)["train"].remove_columns("evidence").to_list() == project.rows()


def test_the_seed_decides(project):
    project.write(news(20))
    builds = []
    for seed in (1, 1, 2):
        project.build("--rewrites", 0, "--seed", seed)
        builds.append(project.rows())
    assert builds[0] == builds[1] != builds[2]


def test_test_documents_are_left_alone_unless_asked(project):
    project.write(news(10))
    project.write(news(10), "test")
    project.build("--rewrites", 0)
    assert (len(project.rows()), len(project.rows("test"))) == (10, 10)
    project.build("--rewrites", 0, "--generate-from", "train,test")
    assert (len(project.rows()), len(project.rows("test"))) == (13, 13)


def test_dlef_keeps_its_triggers_and_its_licence(project):
    sentence = '<sentence>Off Peru , 37 boats <event sentence_level_value="CT+">sank</event> .</sentence>'
    documents = "".join(
        f'<document id="d{n}" document_level_value="CT+">{sentence}<sentence>{n}</sentence></document>'
        for n in range(4)
    )
    (project.data / "english.xml").write_text(f"<all>{documents}</all>".replace("Off", "off"))
    assert project.build("--rewrites", 0, base="dlef") == 0
    rows = load_corpus("table", project.out)["train"]
    assert [r["document"][t["start"] : t["end"]] for r in rows for t in r["triggers"]] == ["sank"] * 5
    card = DatasetCard.load(project.out / "README.md")
    assert (card.data["hsan"]["licence"], card.data["hsan"]["permits_sharing"]) == ("not checked", False)
    assert "Qian et al." in card.text and "fabricated" in card.text


def test_chinese_is_not_given_to_the_default_model(project, capsys):
    project.write(
        [{"event": "渡轮沉没", "document": f"渡轮在秘鲁沉没{'！' * n}", "label": "CT+"} for n in range(10)]
    )
    assert project.build() == 0
    assert (len(project.rows(method="substitution")), len(project.rows())) == (3, 13)
    assert "writes Chinese): 7" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (news(1), ["--rewrites", -1], "--rewrites must be from 0"),
        (news(1), ["--generate-from", "dev"], "not 'dev'"),
        (news(1), ["--endpoint", "http://127.0.0.1/v1"], "--rewrite-model"),
        (news(1), ["--base", "factualusion"], "name the corpus to build on"),
        (news(1) * 2, [], "the id 'ferry0' repeats"),
        (news(1, synthetic=True), [], "synthetic rows already"),
    ],
)
def test_mistakes_are_named(project, capsys, rows, options, message):
    project.write(rows)
    assert project.build(*options) == 2
    assert message in capsys.readouterr().err
    assert not project.out.exists()


def test_the_base_must_be_labelled_and_the_options_are_factualusions(project, capsys):
    (project.data / "dev-v2.0.json").write_text("{}")
    assert project.build(base="squad") == 2
    assert "no factuality labels" in capsys.readouterr().err
    assert main(["dataset", "table", "--seed", "0"]) == 2
    assert "--seed is an option of factualusion" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"stated": "maybe"}, "unknown label 'maybe'"),
        ({"synthetic": "perhaps"}, "synthetic must be true or false"),
        ({"triggers": [{"start": 0, "end": 2}]}, "the triggers must be a list"),
        ({"triggers": [{"start": 0, "end": 99, "label": "CT+"}]}, "triggers from 0 to 99 is not a span"),
    ],
)
def test_a_table_checks_the_new_columns(project, columns, message):
    project.write(news(1, **columns))
    with pytest.raises(HSANError, match=message):
        load_corpus("table", project.data)
