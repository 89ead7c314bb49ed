import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from datasets.fingerprint import Hasher
from peft import PeftModel
from safetensors.torch import load_file, save_file

import hsan
from hsan.decoding_hsan import label_scores
from hsan.runtime import backends, onnx_int8, onnx_model
from hsan.runtime.hardware import cpu_threads
from hsan.runtime.onnx_graph import Graph, Part
from hsan.runtime.storage import load_model

EVENTS = ["The port reopened", "港口恢复运营", "The fair went on"]
DOCUMENTS = ["The port did not reopen. Ships waited.", "港口可能恢复。", "The fair went on. " * 60]


def scores(model):
    return np.array([list(record["scores"].values()) for record in model.predict(EVENTS, DOCUMENTS)])


def assert_same_tags(model, reference, tolerance):
    mask = (np.arange(40) < np.array([[40], [17]])).astype(np.int64)
    ids = np.random.default_rng(0).integers(5, 90, mask.shape) * mask
    batch = {"input_ids": ids, "attention_mask": mask, "sentence_ids": np.arange(40) // 9 * mask}
    found, expected = model.run_tagger(batch), reference.run_tagger(batch)
    assert {name: found[name].shape for name in found} == {name: expected[name].shape for name in expected}
    for name in expected:
        real = np.s_[:, :17, :, :17] if name == "pointer_logits" else np.s_[:, :17]
        np.testing.assert_allclose(found[name][real], expected[name][real], atol=tolerance)


@pytest.fixture
def no_close_calls(monkeypatch):
    monkeypatch.setattr(onnx_model, "CLOSE_CALL", 0)


@pytest.mark.parametrize("stored", ["adapter", "merged"])
@pytest.mark.parametrize(("backend", "tolerance"), [("onnx", 1e-4), ("onnx-int8", 0.05)])
def test_deberta_gives_the_reference_answers(request, reference, no_close_calls, stored, backend, tolerance):
    model = hsan.load(request.getfixturevalue(stored), backend)
    np.testing.assert_allclose(scores(model), scores(reference), atol=tolerance)
    assert_same_tags(model, reference, 10 * tolerance)


@pytest.mark.parametrize("length", [1, 2, 9, 512])
def test_the_written_layers_are_debertas_at_any_length(adapter, reference, length):
    ids = np.random.default_rng(length).integers(5, 90, (1, length))
    batch = {"input_ids": ids, "attention_mask": np.ones_like(ids), "context_mask": np.ones_like(ids)}
    found, expected = (
        model.run(batch, ["last_hidden_state"]) for model in (hsan.load(adapter, "onnx"), reference)
    )
    np.testing.assert_allclose(found["last_hidden_state"], expected["last_hidden_state"], atol=2e-3)


def test_a_lora_is_merged_as_peft_merges_it(adapter, reference):
    model = load_model(adapter, merge=False)
    assert abs(scores(model) - scores(reference)).max() > 0.01
    model.backbone = PeftModel.from_pretrained(model.backbone, adapter / "lora").merge_and_unload()
    np.testing.assert_allclose(scores(model), scores(reference), atol=1e-4)


@pytest.mark.parametrize(
    "form",
    [
        {"use_spans": False, "tagger_layer": 1},
        *({"prompt": "paper", "head": head} for head in ("mch", "mch-sep")),
    ],
    ids=str,
)
def test_other_backbones_and_heads_are_exported_here(make_tiny, tmp_path, no_close_calls, form):
    reference = make_tiny(**form)
    reference.target_adapter.up.weight.data /= 10  # random spans tip at the least rounding
    reference.save_pretrained(tmp_path)
    for backend, tolerance in ("onnx", 1e-4), ("onnx-int8", 0.08), ("bfloat16", 0.08):
        model = hsan.load(tmp_path, backend)
        np.testing.assert_allclose(scores(model), scores(reference), atol=tolerance, err_msg=backend)
        if reference.tagger and backend != "bfloat16":
            assert_same_tags(model, reference, 0.01)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_reference_scores(adapter, reference):
    np.testing.assert_allclose(scores(hsan.load(adapter, "cuda")), scores(reference), atol=1e-3)


def test_without_vnni_no_pair_of_products_can_saturate(adapter, reference, no_close_calls, monkeypatch):
    for module in onnx_int8, onnx_model:
        monkeypatch.setattr(module, "largest_weight", lambda: 64)
    model = hsan.load(adapter, "onnx-int8")
    weights = [weight for part in model.backbone for weight in part.build().weights.values()]
    largest = max(abs(weight.astype(int)).max() for weight in weights if weight.dtype == np.int8)
    assert 2 * 255 * largest < 2**15
    np.testing.assert_allclose(scores(model), scores(reference), atol=0.08)


@pytest.mark.parametrize(("close_call", "same"), [(0, False), (1000, True)])
def test_int8_leaves_close_calls_to_float32(adapter, monkeypatch, close_call, same):
    monkeypatch.setattr(onnx_model, "CLOSE_CALL", close_call)
    rounded, exact = (scores(hsan.load(adapter, backend)) for backend in ("onnx-int8", "onnx"))
    assert (rounded == exact).all() == same


def test_a_close_call_is_one_after_presence_is_weighed_in(adapter, monkeypatch):
    monkeypatch.setattr(onnx_model, "CLOSE_CALL", 0.01)
    model, exact = (hsan.load(adapter, backend) for backend in ("onnx-int8", "onnx"))
    model.config.calibration_presence, model.config.calibration_bias = 1.0, [0, 0, 0, 0, -20]
    batch = model.processor.collate([model.processor.encode_pair(EVENTS[0], DOCUMENTS[0])])
    rounded, expected = (each.run(batch, ["logits"])["logits"] for each in (model, exact))
    assert (rounded != expected).any()
    *others, absent = label_scores(model.config, rounded[0])
    assert (model.judge(batch, ["logits"], [absent / max(others)])["logits"] == expected).all()


def test_a_few_large_tokens_do_not_spoil_the_rounding_of_the_others():
    draw = np.random.default_rng(0)
    states, weight = (draw.standard_normal(shape, np.float32) for shape in ((1, 60, 64), (64, 256)))
    states[0, ::20] *= 100
    graph = Graph()
    graph.add_output("product", graph.add("MatMul", graph.add_input("input", [1, "token", 64]), weight))
    (exact,), observed = onnx_int8.observe(graph, [{"input": states}])
    errors = Part(onnx_int8.quantise(graph, observed).copy)(exact)["product"] - exact["product"]
    assert (errors.std(-1) < 0.03 * exact["product"].std(-1)).all()


@pytest.mark.parametrize("backend", ["onnx", "onnx-int8"])
def test_no_record_depends_on_its_batch_or_on_threads(adapter, no_close_calls, backend):
    model = hsan.load(adapter, backend)
    events, documents = [*EVENTS, ""] * 3, [*DOCUMENTS, "Blank."] * 3
    model.threads = 1
    expected = model.predict(events, documents)
    model.threads = 3
    assert model.predict(events, documents) == expected
    with ThreadPoolExecutor(3) as callers:
        assert list(callers.map(model.predict, events, documents)) == expected


def test_a_session_keeps_its_own_weights(adapter):
    graph = hsan.load(adapter, "onnx").backbone[1].build()
    session, states = graph.open(), {"input": np.ones((1, 3, 384), np.float32)}
    expected = session.run(None, states)
    for weight in graph.weights.values():
        weight[...] = 0
    np.testing.assert_array_equal(session.run(None, states), expected)


@pytest.mark.parametrize("backend", ["onnx-int8", "torch"])
def test_a_model_pickles_with_one_fingerprint(own_copy, backend):
    model = hsan.load(own_copy, backend)
    fingerprint, expected = Hasher.hash(model), scores(model)
    model.scan(DOCUMENTS[0])
    assert Hasher.hash(model) == Hasher.hash(hsan.load(own_copy, backend)) == fingerprint
    assert (scores(pickle.loads(pickle.dumps(model))) == expected).all()

    retrain(own_copy / "lora/adapter_model.safetensors")
    assert Hasher.hash(hsan.load(own_copy, backend)) != fingerprint
    if backend != "torch":
        with pytest.raises(hsan.HSANError, match="changed since it was pickled"):
            pickle.loads(pickle.dumps(model))


def retrain(path):
    save_file({name: weight * 1.5 for name, weight in load_file(path).items()}, path)


@pytest.mark.parametrize("failing", ["to", "forward"])
def test_auto_leaves_a_gpu_that_is_too_full_or_too_old(adapter, monkeypatch, caplog, failing):
    def fail(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nCUDA kernel errors might be reported")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(hsan.HSANModel, "to", lambda self, device: self)
    monkeypatch.setattr(hsan.HSANModel, failing, fail)
    assert hsan.load(adapter).backend == "onnx-int8"
    assert (
        "not using the cuda back end: RuntimeError: CUDA error: no kernel image is available" in caplog.text
    )


def test_auto_leaves_int8_that_is_unsound_and_says_so_every_time(adapter, tmp_path, monkeypatch, caplog):
    def spoil(graph, observed):
        graph = onnx_int8.quantise(graph, observed)
        graph.weights = {
            name: -part if part.dtype == np.int8 else part for name, part in graph.weights.items()
        }
        return graph

    monkeypatch.setenv("HSAN_CACHE", str(tmp_path))
    monkeypatch.setattr(backends, "has_gpu", bool)
    monkeypatch.setattr(onnx_model, "quantise", spoil)
    assert [hsan.load(adapter).backend for _ in range(2)] == ["onnx", "onnx"]
    assert caplog.text.count("not using the onnx-int8 back end") == caplog.text.count("rounding moves") == 2


def test_threads_follow_the_variable_or_else_what_the_process_may_use(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert cpu_threads() == 3
    monkeypatch.setenv("OMP_NUM_THREADS", "")
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0}, raising=False)
    assert cpu_threads() == 1


@pytest.mark.parametrize(
    ("model", "backend", "message"),
    [
        ("defualt", "auto", "no model 'defualt'"),
        (".", "auto", "has no config.json"),
        (None, "gpu", "unknown back end"),
    ],
)
def test_mistakes_are_named(adapter, model, backend, message):
    with pytest.raises(hsan.HSANError, match=message):
        hsan.load(model or adapter, backend)


def test_a_backbone_with_a_weight_that_it_never_uses_still_loads(own_copy, reference, tmp_path):
    path, unused = tmp_path / "backbone/model.safetensors", "deberta.embeddings.position_embeddings.weight"
    save_file(load_file(path) | {unused: torch.ones(512, 384)}, path)
    np.testing.assert_allclose(scores(hsan.load(own_copy, "onnx")), scores(reference), atol=1e-4)


def swap_two_words(path):
    tokenizer = json.loads(path.read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    vocabulary[20], vocabulary[21] = vocabulary[21], vocabulary[20]
    path.write_text(json.dumps(tokenizer))


def cut_short(path):
    path.write_bytes(path.read_bytes()[:999])


@pytest.mark.parametrize("backend", ["auto", "torch"])
@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("backbone/tokenizer.json", swap_two_words, "the tokenizer of .* is not the one"),
        ("backbone/tokenizer.json", os.unlink, "the tokenizer of .* is not the one"),
        ("backbone/tokenizer.json", cut_short, "the tokenizer in .* is damaged"),
        ("backbone/model.safetensors", retrain, "the weights of .* are not those"),
        ("backbone/model.safetensors", cut_short, "damaged"),
        ("backbone", shutil.rmtree, "the backbone .* is not on this machine"),
        ("model/hsan.safetensors", cut_short, "damaged"),
        ("model/hsan.safetensors", os.unlink, "has no weights"),
        ("model/lora/adapter_model.safetensors", cut_short, "damaged"),
    ],
)
def test_a_changed_or_damaged_file_is_named(own_copy, tmp_path, backend, file, spoil, message):
    if spoil is swap_two_words:  # a warm cache must not hide it
        hsan.load(own_copy, backend)
    spoil(tmp_path / file)
    with pytest.raises(hsan.HSANError, match=message):
        hsan.load(own_copy, backend)
