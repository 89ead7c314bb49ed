import re
import subprocess
import sys

import datasets
import pytest
from huggingface_hub import DatasetCard

from hsan.commands.main import main
from hsan.dataset_scripts import CORPORA

TABLE = "event,document,label\nIt sank,It floats.,CT-\nIt sank,It may sink.,PS+\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def build(name, data_dir, out):
    return main(["dataset", name, "--data-dir", str(data_dir), "-o", str(out)])


def test_list(capsys):
    assert main(["dataset", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [*CORPORA, "factualusion"]


def test_listing_imports_nothing_heavy(tmp_path):
    code = "import sys, hsan.commands.main as m; m.main(); print({'datasets', 'torch'} & set(sys.modules))"
    output = subprocess.check_output(
        [sys.executable, "-c", code, "dataset", "--list"], cwd=tmp_path, text=True
    )
    assert output.splitlines()[-1] == "set()"


def test_the_output_loads_with_no_script_and_has_a_card(write, out):
    assert build("table", write("mine.csv", TABLE), out) == 0
    assert datasets.load_dataset(str(out))["train"]["label"] == ["CT-", "PS+"]
    card = DatasetCard.load(out / "README.md")
    assert card.data["hsan"]["permits_sharing"] is False
    assert "| split | rows | CT+ | CT- | PS+ | PS- | Uu |" in re.sub(" +", " ", card.text)
    assert "| train | 2 | 0 | 1 | 1 | 0 | 0 |" in re.sub(" +", " ", card.text)


def test_the_card_has_licence_credit_and_repairs(data, write_squad, out, capsys):
    write_squad(("Oban", 14))
    assert build("squad", data, out) == 0
    card = DatasetCard.load(out / "README.md")
    assert (card.data["license"], card.data["hsan"]["permits_sharing"]) == ("cc-by-sa-4.0", True)
    assert "Credit: Rajpurkar" in card.text
    assert "nearest occurrence (1): q0" in card.text
    assert "nearest occurrence (1): q0" in capsys.readouterr().err


def test_a_new_build_replaces_the_old_and_a_failed_one_does_not(data, write, out):
    write("train.csv", TABLE)
    test = write("test.csv", TABLE)
    build("table", data, out)
    assert datasets.load_dataset(str(out)).num_rows == {"train": 2, "test": 2}
    test.unlink()
    write("train.csv", TABLE.replace("PS+", "Uu"))
    assert build("table", data, out) == 0
    write("train.csv", TABLE.replace("PS+", "maybe"))
    assert build("table", data, out) == 2
    assert sorted(path.name for path in out.iterdir()) == ["README.md", "eval.yaml", "train.parquet"]
    assert datasets.load_dataset(str(out))["train"]["label"] == ["CT-", "Uu"]


def test_the_input_is_never_replaced(write, out, capsys):
    build("table", write("mine.csv", TABLE), out)
    assert build("table", out, out) == 2
    assert "holds the input" in capsys.readouterr().err


def test_another_readme_is_never_replaced(data, write, capsys):
    readme = write("project/README.md", "Mine")
    assert build("table", write("mine.csv", TABLE), readme.parent) == 2
    assert "was not written by `hsan dataset`" in capsys.readouterr().err
    assert readme.read_text() == "Mine"
