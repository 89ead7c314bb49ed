"""The default model on grids of plain sentences, whose events and speakers it was not trained on."""

from itertools import product

import pytest

import hsan
from hsan.runtime.names import DATA

ENGLISH = {
    "events": [
        ("the lighthouse", "toppled", "topple"),
        ("the baker", "emigrated", "emigrate"),
        ("the windmill", "burned", "burn"),
    ],
    "event": "{0} {1}",
    "forms": {
        "{0} {1}": "CT+",
        "{0} had {1}": "CT+",
        "{0} did not {2}": "CT-",
        "{0} had never {1}": "CT-",
        "{0} may have {1}": "PS+",
        "{0} had probably not {1}": "PS-",
    },
    "frames": ["{}.", "{}, the coastguard said.", "Surveyors said {}.", "According to the vicar, {}."],
}
CHINESE = {
    "events": [("灯塔", "倾倒"), ("面包师", "移民"), ("风车", "起火")],
    "event": "{0}{1}了",
    "forms": {
        "{0}{1}了": "CT+",
        "{0}已经{1}": "CT+",
        "{0}没有{1}": "CT-",
        "{0}从未{1}": "CT-",
        "{0}可能已经{1}": "PS+",
        "{0}不太可能{1}": "PS-",
    },
    "frames": ["{}。", "海岸警卫队表示，{}。", "据测绘员介绍，{}。"],
}
FILLER = (
    "The orchard gave a fair crop of pears. A new bench stands by the pond. Choir practice is at six. " * 8
)


@pytest.fixture(scope="module")
def model():
    return hsan.load()


def sentence(text):
    return text[0].upper() + text[1:]


@pytest.mark.parametrize("grid", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_neither_the_speaker_nor_the_tense_changes_the_label(model, grid):
    trained_on = "".join(path.read_text("utf-8") for path in (DATA / "frames").iterdir())
    assert not any(words[0] in trained_on for words in grid["events"])
    cases = [
        (sentence(grid["event"].format(*words)), sentence(frame.format(form.format(*words))), label)
        for words, (form, label), frame in product(grid["events"], grid["forms"].items(), grid["frames"])
    ]
    events, documents, _ = zip(*cases, strict=True)
    found = [record["label"] for record in model.predict(events, documents)]
    assert [case for case, label in zip(cases, found, strict=True) if label != case[2]] == []


@pytest.mark.parametrize(
    ("event", "document", "label"),
    [
        ("The ferry sails", "If the fog lifts, the ferry will sail.", "PS+"),
        ("Did the baker emigrate?", "Neighbours denied that the baker emigrated.", "CT-"),
        ("The glacier shrank", "The ice sheet has retreated by a mile, surveyors said.", "CT+"),
        ("灯塔倒了", "The lighthouse has not fallen.", "CT-"),
        ("Le boulanger a émigré", "Le boulanger n'a jamais émigré, selon sa fille.", "CT-"),
        (
            "The baker emigrated",
            f"The baker emigrated in May. {FILLER}His daughter called the story false.",
            "CT-",
        ),
        (
            "The baker emigrated",
            "The baker emigrated. Rumours said that the mill was sold. That was denied.",
            "CT+",
        ),
        ("The baker emigrated", FILLER, "Uu"),
    ],
    ids=[
        "condition",
        "question",
        "own words",
        "two languages",
        "French",
        "late verdict",
        "another's verdict",
        "absent",
    ],
)
def test_meaning_decides(model, event, document, label):
    assert model.predict(event, document)["label"] == label


def test_the_denial_is_the_first_evidence_with_its_cue_and_speaker(model):
    record = model.predict("The mill was sold", "Rumours said that the mill was sold. The vicar denied it.")
    spans = record["evidence"][0], record["cue"], record["said_by"]
    assert [span["text"] for span in spans] == ["The vicar denied it.", "denied", "The vicar"]


def test_the_speaker_of_another_sentence_is_not_credited(model):
    document = "The baker emigrated on Friday. She denied that the vicar had driven her away."
    record = model.predict("The baker emigrated", document)
    assert (record["label"], record["said_by"]) == ("CT+", None)
