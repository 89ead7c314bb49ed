import json

import datasets
import pytest


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "cache" / "downloads")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def write(data):
    """Write bytes, text or JSON under the data folder."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = data / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def write_squad(write):
    """Write a SQuAD file with a question for each (text, start) answer; None is unanswerable."""

    def write_squad(*answers, name="squad/dev-v2.0.json", context="The ferry left Oban. Oban was quiet."):
        qas = [
            {
                "id": f"q{number}",
                "question": "Where?",
                "is_impossible": answer is None,
                "answers": [{"text": answer[0], "answer_start": answer[1]}] if answer else [],
            }
            for number, answer in enumerate(answers)
        ]
        return write(name, {"data": [{"paragraphs": [{"context": context, "qas": qas}]}]})

    return write_squad
