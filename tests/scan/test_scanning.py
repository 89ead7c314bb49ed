import json
import random

import numpy as np
import pytest
import torch

from hsan import HSANError
from hsan.mentions_hsan import WINDOW_TOKENS, collate
from hsan.pipeline_hsan import EventFactualityPipeline
from hsan.scanning_hsan import probe_tagger, tagger_fits

FILLER = "The weather was dry for most of the week. "
DENIAL = "The harbour master denied that the port had reopened."


def texts(record, *keys):
    return [record[key] and record[key]["text"] for key in keys]


def test_a_record_has_the_clause_without_its_cue_or_speaker(scripted):
    text = scripted.tell(
        "The mayor did not resign on Monday, police said.",
        ("resign", "CT-", "The mayor", "did not resign on Monday", "not", "police"),
        ("said", "CT+", "police", "said"),
    )
    denied, saying = scripted.scan(text)
    assert (denied["event"], denied["label"]) == ("The mayor did resign on Monday", "CT-")
    assert texts(denied, "cue", "said_by") == ["not", "police"]
    assert denied["mentions"] == [{"start": 18, "end": 24, "text": "resign", "said_by": denied["said_by"]}]
    assert denied["evidence"][0]["text"] == text
    assert (saying["event"], saying["cue"], saying["said_by"]) == ("police said", None, None)


def test_a_chinese_clause_is_joined_without_spaces(scripted):
    text = scripted.tell("警方表示，港口并未关闭。", ("关闭", "CT-", "港口", "并未关闭", "并未", "警方"))
    [record] = scripted.scan(text)
    assert [record["event"], *texts(record, "cue", "said_by")] == ["港口关闭", "并未", "警方"]


def test_a_rumour_and_its_late_denial_are_one_record(scripted):
    text = scripted.tell(
        "Rumours spread that the port had reopened. " + FILLER * 60 + DENIAL,
        ("reopened", "PS+", "the port", "had reopened", "Rumours"),
        ("reopened#2", "CT-", "the port#2", "had reopened#2", "denied", "The harbour master"),
    )
    [record] = scripted.scan(text)
    assert (record["event"], record["label"]) == ("the port had reopened", "CT-")
    assert texts(record, "cue", "said_by") == ["denied", "The harbour master"]
    assert [texts(mention, "said_by") for mention in record["mentions"]] == [[None], ["The harbour master"]]
    assert record["evidence"][0]["text"] == DENIAL


@pytest.mark.parametrize(
    ("first", "second"),
    [("The north bridge", "The south bridge"), ("Smith", "Jones"), ("Some 12 men", "Some 40 men")],
)
def test_one_word_can_name_two_events(scripted, first, second):
    text = scripted.tell(
        f"{first} fell. {second} never fell.",
        ("fell", "CT+", first, "fell"),
        ("fell#2", "CT-", second, "never fell", "never"),
    )
    assert [record["label"] for record in scripted.scan(text)] == ["CT+", "CT-"]
    offsets = [{"start": start, "end": start + 4} for start in (text.index("fell"), text.rindex("fell"))]
    records = scripted.predict(offsets, text)
    assert [(r["event"], r["label"]) for r in records] == [
        (f"{first} fell", "CT+"),
        (f"{second} fell", "CT-"),
    ]


def test_the_reader_can_overturn_a_main_event_by_a_later_verdict(scripted):
    verdict = "The report turned out to be a hoax."
    text = scripted.tell(
        f"The singer has died in Paris. {FILLER * 30}{verdict}",
        ("died", "CT+", "The singer", "has died in Paris"),
    )
    scripted.reader_label = "CT-"
    for record in (scripted.scan(text)[0], scripted.predict({"start": 15, "end": 19}, text)):
        assert (record["label"], record["evidence"][0]["text"]) == ("CT-", verdict)


def test_a_verdict_in_the_next_sentence_has_its_own_speaker(scripted):
    text = scripted.tell(
        "A blog said the dam had burst. The mayor denied it.",
        ("burst", "CT-", "the dam", "had burst", "denied", "A blog"),
        ("denied", "CT+", "The mayor", "denied it"),
    )
    record = scripted.scan(text)[0]
    assert texts(record, "cue", "said_by") == ["denied", "The mayor"]
    assert texts(record["mentions"][0], "said_by") == ["A blog"]
    assert texts(scripted.predict({"start": 24, "end": 29}, text), "said_by") == ["The mayor"]


def test_a_verdict_does_not_spill_over_the_events_in_between(scripted):
    text = scripted.tell(
        "A blog said the dam had burst. The council met. The mayor denied the report.",
        ("burst", "CT-", "the dam", "had burst", "denied", "A blog"),
        ("met", "CT-", "The council", "met", "denied"),  # as the tagger is apt to
    )
    assert [(record["label"], bool(record["cue"])) for record in scripted.scan(text)] == [
        ("CT-", True),
        ("CT+", False),
    ]
    assert scripted.predict({"start": 43, "end": 46}, text)["label"] == "CT+"


def test_a_swapped_object_makes_another_event(scripted):
    text = scripted.tell(
        "The city will raise income tax. The city will not raise sales tax.",
        ("raise", "CT+", "The city", "will raise income tax"),
        ("raise#2", "CT-", "The city#2", "will not raise sales tax", "not"),
    )
    assert [record["label"] for record in scripted.scan(text)] == ["CT+", "CT-"]


def test_the_reader_reads_in_proportion_to_the_text_and_progress_is_told(scripted):
    sentences = [f"Ship {n} sank. That report was false. " for n in range(100, 250)]
    events = [(f"sank#{n + 1}", "CT+", f"Ship {n + 100}", f"sank#{n + 1}") for n in range(len(sentences))]
    text, told = scripted.tell("".join(sentences), *events), []
    assert len(scripted.scan(text, told.append)) == len(sentences)
    assert 0 < scripted.read_tokens < 1.6 * scripted.processor.count_tokens(text)
    assert told == sorted(told)
    assert 0 < told[0] < told[-1] == 1


def test_windows_report_every_sentence_once(windows):
    rng = random.Random(0)
    text = " ".join(" ".join(["The", *["port"] * rng.randint(1, 70)]) + "." for _ in range(60))
    found = windows(text)
    reported = [i for window in found for i in np.unique(window.sentence_ids) if i >= window.first]
    assert reported == list(range(60))
    assert max(map(len, found)) <= WINDOW_TOKENS + 2


def test_any_text_gives_true_spans_in_order(tagging_tiny):
    rng = random.Random(0)
    pieces = [
        "The port",
        "didn't",
        "reopen",
        "港口",
        "关闭",
        "。",
        ". ",
        "\n\n",
        " ",
        "“",
        "”",
        "<b>",
        "&amp;",
        "😀",
        "12.5",
    ]
    seen = 0
    for _ in range(25):
        text = "It " + "".join(rng.choice(pieces) + rng.choice(["", " "]) for _ in range(rng.randint(1, 60)))
        records = json.loads(json.dumps(tagging_tiny.scan(text)))
        starts = [record["mentions"][0]["start"] for record in records]
        assert starts == sorted(set(starts))
        for record in records:
            seen += 1
            speakers = [mention["said_by"] for mention in record["mentions"]]
            for span in filter(None, [*record["mentions"], *record["evidence"], record["cue"], *speakers]):
                assert span["text"] == text[span["start"] : span["end"]] != ""
            assert record["event"]
            assert sum(record["scores"].values()) == pytest.approx(1)
    assert seen > 25


def test_tags_do_not_depend_on_the_batch(tagging_tiny, windows):
    [short], [long] = windows("The port reopened."), windows(FILLER * 3)
    alone, together = (tagging_tiny.run_tagger(collate(batch, 0)) for batch in ([short], [short, long]))
    for name, values in alone.items():
        np.testing.assert_allclose(together[name][tuple(map(slice, values.shape))], values, atol=1e-4)


@pytest.mark.parametrize(
    ("offsets", "message"),
    [
        ({"start": 40, "end": 400}, "outside the document"),
        ({"start": -1, "end": 3}, "outside the document"),
        ({"start": 8, "end": 4}, "must come after"),
        ({"start": 3, "end": 4}, "hold no word"),
        ({"start": "4", "end": 8}, "whole-number offsets"),
        ({"start": 4}, "whole-number offsets"),
        ({"start": 4, "end": 11, "text": "port"}, "hold 'harbour', not 'port'"),
    ],
)
def test_bad_offsets_give_an_error_record_in_their_place(tagging_tiny, offsets, message):
    before, bad, after = tagging_tiny.predict(["It reopened", offsets, {"start": 44, "end": 52}], DENIAL)
    assert message in bad["error"]
    assert before["event"] == "It reopened"
    assert "reopened" in after["event"]


def test_documents_that_cannot_be_scanned(tagging_tiny):
    blank, number, link = tagging_tiny.scan([" ", 5, "https://example.com/port"])
    assert (blank, link) == ([{"error": "the document is blank"}], [])
    assert "must be text" in number[0]["error"]


def test_a_model_without_a_tagger_answers_offsets_but_cannot_scan(tiny):
    with pytest.raises(HSANError, match="has no tagger"):
        tiny.scan(DENIAL)
    record = tiny.predict({"start": 44, "end": 52}, DENIAL)
    assert (record["event"], record["evidence"][0]["text"], record["scores"]["Uu"]) == ("reopened", DENIAL, 0)


def test_changed_lower_layers_are_noticed(make_tiny):
    model = make_tiny(tagger_layer=1, tagger_size=16, tagger_depth=1)
    model.config.tagger_probe = probe_tagger(model).round(3).tolist()
    lower, upper = model.backbone.encoder.layer
    torch.nn.init.normal_(upper.output.dense.weight)
    assert tagger_fits(model)
    torch.nn.init.normal_(lower.output.dense.weight, std=3)
    with pytest.raises(HSANError, match="fine-tuning has changed"):
        model.scan(DENIAL)


def test_the_pipeline_scans_a_bare_string(tagging_tiny):
    pipeline = EventFactualityPipeline(tagging_tiny)
    assert pipeline(DENIAL) == tagging_tiny.scan(DENIAL) != []
    scan, placed = pipeline([DENIAL, {"id": 7, "start": 44, "end": 52, "document": DENIAL}])
    assert scan == tagging_tiny.scan(DENIAL)
    assert placed == {"id": 7, **tagging_tiny.predict({"start": 44, "end": 52}, DENIAL)}
