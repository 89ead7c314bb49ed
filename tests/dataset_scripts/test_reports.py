import json

from hsan.dataset_scripts import load_corpus


def splits(tmp_path, name, file, entries, column):
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("\n".join(map(json.dumps, entries)))
    return {split: list(rows[column]) for split, rows in load_corpus(name, tmp_path).items()}


def test_both_stories_of_a_topic_share_a_split(tmp_path):
    entries = [
        {"id": name, "cluster": name, "document": "A dam burst."} for name in ("4ecb", "4ecbplus", "14ecb")
    ]
    found = splits(tmp_path, "ecb_stories", "ecb/articles.jsonl", entries, "cluster")
    assert found == {"train": ["14ecb"], "test": ["4ecb", "4ecbplus"]}


def test_incidents_have_no_train_split(tmp_path):
    report = {"id": "a", "source": "post.example", "date": "2024-05-01", "document": "A dam burst."}
    entries = [report | {"cluster": name} for name in "abcdefgh" * 2]
    found = splits(tmp_path, "incidents", "incidents/reports.jsonl", entries, "cluster")
    assert list(found) == ["validation", "test"] and not set(found["validation"]) & set(found["test"])


def test_a_sentence_is_faithful_by_majority(tmp_path):
    sentences = [
        {"sentence": "A dam burst.", "responses": [{"response": vote} for vote in votes.split()]}
        for votes in ("yes no yes", "no no yes")
    ]
    entries = [{"article": "A dam burst.", "summary_sentences": sentences}]
    assert splits(tmp_path, "qags", "qags/xsum.jsonl", entries, "faithful") == {"train": [True, False]}
