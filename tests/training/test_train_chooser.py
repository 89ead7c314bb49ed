"""The chooser's recipe, from a tiny teacher to a stored chooser."""

import json
import random
import string

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from hsan.dataset_scripts import load_corpus
from hsan.text_chooser import CHOOSER_FILE, Chooser
from hsan.text_document import Document
from hsan.training import train_chooser as training
from hsan.training.chooser_cases import Case, padded
from hsan.training.recipe import read_recipe

LANGUAGES = ("eng", "zho-CN", "zho-TW", "spa", "fra", "deu")


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    (folder / "ntrex").mkdir()
    rows = [{"document": f"d{n // 2}", **{code: f"{code} port {n}" for code in LANGUAGES}} for n in range(14)]
    (folder / "ntrex" / "sentences.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    pieces = ["<unk>", "<s>", "</s>", "▁", "▁Port", *string.ascii_lowercase, *string.digits]
    tokenizer = Tokenizer(models.Unigram([(piece, -8.0) for piece in pieces], 0, False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    special = {"unk_token": "<unk>", "cls_token": "<s>", "sep_token": "</s>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(folder)
    return folder


def test_every_sixth_article_of_ntrex_is_held_out(data_dir):
    splits = load_corpus("ntrex", data_dir)
    assert splits["validation"]["id"] == ["d0.0", "d0.1", "d6.0", "d6.1"]
    assert splits["train"][0]["translations"] == [f"{code} port 2" for code in LANGUAGES]


def test_padding_keeps_the_evidence_on_its_sentences():
    cases = [
        Case("", "e", tuple(f"Story {n}, line {i}." for i in range(4)), (3, 0), "CT-", str(n))
        for n in range(30)
    ]
    longer = padded(cases, cases, random.Random(0))
    for case, new in zip(cases, longer, strict=True):
        assert [new.sentences[place] for place in new.evidence] == [case.sentences[3], case.sentences[0]]
    assert max(new.evidence[0] - new.evidence[1] for new in longer) > 3


def test_a_run_keeps_its_recall_and_is_calibrated_again_without_training(
    data_dir, teacher, tmp_path, monkeypatch
):
    rows = "{corpus: written, limit: %d, options: {language: en}}"
    overrides = [
        f"data_dir={data_dir}",
        f"data=[{rows % 200}]",
        f"ordinary=[{rows % 10}]",
        f"validation={{all: [{rows % 40}]}}",
        f"embeddings={{teacher: {teacher}, width: 16, vocabulary: 600}}",
    ]
    first = training.train_chooser(read_recipe("recipes/chooser.yaml", overrides), tmp_path)
    scores = json.loads((tmp_path / "training.json").read_text())["history"]["validation"]["all"]
    assert scores["present_kept"] >= 0.99

    monkeypatch.delattr(training, "fit_chooser")
    training.train_chooser(read_recipe("recipes/chooser.yaml", [*overrides, "recall=0.5"]), tmp_path)
    stored = Chooser.load(tmp_path / CHOOSER_FILE)
    assert stored.threshold > first.threshold
    document = Document("Barley grew well. The port reopened. It rained.", len)
    one, other = (chooser.rank(chooser.match("The port reopened", document)) for chooser in (first, stored))
    assert one.deciding.tolist() == other.deciding.tolist()
