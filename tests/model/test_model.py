"""The whole model: gradients, records, batches and the pipeline."""

import itertools

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from hsan import LABELS, HSANConfig, HSANError, HSANModel, HSANProcessor
from hsan.text_limits import MAX_DOCUMENT_CHARS
from hsan.training.examples import collate, source_examples, target_examples
from hsan.training.losses import answer_loss, distillation_loss
from hsan.training.recipe import HSANStage, TargetStage
from hsan.training.tuning import choose_trainable

FORMS = [
    {"head": head, "prompt": prompt} for head, prompt in itertools.product(("ext", "mch"), ("pair", "paper"))
] + [{"head": "mch-sep", "prompt": "paper"}]
SWITCHES = [{name: False} for name in vars(HSANConfig)["__annotations__"] if name.startswith("use_")]
EVENTS = ["The port reopened", "港口恢复运营", "It rained on the second day of the fair"]
DOCUMENTS = [
    "The port did not reopen. Ships waited.",
    "港口可能恢复。记者不在现场。",
    "The fair went on. " * 60,
]
QUESTION = {"question": "Who waited?", "context": DOCUMENTS[0], "answer_start": 25, "answer_text": "Ships"}


@pytest.mark.parametrize("domain", ["source", "target"])
@pytest.mark.parametrize("form", FORMS + SWITCHES, ids=str)
def test_every_trainable_parameter_gets_a_gradient_from_the_answer_alone(make_tiny, form, domain):
    model = make_tiny(**form).train()
    choose_trainable(model, domain, "full", backbone_layers=None)
    if domain == "source":
        rows = [
            QUESTION | {"options": options, "answer": 1} for options in (["Cars", "Ships"], ["a", "b", "c"])
        ]
        examples = source_examples(model.processor, rows, HSANStage(), seed=0)
    else:
        rows = [{"event": e, "document": d, "label": "CT-"} for e, d in zip(EVENTS, DOCUMENTS, strict=True)]
        examples = target_examples(model.processor, rows, TargetStage(), seed=0)
    inputs, gold = collate(model.processor, examples, "cpu")
    output = model(**inputs, domain=domain)
    answer_loss(output.answer_logits, gold["answer"], 0.5).backward()
    if model.attribution_layer:  # it has a loss of its own
        model.attribution_layer.requires_grad_(False)
    trained = {
        name: parameter.grad for name, parameter in model.named_parameters() if parameter.requires_grad
    }
    assert [name for name, grad in trained.items() if grad is None or not grad.any()] == []


def test_eq_21_scores_every_option_from_the_separator_before_the_first(make_tiny):
    model = make_tiny(head="mch-sep", prompt="paper")
    batch = model.processor(EVENTS, DOCUMENTS, return_tensors="pt")
    output = model(**batch)
    separators = (batch["input_ids"] == model.processor.tokenizer.sep_token_id).int().argmax(1)
    by_place = model.target_head(output.last_hidden_state[torch.arange(len(EVENTS)), separators])
    asked = ["Uu", "PS-", "CT-", "PS+", "CT+"]
    torch.testing.assert_close(output.logits, by_place[:, [asked.index(label) for label in LABELS]])
    with pytest.raises(HSANError, match="at most 5 options"):
        source_examples(model.processor, [QUESTION | {"options": [*"abcdef"], "answer": 1}], HSANStage(), 0)


def test_distillation_does_not_train_the_teacher():
    student, teacher = (torch.randn(2, 5, 2, requires_grad=True) for _ in range(2))
    distillation_loss(student, teacher, 2.0, 0.5).backward()
    assert student.grad.any() and teacher.grad is None


def test_algorithm_1_chooses_what_trains(make_tiny):
    model = make_tiny()
    choose_trainable(model, "target", "full", backbone_layers=1)
    parts = {name.split(".attention")[0] for name, p in model.backbone.named_parameters() if p.requires_grad}
    assert all(part.startswith("encoder.layer.1") for part in parts) and parts
    assert not any(p.requires_grad for p in (*model.source_adapter.parameters(), model.source_head.weight))


def test_source_answers_point_at_their_tokens(tiny):
    context = "Nothing happened here. " * 40 + "Ships waited outside."
    rows = [
        QUESTION | {"context": context, "answer_start": context.index("Ships")},
        QUESTION | {"answer_start": -1},
    ]
    found, unanswerable = source_examples(tiny.processor, rows, HSANStage(passage_tokens=20), seed=0)
    start, end = found.answer
    assert tiny.processor.tokenizer.decode(found.encoding.input_ids[start : end + 1]) == "ships"
    assert unanswerable.answer == (0, 0)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_pair_scores_the_same_alone_and_in_any_batch(make_tiny, form):
    model = make_tiny(**form)
    alone = [model.predict(*pair) for pair in zip(EVENTS, DOCUMENTS, strict=True)]
    assert alone[0]["scores"] != pytest.approx(alone[1]["scores"], abs=1e-3)
    for order in itertools.permutations(range(3)):
        together = model.predict([EVENTS[i] for i in order], [DOCUMENTS[i] for i in order])
        for index, record in zip(order, together, strict=True):
            assert record["scores"] == pytest.approx(alone[index]["scores"], abs=1e-4)


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "deberta-v2", "electra", "modernbert"])
def test_other_backbones(tiny, kind):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 0}
    encoder = transformers.AutoConfig.for_model(kind, vocab_size=len(tiny.processor.tokenizer), **sizes)
    model = HSANModel(HSANConfig(encoder_config=encoder, adapter_size=8))
    model.processor = HSANProcessor(tiny.processor.tokenizer, model.config)
    together = model.predict(EVENTS, DOCUMENTS)[0]
    assert together["scores"] == pytest.approx(model.predict(EVENTS[0], DOCUMENTS[0])["scores"], abs=1e-4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(st.characters(), max_size=30), st.booleans())
def test_records_hold_whatever_unicode_precedes_the_evidence(tiny, prefix, read_all):
    document = f"{prefix} İ😀 e\u0301\r\n{DOCUMENTS[0]}{DOCUMENTS[1]}"
    record = tiny.predict(EVENTS[0], document, read_all=read_all)
    assert list(record["scores"]) == list(LABELS) and sum(record["scores"].values()) == pytest.approx(1)
    assert record["label"] == max(LABELS, key=record["scores"].get)
    assert record["evidence"] or record["label"] == "Uu"
    assert all(document[span["start"] : span["end"]] == span["text"] for span in record["evidence"])
    scores = [span["score"] for span in record["evidence"]]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(
    ("event", "document", "message"),
    [
        (" \u200b", "Text.", "the event is blank"),
        ("Event", "\n-EOP- .", "the document is blank"),
        ("Event", None, "the document must be text"),
        ("port " * 200, "Text.", "the event is too long: 200 tokens"),
        ("Event", "a" * (MAX_DOCUMENT_CHARS + 1), "the document is too long"),
    ],
    ids=range(5),
)
def test_a_bad_pair_gives_an_error_and_the_others_go_on(tiny, event, document, message):
    bad, good = tiny.predict([event, EVENTS[0]], [document, DOCUMENTS[0]])
    assert list(bad) == ["error"] and message in bad["error"]
    assert good["label"] in LABELS


def test_an_english_model_refuses_chinese_but_not_a_chinese_name(make_tiny):
    chinese, named = make_tiny(languages=["en"]).predict(
        "It opened", [DOCUMENTS[1], "The port of Ningbo (宁波) opened."]
    )
    assert "reads only English" in chinese["error"] and "label" in named


def test_lists_must_match(tiny):
    with pytest.raises(HSANError, match="2 events and 3 documents"):
        tiny.predict(EVENTS[:2], DOCUMENTS)


def test_presence_counts_against_a_mention_only_where_the_document_is_read_in_part(make_tiny):
    def odds(power, document):
        model = make_tiny(calibration_presence=power, passage_tokens=64)
        [reading] = model.read(["The harbour is busy"], [document])
        return reading.mentioned / (1 - reading.mentioned), reading.ranking.presence

    short = "Ships wait by the port."
    assert odds(2.0, short) == odds(0.0, short)
    (plain, presence), (weighed, _) = (
        odds(power, f"{short} " + "Cats sleep a lot. " * 30) for power in (0.0, 2.0)
    )
    assert presence < 0.99 and weighed == pytest.approx(plain * presence**2)


def test_calibration_applies(make_tiny):
    plain = torch.tensor(list(make_tiny().predict(EVENTS[0], DOCUMENTS[0])["scores"].values()))
    record = make_tiny(calibration_temperature=2.0, calibration_bias=[1, 0, 0, 0, 0]).predict(
        EVENTS[0], DOCUMENTS[0]
    )
    expected = (plain.log() / 2 + torch.eye(5)[0]).softmax(0)
    assert list(record["scores"].values()) == pytest.approx(expected.tolist(), abs=1e-5)


def test_the_auto_classes_and_the_pipeline_give_the_same_records(tiny, tiny_folder):
    expected = tiny.predict(EVENTS[0], DOCUMENTS[0])
    assert transformers.AutoModel.from_pretrained(tiny_folder).predict(EVENTS[0], DOCUMENTS[0]) == expected
    judge, pair = (
        transformers.pipeline("event-factuality", tiny),
        {"event": EVENTS[0], "document": DOCUMENTS[0]},
    )
    assert judge(pair) == expected
    assert judge([pair | {"id": 7}, pair | {"event": ""}]) == [
        {"id": 7, **expected},
        {"error": "the event is blank"},
    ]


def test_a_later_format_is_refused():
    with pytest.raises(HSANError, match="format version 3 is newer"):
        HSANConfig(format_version=3)


@pytest.mark.parametrize("prompt", ["pair", "paper"])
def test_an_input_that_is_too_long_loses_context_and_never_its_question(make_tiny, prompt):
    processor = make_tiny(prompt=prompt, max_length=16).processor
    encoding = processor.encode("the port", "it said " * 20)
    parts = ["it said " * 5 + "it", "the port"][:: 1 if prompt == "pair" else -1]
    assert processor.tokenizer.decode(encoding.input_ids) == "[CLS] {} [SEP] {} [SEP]".format(*parts)
    assert len(encoding.offsets) == encoding.context[1] - encoding.context[0] == 11
