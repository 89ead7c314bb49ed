"""Triggers, cues and dependency paths. No trained spaCy model is needed."""

import random
import sys
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from hsan.baselines import triggers as triggers_module
from hsan.baselines.annotation_cache import cached_annotations
from hsan.baselines.base import Passage
from hsan.baselines.dependency_paths import ARCS, Step, Word, load_parser, shortest_path, words_of
from hsan.baselines.model import BaselineModel
from hsan.baselines.triggers import PassageText, Trigger, TriggerFinder, find_triggers, of_the_event
from hsan.errors import HSANError

DOCUMENT = (
    "Port news\n\nThe storm &amp; the flood passed. The port may reopen. Officials denied it would reopen."
)


def span_of(text, word, last=False):
    start = text.rindex(word) if last else text.index(word)
    return start, start + len(word)


def mark(word, last=False):
    return dict(zip(("start", "end"), span_of(DOCUMENT, word, last), strict=True))


def passage_of(processor, sentences, **columns):
    row, document = {"event": "The port reopens", "document": DOCUMENT} | columns, processor.index(DOCUMENT)
    return Passage(row, document, processor.encode_passage(row["event"], document, sentences))


@pytest.fixture(scope="module")
def tree():
    doc = Doc(
        spacy.blank("xx").vocab,
        words=["Police", "said", "it", "did", "not", "break", "down", "Nobody", "agreed"],
        heads=[1, 1, 5, 5, 5, 1, 5, 8, 8],
        deps=["nsubj", "ROOT", "nsubj", "aux", "neg", "ccomp", "prt", "nsubj", "ROOT"],
    )
    return doc.text, words_of(doc)


@pytest.mark.parametrize(
    ("cue", "trigger", "expected"),
    [
        ("not", "break", "not neg↑ break end"),
        ("said", "break", "said ccomp↓ break end"),
        ("Police", "break", "Police nsubj↑ said ccomp↓ break end"),
        (None, "break", "said ccomp↓ break end"),
        (None, "said", "said end"),
        ("did not", "break down", "did not aux↑ break down end"),
        ("Nobody", "break", "Nobody nsubj↑ agreed next said ccomp↓ break end"),
    ],
)
def test_a_path_leads_from_the_cue_to_the_trigger(tree, cue, trigger, expected):
    text, words = tree
    path = shortest_path(words, cue and span_of(text, cue), span_of(text, trigger))
    assert " ".join(f"{text[slice(*step.span)]} {step.arc}" for step in path) == expected


def test_a_path_in_any_tree_follows_arcs_and_never_turns_back():
    rng = random.Random(0)
    for _ in range(200):
        words = [Word(index, index + 1, rng.randrange(max(1, index)), "dep") for index in range(12)]
        cue, trigger = rng.choices(range(12), k=2)
        path = [step.span[0] for step in shortest_path(words, (cue, cue + 1), (trigger, trigger + 1))]
        assert (path[0], path[-1], len(set(path))) == (cue, trigger, len(path))
        assert all(words[one].head == other or words[other].head == one for one, other in pairwise(path))


def test_each_arc_has_its_own_id_and_an_unknown_one_is_unclassified():
    assert [Step((0, 1), arc).arc_id for arc in ARCS[1:]] == list(range(1, len(ARCS)))
    assert {"neg↑", "neg↓", "aux:modal↑", "advmod↑"} <= set(ARCS)
    assert ARCS[Step((0, 1), "unheard-of↓").arc_id] == "dep↓"


def test_a_missing_model_or_extra_says_how_to_get_it(monkeypatch):
    with pytest.raises(HSANError, match="python -m spacy download xx_absent_sm"):
        load_parser("xx_absent_sm")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(HSANError, match=r'pip install "\.\[syntax\]"'):
        load_parser("xx_absent_sm")


def test_a_corpus_with_triggers_and_cues_needs_no_tagger(paper_tiny):
    columns = {
        "triggers": [mark("reopen"), mark("reopen", last=True)],
        "cue": [mark("may"), mark("Officials")],
    }
    passage = PassageText.of(passage_of(paper_tiny.processor, [0, 1, 2, 3], **columns))
    text = passage.text
    assert find_triggers([passage], tag=None) == [
        [
            Trigger(span_of(text, "reopen"), [span_of(text, "may")]),
            # This cue lies nearer to the first trigger, but in the second one's sentence.
            Trigger(span_of(text, "reopen", last=True), [span_of(text, "Officials")]),
        ]
    ]


def test_marks_in_sentences_that_are_not_read_are_left_out(paper_tiny):
    columns = {"triggers": [mark("reopen"), mark("reopen", last=True)], "cue": [mark("may")]}
    passage = PassageText.of(passage_of(paper_tiny.processor, [0, 3], **columns))
    assert (passage.triggers, passage.cues) == ([span_of(passage.text, "reopen")], [])


def test_an_event_by_offsets_is_its_own_trigger(paper_tiny):
    passage = PassageText.of(passage_of(paper_tiny.processor, [1, 2], **mark("passed")))
    assert (passage.triggers, passage.cues) == ([span_of(passage.text, "passed")], None)


def test_the_triggers_are_the_mentions_that_state_the_event():
    mentions = [SimpleNamespace(sentence=sentence, name=name) for name, sentence in enumerate([0, 0, 1, 2])]

    def chosen(clauses):
        return [each.name for each in of_the_event(mentions, np.array(clauses), np.array([0.1, 0.6, 0, 0]))]

    assert chosen([0.8, 0.8, 0.2, 0.6]) == [1, 3]
    assert chosen([0.1, 0.1, 0.4, 0.2]) == [2]


@pytest.fixture
def finder(tagging_tiny, tiny_folder, monkeypatch, tmp_path):
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path))
    monkeypatch.setattr(triggers_module, "_load_scanner", lambda folder, identity: tagging_tiny)
    return TriggerFinder(str(tiny_folder))


def test_the_tagger_gives_what_the_corpus_lacks_and_runs_once(paper_tiny, finder, monkeypatch):
    bare, marked = (
        PassageText.of(passage_of(paper_tiny.processor, [1, 2, 3], **columns))
        for columns in ({}, {"triggers": [mark("passed")]})
    )
    found = find_triggers([bare, marked], finder)
    mentions = [mention for record in finder.scanner.scan(bare.text) for mention in record["mentions"]]
    assert found[0] and {each.span for each in found[0]} <= {(m["start"], m["end"]) for m in mentions}
    assert [each.span for each in found[1]] == marked.triggers
    monkeypatch.delattr(triggers_module, "_load_scanner")
    assert find_triggers([marked, bare], finder) == found[::-1]


def test_an_english_tagger_refuses_a_chinese_event_but_not_a_stray_page(finder, monkeypatch):
    monkeypatch.setattr(finder.scanner.processor.config, "languages", ["en"])
    page = "港口已经重新开放。"
    assert len(finder([PassageText("The port reopens", page, [(0, len(page))], [], None)])) == 1
    with pytest.raises(HSANError, match=r"network\.tagger: the event is in .* reads only English"):
        finder([PassageText("港口重新开放", page, [(0, len(page))], [], None)])


def test_a_model_without_a_tagger_is_refused(tiny, tiny_folder, monkeypatch):
    monkeypatch.setattr(triggers_module, "open_backend", lambda folder, backend: tiny)
    with pytest.raises(HSANError, match="no tagger"):
        TriggerFinder(str(tiny_folder))([PassageText("It opens", "It opened.", [(0, 10)], [], None)])


def test_the_cache_annotates_each_item_once_and_keeps_no_text(monkeypatch, tmp_path):
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path))
    seen = []

    def lengths(items):
        seen.extend(items)
        return map(len, items)

    assert cached_annotations("one", ["secret", "b", "secret"], lengths) == [6, 1, 6]
    assert cached_annotations("one", ["cc", "b"], lengths) == [2, 1]
    assert cached_annotations("another", ["b"], lengths) == [1]
    assert seen == ["secret", "b", "cc", "b"]
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_damaged_cache_costs_only_time(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path))
    (tmp_path / "annotations-1.sqlite").write_text("not a database" * 20)
    assert cached_annotations("one", ["abc"], lambda items: map(len, items)) == [3]
    assert "Delete it" in caplog.text


def test_triggers_cues_and_paths_land_on_their_tokens(paper_tiny, parser):
    model = BaselineModel("hs2n", {"english_parser": parser}, paper_tiny.backbone, paper_tiny.processor)
    row, _, encoding = passage_of(
        model.processor, [0, 1, 3], triggers=[mark("passed"), mark("reopen", last=True)], cue=[mark("denied")]
    )
    extras = model.annotate([row], [encoding])[0].extras

    def words(ranges):
        return [model.processor.tokenizer.decode(encoding.input_ids[a:b]) for a, b in ranges if b]

    assert (words(extras["triggers"]), words(extras["cues"])) == (["passed", "reopen"], ["denied"])
    assert [" ".join(words(path)) for path in extras["paths"]] == [
        "the storm & the flood passed",
        "denied it would reopen",
    ]
    assert (extras["cue_triggers"].tolist(), extras["path_triggers"].tolist()) == ([1], [0, 1])


def test_a_stored_system_answers_as_before_even_with_nothing_to_read(paper_tiny, parser, finder, tmp_path):
    model = BaselineModel("lstm-attn", {"english_parser": parser}, paper_tiny.backbone, paper_tiny.processor)
    pairs = ["The port reopens"] * 3, [DOCUMENT, "...!", "<p></p> https://example.com"]
    records = model.predict(*pairs)
    assert sum(records[0]["scores"].values()) == pytest.approx(1, abs=1e-3)
    model.save(tmp_path / "model")
    assert BaselineModel.load(tmp_path / "model").predict(*pairs) == records


def test_a_stored_system_says_when_its_tagger_has_changed(paper_tiny, finder, tmp_path, monkeypatch, caplog):
    model = BaselineModel("ulgn", {"tagger": str(finder.folder)}, paper_tiny.backbone, paper_tiny.processor)
    model.predict("The port reopens", DOCUMENT)
    model.save(tmp_path / "model")
    BaselineModel.load(tmp_path / "model").predict("The port reopens", DOCUMENT)
    assert "has changed" not in caplog.text
    monkeypatch.setattr(triggers_module, "model_identity", lambda folder: "another")
    BaselineModel.load(tmp_path / "model").predict("The port reopens", DOCUMENT)
    assert "has changed since this baseline was trained" in caplog.text
