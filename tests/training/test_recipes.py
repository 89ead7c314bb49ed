import pytest
from datasets import Dataset

from hsan.baselines.networks import network_class
from hsan.commands.main import main
from hsan.dataset_scripts import get_corpus, load_corpus
from hsan.runtime.names import PACKAGE
from hsan.training import data
from hsan.training.recipe import BaselineRecipe, TrucidatorRecipe, read_recipe
from hsan.training.train_baseline import train_baseline
from hsan.training.train_hsan import train_hsan
from hsan.training.train_trucidator import train_trucidator

RECIPES = PACKAGE / "recipes"
FRAGMENTS = {"base.yaml", "transfer.yaml"}
TESTED_APART = {"chooser.yaml"}
CHOICE_BUILDERS = ("race", "dream", "cmrc2017")


@pytest.fixture(scope="module")
def tagged():
    return load_corpus("frames_tagged")["validation"]


def test_a_recipe_extends_others_and_takes_overrides():
    recipe = read_recipe(
        "recipes/paper/en/mch-race.yaml", ["source.data.0.limit=9", "--target.learning-rate", "1e-3"]
    )
    assert (recipe.config["head"], recipe.config["prompt"], recipe.source.epochs) == ("mch-sep", "paper", 2)
    assert (recipe.source.data[0].limit, recipe.target.learning_rate) == (9, 0.001)


@pytest.mark.parametrize("path", sorted(RECIPES.glob("paper/[ez][nh]/*.yaml")), ids=lambda path: path.stem)
def test_the_papers_model_has_a_source_adapter_only_if_it_is_trained(path):
    recipe = read_recipe(path)
    assert recipe.config["use_source_adapter"] == (recipe.source is not None)


@pytest.mark.parametrize("text", ["${oc.env:HOME}", "${seed}/a", "a${b", "${...}", r"C:\${x}\\${y}\z"])
def test_a_value_is_never_interpolated(tmp_path, text):
    (tmp_path / "base.yaml").write_text(f"seed: 1\ndata_dir: '{text}'\ntarget: {{data: [{{limit: 1}}]}}")
    (tmp_path / "recipe.yaml").write_text(f"extends: base.yaml\nbackbone: '{text}'")
    recipe = read_recipe(tmp_path / "recipe.yaml", [f"target.data.0.path={text}"])
    assert recipe.data_dir == recipe.backbone == recipe.target.data[0].path == text


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("target.epocs=3", "target.epocs: no such setting"),
        ("config.use_hygatt=false", "config.use_hygatt: no such setting"),
        ("config.num_spans=two", "config.num_spans: expected"),
        ("config.num_spans=0", "num_spans must be at least 1"),
        ("config.head=span", "head must be 'ext', 'mch' or 'mch-sep'"),
        ("config={head: mch-sep, prompt: pair}", "needs prompt 'paper'"),
        ("target.epochs=0", "target.epochs: input should be greater than 0"),
        ("seed.x.y=1", "seed: input should be a valid integer"),
        ("target.data.0.corpus=squid", "unknown corpus 'squid'"),
        ("save=adapter", "use save=merged"),
        ("config.readout_activation=foo", "'foo' is unknown"),
        ("target.data.0={corpus: written_questions, limit: 2}", "has no factuality label"),
        ("calibration=[{corpus: written_questions, limit: 2}]", "has no factuality label"),
        ("--folds=999", "cannot make 999 folds"),
        ("--folds=2", "cannot make 2 folds"),
        ("target.data.9.limit=1", "target.data[9]: list index out of range"),
        ("epochs", "write it as name=value"),
    ],
)
def test_a_mistake_is_named(tmp_path, capsys, override, message):
    assert main(["train", "recipes/smoke.yaml", "--output-dir", str(tmp_path), override]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "path",
    [
        str(path.relative_to(RECIPES))
        for path in sorted(RECIPES.rglob("*.yaml"))
        if path.name not in FRAGMENTS | TESTED_APART
    ],
)
def test_every_recipe_trains_for_a_few_steps(
    parser, path, rows, tagged, tiny_folder, nli_backbone, tmp_path, monkeypatch
):
    """On a tiny model, with each corpus replaced by a few rows in its format."""
    question = {"id": "q", "question": "What opened?", "context": "The port opened."}

    def load_stand_in(name, folder, **options):
        corpus = get_corpus(name)
        corpus.settings(options)
        if corpus.builder.startswith(("tagged", "event_words")):
            return {split: tagged.select(range(4)) for split in ("train", "validation")}
        if corpus.builder.startswith(CHOICE_BUILDERS):
            found = [question | {"options": ["A port", "A school"], "answer": 0}]
        elif corpus.builder.startswith(("squad", "mrqa", "cmrc2018", "model_labelled.Questions")):
            found = [question | {"answer_start": 4, "answer_text": "port"}]
        else:
            found = [
                row | {"cluster": row["event"], "summary": row["event"], "faithful": True}
                for row in rows[:10]
            ]
        return dict.fromkeys(("train", "validation", "test"), Dataset.from_list(found))

    monkeypatch.setattr(data, "load_corpus", load_stand_in)
    recipe = read_recipe(RECIPES / path, ["target.max_steps=2", "target.batch_size=4"])
    if isinstance(recipe, BaselineRecipe):
        recipe.backbone = str(nli_backbone)
        recipe.config |= {"adapter_size": 8, "num_heads": 2}
        recipe.network |= {"hidden_size": 16}
        if "english_parser" in network_class(recipe.system).Settings.model_fields:
            recipe.network |= {"english_parser": parser, "chinese_parser": parser}
        records = train_baseline(recipe, tmp_path).predict_rows(rows[:2])
        assert all("label" in record for record in records)
        return
    if isinstance(recipe, TrucidatorRecipe):
        recipe.reader, recipe.backend = str(tiny_folder), "torch"
        recipe.forgeries, recipe.scenarios = min(recipe.forgeries, 3), min(recipe.scenarios, 3)
        train_trucidator(recipe, tmp_path)
    else:
        if recipe.start_from:
            recipe.start_from = str(tiny_folder)
        else:
            recipe.backbone = str(nli_backbone)
            recipe.config |= {"adapter_size": 8, "num_heads": 2}
        for stage in recipe.target_stages.values():
            stage.teacher, stage.max_steps = stage.teacher and str(tiny_folder), 2
        if recipe.tagging:
            recipe.tagging = recipe.tagging.model_copy(update={"layer": 1, "size": 16, "max_steps": 2})
        train_hsan(recipe, tmp_path)
    assert main(
        ["predict", str(PACKAGE / "examples/articles.jsonl"), "--model", str(tmp_path), "--backend", "torch"]
    ) == (1 if recipe.config.get("languages") == ["en"] else 0)
