import json
import os
import random
import shutil

import pytest
from huggingface_hub import ModelCard

from hsan.commands.main import main
from hsan.dataset_scripts.corpus import SPLITS
from hsan.evaluate_defi.results import read_results
from hsan.hub import export


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"content of {name}")


def copy_export(source, target):
    """The large files are linked, so a test may delete them but not write to them."""

    def copy(file, to):
        (os.link if file.endswith(".safetensors") else shutil.copy)(file, to)

    return shutil.copytree(source, target, copy_function=copy)


@pytest.fixture
def model(exports, tmp_path):
    return copy_export(exports / "hsan", tmp_path / "model")


@pytest.fixture
def dataset(tmp_path):
    """A card as `hsan dataset` writes it, in short."""
    folder = tmp_path / "dataset"
    write(folder, *(f"{split}.parquet" for split in SPLITS))
    (folder / "README.md").write_text("---\nhsan:\n  corpus: mine\n  permits_sharing: true\n---\n")
    return folder


@pytest.mark.parametrize("name", ["hsan", "trucidator"])
def test_an_export_goes_whole_and_private_and_names_no_local_path(hub, publish, exports, name):
    result = publish(exports / name, "user/name")
    repo = hub.repos["model", "user/name"]
    assert (result.status, repo.private) == (0, True)
    assert repo.files == files_in(exports / name)
    assert result.listed == sorted(repo.files)
    assert f"published to {hub.url}/user/name (private)" in result.err
    assert not [file for file, content in repo.files.items() if str(exports.parent).encode() in content]


def test_only_the_models_own_files_go(hub, publish, model):
    write(model, ".eval_results/rumours-test.yaml", "onnx/model.onnx", "onnx/model.onnx_data")
    write(model, "handler.py")
    own = files_in(model)
    write(model, ".env", ".git/config", "training.json", "checkpoints/last/model.safetensors", "my_keys.py")
    write(model, "onnx/notes.txt", ".eval_results/.draft.yaml", "train.parquet", "old.safetensors")
    (model / "home").symlink_to(model.parent)
    result = publish(model, "user/name")
    assert hub.repos["model", "user/name"].files == own
    assert "'.env'" in result.err and "'checkpoints/'" in result.err and "'onnx/notes.txt'" in result.err


@pytest.mark.parametrize("seed", range(5))
def test_stray_files_never_change_the_list(publish, exports, tmp_path, seed):
    folder, rng = copy_export(exports / "trucidator", tmp_path / "model"), random.Random(seed)
    own = sorted(files_in(folder))
    for _ in range(30):
        place = rng.choice(["", "reader/", "onnx/", "checkpoints/", "reader/onnx/"])
        stem = rng.choice(["model_old", "config.local", ".config", "tokenizer copy", "秘密", "modeling_x"])
        write(folder, place + stem + rng.choice([".json", ".py", ".safetensors", ".txt", ".md", ""]))
    assert publish(folder, "user/name", "--dry-run").listed == own


@pytest.mark.parametrize("link", ["LICENSE", ".eval_results"])
def test_a_link_in_the_place_of_a_file_or_folder_is_refused(hub, publish, model, tmp_path, link):
    write(tmp_path, "elsewhere/LICENSE", "elsewhere/.eval_results/keys.yaml")
    (model / link).symlink_to(tmp_path / "elsewhere" / link)
    result = publish(model, "user/name")
    assert (result.status, hub.requests) == (2, [])
    assert "is behind a link" in result.err


def test_a_dry_run_contacts_nobody_and_the_folder_itself_may_be_a_link(hub, publish, model, tmp_path):
    (tmp_path / "latest").symlink_to(model)
    result = publish(tmp_path / "latest", "user/name", "--dry-run")
    assert (result.status, result.listed, hub.requests) == (0, sorted(files_in(model)), [])


def test_a_training_folder_must_be_exported_first(hub, publish, tiny_folder):
    result = publish(tiny_folder, "user/name")
    assert (result.status, hub.requests) == (2, [])
    assert f"hsan export NEW_DIR --model {tiny_folder}" in result.err


def test_a_folder_that_names_a_local_backbone_must_be_exported_first(hub, publish, model):
    config = json.loads((model / "config.json").read_bytes())
    (model / "config.json").write_text(json.dumps(config | {"backbone_name": str(model.parent)}))
    assert ("hsan export NEW_DIR" in publish(model, "user/name").err, hub.requests) == (True, [])


def test_the_shipped_card_shows_the_scores_of_the_result_files(
    tiny_folder, tmp_path, monkeypatch, hub, publish
):
    result = next(result for result in read_results() if result.model.name == "default")
    result.scores["macro_f1"], result.data.labels = 0.4321, ["CT+", "CT-", "PS+", "PS-"]
    monkeypatch.setattr(export, "read_results", lambda: [result])
    monkeypatch.setattr(export, "is_shipped", lambda folder: True)
    export.export_repository(shutil.copytree(tiny_folder, tmp_path / "default"), tmp_path / "exported")
    assert publish(tmp_path / "exported", "user/name").status == 0
    card = ModelCard(hub.repos["model", "user/name"].files["README.md"].decode())
    [line] = [line for line in card.text.splitlines() if result.data.title in line and "43.2 (" in line]
    assert line.count("no rows") == 1 and "<!--" not in card.text
    assert [entry.metric_value for entry in card.data.eval_results if entry.metric_type == "macro_f1"] == [
        0.4321
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", None, "lacks model.safetensors"),
        ("README.md", None, "not a whole repository"),
        ("labels.py", None, "labels.py: No such file"),
        ("config.json", None, "neither a model nor a dataset"),
        ("config.json", b"{", "not valid JSON"),
        ("config.json", b"[]", "not a model's configuration"),
        ("config.json", b"{}", "neither an HSAN nor a Trucidator"),
        ("README.md", b"---\n[\n---\n", "cannot read the card"),
        ("README.md", b"\xff", "cannot read the card"),
    ],
)
def test_a_damaged_export_is_refused(hub, publish, model, name, content, message):
    (model / name).unlink()
    if content:
        (model / name).write_bytes(content)
    result = publish(model, "user/name")
    assert (result.status, hub.requests) == (2, [])
    assert message in result.err


@pytest.mark.parametrize("repo", ["name", "a/b/c", "user/two words", "user/"])
def test_a_bad_repository_name_is_refused(hub, publish, dataset, repo):
    assert (publish(dataset, repo).status, hub.requests) == (2, [])


def test_a_public_repository_is_written_only_on_request(hub, publish, dataset):
    repo = hub.add("dataset", "user/name", private=False)
    result = publish(dataset, "user/name")
    assert (result.status, repo.files, hub.blobs) == (2, {}, {})
    assert "give --public" in result.err
    assert publish(dataset, "user/name", "--public").status == 0
    assert repo.files == files_in(dataset)


def test_public_makes_a_new_repository_public_but_not_an_old_one(hub, publish, dataset):
    publish(dataset, "user/new", "--public")
    assert not hub.repos["dataset", "user/new"].private
    old = hub.add("dataset", "user/old", private=True, files={"notes.md": b"kept"})
    result = publish(dataset, "user/old", "--public")
    assert old.private and old.files["notes.md"] == b"kept"
    assert "stays so" in result.err and "not replaced: 'notes.md'" in result.err


def test_a_built_corpus_goes_only_if_its_licence_permits(hub, publish, tmp_path):
    (tmp_path / "mine.csv").write_text("event,document,label\nIt rains,It rained.,CT+\n")
    folder = tmp_path / "built"
    assert main(["dataset", "table", "--data-dir", str(tmp_path / "mine.csv"), "-o", str(folder)]) == 0
    result = publish(folder, "user/name")
    assert (result.status, hub.requests) == (2, [])
    assert "does not permit sharing" in result.err

    card = folder / "README.md"
    card.write_text(card.read_text().replace("permits_sharing: false", "permits_sharing: true"))
    own = files_in(folder)
    assert "eval.yaml" in own
    write(folder, "raw.parquet", ".env")
    assert publish(folder, "user/name").status == 0
    assert hub.repos["dataset", "user/name"].files == own


@pytest.mark.parametrize("card", ["", "---\nhsan: yes\n---\n", "---\nhsan: {permits_sharing: 'no'}\n---\n"])
def test_unclear_terms_do_not_permit_sharing(hub, publish, dataset, card):
    (dataset / "README.md").write_text(card)
    assert (publish(dataset, "user/name").status, hub.requests) == (2, [])


def test_a_wrong_token_gives_the_fix_and_is_not_shown(publish, dataset, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_expired")
    result = publish(dataset, "user/name")
    assert result.status == 2
    assert "hf auth login" in result.err and "hf_expired" not in result.err


def test_a_failed_upload_commits_nothing(hub, publish, dataset):
    hub.disk_is_full = True
    result = publish(dataset, "user/name")
    assert (result.status, hub.repos["dataset", "user/name"].files) == (2, {})
    assert "could not publish to user/name" in result.err


def test_a_hub_that_is_down_gives_a_message(hub, publish, dataset):
    hub.shutdown()
    hub.server_close()
    result = publish(dataset, "user/name")
    assert result.status == 2
    assert f"could not publish to user/name at {hub.url}" in result.err
