import hashlib
import os
import stat

import pytest

from hsan.disk import digest, replacing


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def umask():
    old = os.umask(0o022)
    yield
    os.umask(old)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "a.txt"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert target.read_text() == "old" and list(tmp_path.iterdir()) == [target]


@pytest.mark.skipif(os.name != "posix", reason="modes")
def test_new_files_get_the_usual_rights_and_a_private_one_stays_private(tmp_path, umask):
    with replacing(tmp_path / "model") as draft:
        draft.mkdir(0o700)
        (draft / "weights").touch(0o600)
    assert (mode(tmp_path / "model"), mode(tmp_path / "model/weights")) == (0o755, 0o644)

    private = tmp_path / "private"
    private.touch(0o600)
    with replacing(private) as draft:
        draft.write_text("new")
        assert mode(draft.parent) == 0o700
    assert mode(private) == 0o600


def test_a_folder_that_exists_stays_and_takes_the_entries(tmp_path):
    (tmp_path / "lora").mkdir()
    for name in ("notes", "config", "lora/old"):
        (tmp_path / name).write_text("old")
    before = tmp_path.stat().st_ino
    with replacing(tmp_path) as draft:
        (draft / "lora").mkdir(parents=True)
        for name in ("config", "lora/new"):
            (draft / name).write_text("new")
    files = {p.relative_to(tmp_path).as_posix(): p.read_text() for p in tmp_path.rglob("*") if p.is_file()}
    assert files == {"notes": "old", "config": "new", "lora/new": "new"}
    assert tmp_path.stat().st_ino == before


def test_a_digest_is_the_sha256_that_stored_results_hold(tmp_path):
    (tmp_path / "a").write_bytes(b"content")
    expected = hashlib.sha256("港b".encode() + hashlib.sha256(b"content").digest())
    assert digest(["港", b"b", tmp_path / "a"]) == expected.hexdigest()
