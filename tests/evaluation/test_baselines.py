import pytest
import torch
from transformers import BertConfig, BertForSequenceClassification

from hsan import HSANError
from hsan.baselines import CueRule, Majority
from hsan.baselines.nli import ZeroShotNLI
from hsan.training.recipe import read_recipe


@pytest.mark.parametrize(
    ("event", "sentence", "label"),
    [
        ("The port reopened", "The port reopened today.", "CT+"),
        ("The port reopened", "Officials denied the rumour that the port reopened.", "CT-"),
        ("The port reopened", "The port reportedly reopened.", "PS+"),
        ("The port reopened", "The port may not have reopened.", "PS-"),
        ("The port did not reopen", "The port did not reopen.", "CT+"),
        ("The port did not reopen", "The port did reopen.", "CT-"),
        ("港口重新开放", "港口今天重新开放。", "CT+"),
        ("港口重新开放", "港口没有重新开放。", "CT-"),
        ("港口重新开放", "港口可能重新开放。", "PS+"),
        ("港口重新开放", "港口可能不会重新开放。", "PS-"),
    ],
)
def test_the_cue_rule_reads_only_the_closest_sentence(event, sentence, label):
    (record,) = CueRule().predict([event], [f"Maybe it will never rain.\n{sentence}"])
    assert (record["label"], record["evidence"][0]["text"]) == (label, sentence)


def test_the_cue_rule_without_a_mention_or_a_document():
    unrelated, blank = CueRule().predict(["The port reopened"] * 2, ["Cats sleep.", " "])
    assert (unrelated["label"], blank) == ("Uu", {"error": "the document is blank"})


def test_majority():
    assert Majority().predict(["e"], ["d"])[0]["label"] == "CT+"
    assert Majority.fit(["CT+", "PS+", "PS+"]).predict(["e"], ["d"])[0]["label"] == "PS+"


def save_classifier(folder, tokenizer, classes):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = BertConfig(
        vocab_size=len(tokenizer), id2label=dict(enumerate(classes)), initializer_range=0.5, **sizes
    )
    model = BertForSequenceClassification(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model


def test_nli_gives_the_classifiers_own_probabilities(tiny, tmp_path, hsan, gold, monkeypatch):
    monkeypatch.setattr("hsan.baselines.nli.has_native_bfloat16", lambda: False)
    tokenizer = tiny.processor.tokenizer
    model = save_classifier(tmp_path / "nli", tokenizer, ["CONTRADICTION", "ENTAILMENT", "NEUTRAL"])
    events, documents = [row["event"] for row in gold], [row["document"] for row in gold]
    records = ZeroShotNLI(str(tmp_path / "nli")).predict(events, documents)
    for event, document, record in zip(events, documents, records, strict=True):
        no, yes, maybe = (
            model(**tokenizer(document, event, return_tensors="pt")).logits[0].softmax(0).tolist()
        )
        assert record["scores"] == pytest.approx(
            {"CT+": yes, "CT-": no, "PS+": maybe, "PS-": 0, "Uu": 0}, abs=1e-5
        )
    run = hsan("evaluate gold.jsonl --baseline nli --model", tmp_path / "nli")
    assert run.scores["model"]["name"] == "zero-shot NLI (nli)"


def test_nli_refuses_other_models(tiny, tmp_path):
    with pytest.raises(HSANError, match="cannot load"):
        ZeroShotNLI(str(tmp_path))
    save_classifier(tmp_path, tiny.processor.tokenizer, ["sad", "glad"])
    with pytest.raises(HSANError, match="it has sad, glad"):
        ZeroShotNLI(str(tmp_path))


def test_the_cls_recipe_has_none_of_hsans_layers(make_tiny):
    recipe = read_recipe("recipes/baselines/cls.yaml")
    parts = {name for name, _ in make_tiny(**recipe.config).named_children()}
    assert parts == {"backbone", "options", "source_head", "target_head"}
    assert recipe.source is None


def test_nli_defaults_to_the_backbone_under_the_shipped_weights(hsan, gold, tiny, tmp_path, monkeypatch):
    save_classifier(tmp_path / "under", tiny.processor.tokenizer, ["entailment", "neutral", "contradiction"])
    (tmp_path / "default").mkdir()
    (tmp_path / "default/config.json").write_text('{"backbone_name": "under"}')
    monkeypatch.setattr("hsan.baselines.nli.WEIGHTS", tmp_path)
    scores = hsan("evaluate gold.jsonl --baseline nli").scores
    assert scores == hsan("evaluate gold.jsonl --baseline nli --model under").scores
    assert (scores["model"]["name"], scores["unjudged"]) == ("zero-shot NLI (under)", 0)
