import os
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from hsan.dataset_scripts import CORPORA, builder, load_corpus
from hsan.dataset_scripts.squad import SquadBuilder
from hsan.errors import HSANError


@pytest.fixture
def server(data, monkeypatch):
    """Serve the data folder on loopback, as SQuAD's public address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=data)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        urls = {"squad": f"http://127.0.0.1:{server.server_port}/squad"}
        monkeypatch.setitem(CORPORA, "squad", replace(CORPORA["squad"], urls=urls))
        yield server
        server.shutdown()


def test_a_public_corpus_downloads_once(server, write_squad):
    files = [write_squad(None, None, name="squad/train-v2.0.json"), write_squad(None)]
    assert load_corpus("squad").num_rows == {"train": 2, "validation": 1}
    for file in files:
        file.unlink()
    assert load_corpus("squad").num_rows == {"train": 2, "validation": 1}


def test_a_failed_download_names_the_address_and_the_files(server):
    with pytest.raises(HSANError, match=r"could not download http://127.*hold squad/train-v2\.0\.json"):
        load_corpus("squad")


def test_a_corpus_with_no_address_asks_for_its_files():
    with pytest.raises(HSANError, match=r"does not download itself.*race/RACE\.tar\.gz"):
        load_corpus("race")


@pytest.mark.parametrize("corpus", [c for c in CORPORA.values() if c.parts], ids=lambda c: c.name)
def test_missing_files_are_named_with_their_source(data, corpus):
    with pytest.raises(HSANError) as error:
        load_corpus(corpus.name, data)
    assert corpus.source in str(error.value)
    assert corpus.parts[0].files[0] in str(error.value)


def test_the_corpus_own_folder_serves_as_data_folder(data, write_squad):
    write_squad(None)
    assert load_corpus("squad", data / "squad").num_rows == {"validation": 1}


def test_a_changed_file_of_the_same_size_and_time_is_read_again(data, write_squad):
    stat = write_squad(("Oban", 15)).stat()
    assert load_corpus("squad", data)["validation"]["answer_start"] == [15]
    os.utime(write_squad(("Oban", 21)), ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert load_corpus("squad", data)["validation"]["answer_start"] == [21]


def test_the_cache_serves_until_the_code_changes(data, write, write_squad, monkeypatch):
    write_squad(None, None)
    code = write("package/dataset_scripts/joining.py", "old")
    monkeypatch.setattr(builder, "_PACKAGE", data / "package")
    assert len(load_corpus("squad", data)["validation"]) == 2
    questions = SquadBuilder.questions
    monkeypatch.setattr(SquadBuilder, "questions", lambda *args: list(questions(*args))[:1])
    assert len(load_corpus("squad", data)["validation"]) == 2
    code.write_text("new")
    assert len(load_corpus("squad", data)["validation"]) == 1


@pytest.mark.parametrize("content", ['{"data": [', "[]", '{"rows": []}', b"\xff\x00\xfe"])
def test_a_file_in_another_format_is_named(data, write, content):
    write("squad/dev-v2.0.json", content)
    with pytest.raises(HSANError, match=r"dev-v2\.0\.json: not in the expected format"):
        load_corpus("squad", data)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sqaud", {}, "unknown corpus 'sqaud': expected one of squad"),
        ("squad", {"language": "en"}, "squad has no option 'language'"),
        ("xquad", {"language": "fr"}, "no language 'fr': expected one of en, zh"),
    ],
)
def test_wrong_names_and_options(data, name, options, message):
    with pytest.raises(HSANError, match=message):
        load_corpus(name, data, **options)
