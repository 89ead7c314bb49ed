import pytest

from hsan.dataset_scripts import load_corpus
from hsan.errors import HSANError

ENGLISH = """<?xml version="1.0" encoding="UTF-8"?>
<any><set><document id="E1" document_level_value="CT-">
<sentence id="1">The long_awaited port may <event id="1" sentence_level_value="PS+">open</event> .</sentence>
<sentence id="2">-EOP- .</sentence>
<sentence id="3">Ships &amp; crews wait .</sentence>
<sentence id="4">`` It wo n't <event id="2" sentence_level_value="ct-"> reopen </event>
, '' Kim said .</sentence>
<sentence id="5">Never <event id="3" sentence_level_value="CT-">reopen</event></sentence>
</document>
<document id="E2" document_level_value="CT+"><sentence id="1">Calm .</sentence></document></set></any>
"""
CHINESE = """<a><b><document id="C1" document_level_value="PS+">
<sentence id="1">港口 可能 在 5 月 <event id="1" sentence_level_value="PS+">重开</event> 。</sentence>
<sentence id="2">-EOP-.</sentence></document></b></a>"""


def texts(row, column):
    return [row["document"][span["start"] : span["end"]] for span in row[column]]


def test_english_is_detokenised_around_its_triggers(data, write, caplog):
    write("dlef/english.xml", ENGLISH)
    [row] = load_corpus("dlef", data)["train"]
    first, denial = "The long-awaited port may open.", "“It won't reopen,” Kim said."
    assert row["document"] == f"{first}\nShips & crews wait. {denial} Never reopen"
    assert (row["id"], row["event"], row["label"], row["cluster"]) == ("E1", "reopen", "CT-", "")
    assert texts(row, "triggers") == ["open", "reopen", "reopen"]
    assert [trigger["label"] for trigger in row["triggers"]] == ["PS+", "CT-", "CT-"]
    assert texts(row, "evidence") == [first, denial, "Never reopen"]
    assert "no trigger (1): E2" in caplog.text


def test_chinese_is_unspaced(data, write):
    write("dlef/chinese.xml", CHINESE)
    [row] = load_corpus("dlef", data, language="zh")["train"]
    assert (row["document"], texts(row, "triggers")) == ("港口可能在5月重开。", ["重开"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><a>&y;</a>', "DOCTYPE is refused"),
        ("<a>\n<b></a>", "line 2: broken XML"),
        (CHINESE.replace('"PS+">\n', '"maybe">\n'), "document C1: unknown label 'maybe'"),
        ("<a/>", "no rows"),
    ],
)
def test_bad_xml_is_explained(write, content, message):
    with pytest.raises(HSANError, match=message):
        load_corpus("dlef", write("mine.xml", content))


def test_eb_dlef_points_at_its_evidence(write, caplog):
    entry = {
        "event": "The port reopened",
        "factuality": "CT-",
        "all sentences": ["Ships wait.", "-EOP- .", "It is shut.", "Rain fell."],
        "evidential sentences": ["It is shut.", "Not there."],
    }
    [row] = load_corpus("eb_dlef", write("mine.json", {"d1": entry}))["train"]
    assert row == {
        "id": "d1",
        "event": "The port reopened",
        "document": "Ships wait.\nIt is shut. Rain fell.",
        "label": "CT-",
        "cluster": "",
        "evidence": [{"start": 12, "end": 23}],
    }
    assert "not a sentence of its document (1): d1" in caplog.text


def test_an_event_can_be_given_by_its_trigger(data, write):
    write("dlef/english.xml", ENGLISH)
    [row] = load_corpus("dlef_triggers", data)["train"]
    assert (row["document"][row["start"] : row["end"]], row["event"], row["label"]) == ("open", "open", "CT-")
