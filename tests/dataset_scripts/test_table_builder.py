import json

import pytest
from datasets import Dataset, DatasetDict

from hsan.dataset_scripts import load_corpus
from hsan.errors import HSANError

ROW = {"event": "It sank", "document": "It floats.", "label": "CT-"}


def jsonl(*changes):
    return "".join(json.dumps(ROW | change) + "\n" for change in changes)


def test_a_file_is_the_train_split(write):
    path = write("mine.csv", "\ufeffID,Claim,Document,Label\r\n007,NA,It floats.,ct−\r\n")
    assert load_corpus("table", path, event_column="claim")["train"].to_list() == [
        {"id": "007", "event": "NA", "document": "It floats.", "label": "CT-", "cluster": "", "evidence": []}
    ]


def test_a_folder_keeps_the_training_columns_that_any_split_fills(data, write):
    spans = [{"start": 3, "end": 9}]
    write("train.jsonl", jsonl({}, {"evidence": spans, "hallucinated": False, "truth": True}))
    write(
        "test.csv", 'event,document,label,evidence,hallucinated\nA,Bcd,Uu,"[{""start"":0,""end"":2}]",Yes\n'
    )
    splits = load_corpus("table", data)
    assert splits["train"]["evidence"] == [[], spans]
    assert splits["train"]["hallucinated"] == [None, False]
    assert splits["train"]["truth"] == [None, "true"]
    [row] = splits["test"]
    assert (row["evidence"], row["hallucinated"]) == ([{"start": 0, "end": 2}], True)
    assert "original" not in row


def test_saved_datasets(data):
    DatasetDict(validation=Dataset.from_list([ROW])).save_to_disk(data)
    assert load_corpus("table", data)["validation"]["event"] == ["It sank"]
    assert load_corpus("table", data / "validation")["train"]["event"] == ["It sank"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "maybe"}, "unknown label 'maybe'"),
        ({"document": " "}, "the document is blank"),
        ({"event": "x" * 2001}, ".*2,000"),
        ({"evidence": [{"start": 0, "end": 99}]}, "evidence from 0 to 99 is not a span"),
        ({"evidence": "It floats."}, "the evidence must be a list"),
        ({"hallucinated": "perhaps"}, "hallucinated must be true or false"),
    ],
)
def test_every_bad_row_is_named(write, change, message):
    with pytest.raises(HSANError, match=f" 2: {message}.* 4: {message}"):
        load_corpus("table", write("mine.jsonl", jsonl({}, change, {}, change)))
