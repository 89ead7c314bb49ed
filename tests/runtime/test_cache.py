import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors.torch import load_file, save_file

import hsan
from hsan.runtime import cache
from hsan.runtime.cache import MANIFEST, cached


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write(draft):
    (draft / "weights").write_bytes(b"1234" * 100_000)


def folders(root):
    return {path for path in root.iterdir() if path.is_dir()}


def test_an_entry_is_built_once_by_runs_that_start_together(root, tmp_path):
    drafts = []

    def start(_):
        entry = cached("kind", tmp_path, ["key"], lambda draft: (drafts.append(draft), write(draft)))
        return (entry / "weights").stat().st_size

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(start, range(4))) == [400_000] * 4
    assert len(drafts) == 1


@pytest.mark.parametrize("name", ["weights", MANIFEST])
@pytest.mark.parametrize(
    "damage", [None, b"", b"[1]", bytes(400_000)], ids=["gone", "empty", "other", "zeros"]
)
def test_a_damaged_entry_heals(root, tmp_path, name, damage):
    entry = cached("kind", tmp_path, ["key"], write)
    whole = (entry / name).read_bytes()
    (entry / name).unlink() if damage is None else (entry / name).write_bytes(damage)
    assert (cached("kind", tmp_path, ["key"], write) / name).read_bytes() == whole


def test_superseded_entries_go_and_nothing_else_does(root, tmp_path):
    kept = {cached("kind", tmp_path / "other", ["a"], write), cached("other", tmp_path, ["a"], write)}
    unused = cached("kind", tmp_path / "forgotten", ["b"], write)
    cached("kind", tmp_path, ["old weights"], write)
    for name in f"{'a' * 24}/onnx-int8", ".hsan-killed", f"{'b' * 24}/photos", f"kind-{'c' * 24}", "notes":
        (root / name).mkdir(parents=True)
    mine = {root / ("b" * 24), root / f"kind-{'c' * 24}", root / "notes"}
    for path in unused, root / ".hsan-killed", *mine:
        os.utime(path, (0, 0))
    new = cached("kind", tmp_path, ["new weights"], write)
    assert folders(root) == {new, *kept, *mine}


def test_a_new_commit_of_a_hub_model_supersedes_the_last(root, tmp_path):
    entries = [cached("kind", tmp_path / "snapshots" / (commit * 40), [commit], write) for commit in "ab"]
    assert folders(root) == {entries[1]}


@pytest.mark.parametrize(
    "code", ["layers_hsan.py", "encoding_hsan.py", "runtime/onnx_int8.py", "runtime/probes.json"]
)
def test_the_key_covers_our_code(root, tmp_path, monkeypatch, code):
    (tmp_path / "runtime").mkdir()
    shutil.copy(cache.PACKAGE / code, tmp_path / code)
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    before = cached("kind", tmp_path, ["key"], write)
    (tmp_path / code).write_text("changed")
    assert cached("kind", tmp_path, ["key"], write) != before


def test_retrained_weights_take_the_place_of_the_old_and_anyone_can_read_them(root, own_copy):
    mask = os.umask(0o022)
    try:
        hsan.load(own_copy, "onnx-int8")
    finally:
        os.umask(mask)
    (old,) = folders(root)
    assert all(path.stat().st_mode & stat.S_IROTH for path in (old, *old.iterdir()))

    lora = own_copy / "lora/adapter_model.safetensors"
    save_file({name: -weight for name, weight in load_file(lora).items()}, lora)
    hsan.load(own_copy, "onnx-int8")
    (new,) = folders(root)
    assert new != old


def test_without_a_cache_the_answers_are_the_same(adapter, tmp_path, monkeypatch, caplog):
    expected = hsan.load(adapter, "onnx-int8").predict("It opened", "It did not open.")
    (tmp_path / "file").touch()
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path / "file"))
    assert hsan.load(adapter, "onnx-int8").predict("It opened", "It did not open.") == expected
    assert "the cache cannot be written" in caplog.text
