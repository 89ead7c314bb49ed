import json

import pytest

from hsan.dataset_scripts import load_corpus


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def words(row):
    return [row["document"][event["start"] : event["end"]] for event in row["events"]]


def scored(text, word, score):
    place = text.split().index(word)
    return {"text": text, "idx": 0, "targets": [{"span1": [place, place + 1], "label": score}]}


@pytest.mark.parametrize(
    ("text", "score", "labels"),
    [
        ("They did go .", 2.6, ["CT+"]),
        ("They did n't go .", -3, ["CT-"]),
        ("They want to go .", -2.2, ["PS+", "Uu"]),
        ("They will go .", -2.2, None),
        ("They did go , I guess .", 0.4, None),
    ],
)
def test_uds_scores_narrow_the_label_down(data, write, text, score, labels):
    write("uds_ih2/train.jsonl", lines(scored(text, "go", score)))
    [row] = load_corpus("uds_ih2", data)["train"]
    assert (words(row), row["events"][0]["labels"], row["complete"]) == (["go"], labels, False)


def test_ecb_keeps_the_marked_sentences_and_holds_topics_apart(data, write):
    document = "Nobody marked this.\nThe ferry pulled out.\nIts departure was in poor taste."

    def action(text, chain=None):
        start = document.index(text)
        return {"type": "ACTION_OCCURRENCE", "start": start, "end": start + len(text), "chain": chain}

    mentions = [action("pulled out", "A"), action("departure", "A"), action("poor taste")]
    articles = (
        {"id": name, "cluster": name, "document": document, "mentions": mentions} for name in ("3ecb", "4ecb")
    )
    write("ecb/articles.jsonl", lines(*articles))
    splits = load_corpus("ecb", data)
    assert (splits["train"]["id"][:], splits["validation"]["id"][:]) == (["3ecb"], ["4ecb"])
    [row] = splits["train"]
    assert "Nobody" not in row["document"]
    assert words(row) == ["pulled", "departure", "poor taste"]
    assert [(event["exact"], event["chain"] == "A") for event in row["events"]] == [(True, True)] * 2 + [
        (False, False)
    ]


def test_polnear_puts_the_innermost_speaker_last(data, write):
    text = "Kim said Lee claimed it sank."
    inner = {"source": [[9, 12]], "cue": [[13, 20]], "content": [[21, 28]]}
    outer = {"source": [[0, 3]], "cue": [[4, 8]], "content": [[9, 28]]}
    write("polnear/train.jsonl", lines({"id": "a", "text": text, "attributions": [inner, outer]}))
    [row] = load_corpus("polnear", data)["train"]
    assert words(row) == [text, "Lee claimed it sank", "it sank"]
    assert [event["said_by"] for event in row["events"]] == [
        [],
        [{"start": 0, "end": 3}],
        [{"start": 9, "end": 12}],
    ]


def test_a_template_has_its_event_word_inside_its_predicate():
    for row in load_corpus("frames_tagged")["validation"]:
        [event] = row["events"]
        [subject], [predicate] = event["subject"], event["predicate"]
        assert subject["end"] <= predicate["start"] <= event["start"] < event["end"] <= predicate["end"]
