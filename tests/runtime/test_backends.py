import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import hsan
from hsan.evaluate_defi.evaluate_defi import defi_scores
from hsan.runtime import agreement, backends
from hsan.runtime.cache import cached, model_cache

EVENTS = ["The port reopened", "港口恢复运营", "The fair ended"]
DOCUMENTS = ["The port did not reopen. Ships waited.", "港口可能恢复。", "The fair went on. " * 60]


@pytest.mark.parametrize(("backend", "tolerance"), [("onnx", 1e-4), ("onnx-int8", 0.08), ("bfloat16", 0.08)])
@pytest.mark.parametrize("form", [{"use_spans": False}, {"prompt": "paper", "head": "mch"}], ids=str)
def test_each_back_end_gives_the_reference_scores(make_tiny, tmp_path, form, backend, tolerance):
    reference = make_tiny(**form)
    reference.target_adapter.up.weight.data /= 10  # random spans tip at the least rounding
    reference.save_pretrained(tmp_path)
    model = hsan.load(tmp_path, backend)
    records = model.predict(EVENTS, DOCUMENTS)
    for record, expected in zip(records, reference.predict(EVENTS, DOCUMENTS), strict=True):
        assert record["scores"] == pytest.approx(expected["scores"], abs=tolerance)
    if backend != "bfloat16":
        assert model.predict(EVENTS[1], DOCUMENTS[1])["scores"] == pytest.approx(
            records[1]["scores"], abs=1e-5
        )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_reference_scores(tiny, tiny_folder):
    record = hsan.load(tiny_folder, "cuda").predict(EVENTS[0], DOCUMENTS[0])
    assert record["scores"] == pytest.approx(tiny.predict(EVENTS[0], DOCUMENTS[0])["scores"], abs=1e-3)


class Oracle:
    """Gives each probe its own label, but for the first `wrong` in one language."""

    def __init__(self, processor, language="en", wrong=0, noise=0.0):
        self.processor, self.noise = processor, noise
        self.labels = {probe[:2]: probe.label for code in ("en", "zh") for probe in agreement.probes(code)}
        for probe in [probe for probe in agreement.probes(language) if probe.label == "CT-"][:wrong]:
            self.labels[probe[:2]] = "CT+"

    def predict(self, events, documents):
        return [
            {"label": self.labels[pair], "scores": {"CT+": self.noise}}
            for pair in zip(events, documents, strict=True)
        ]


@pytest.mark.parametrize(
    ("language", "wrong", "fault"),
    [("en", 0, None), ("en", 1, None), ("zh", 4, "MacF (zh)"), ("en", 9, "labels (en)")],
)
def test_each_language_must_keep_its_labels_and_its_macf(tiny, language, wrong, fault):
    found = agreement.find_fault(Oracle(tiny.processor, language, wrong, noise=0.01), Oracle(tiny.processor))
    assert found is None if fault is None else found.endswith(fault)


def test_the_check_scores_as_the_metric_does(tiny):
    rows = agreement.probes("zh")
    records = Oracle(tiny.processor, "zh", 20).predict(*list(zip(*rows, strict=True))[:2])
    expected = defi_scores([record["label"] for record in records], [row.label for row in rows])["macro_f1"]
    assert agreement._macro_f1(records, rows) == pytest.approx(expected)


def test_auto_skips_a_conversion_that_fails_and_checks_once_for_each_cpu(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(backends, "candidates", lambda: ["onnx-int8", "onnx"])
    monkeypatch.setattr(backends, "quantise", lambda model, *_: model.options.classifier.weight.data.neg_())
    assert hsan.load(tiny_folder).graph.parent.name == "onnx"
    assert "onnx-int8" in json.loads((model_cache(tiny_folder) / "choice/choice.json").read_text())["refused"]

    monkeypatch.setattr(backends, "candidates", list)
    assert backends.choose_backend(tiny_folder) == "onnx"
    monkeypatch.setattr("hsan.runtime.cache.cpu_name", lambda: "another")
    assert backends.choose_backend(tiny_folder) == "torch"


def test_without_a_cache_auto_is_the_reference(tiny_folder, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HSAN_CACHE", str(tmp_path / "file"))
    assert isinstance(hsan.load(tiny_folder), hsan.HSANModel)


def test_new_weights_get_a_new_cache(tiny_folder, make_tiny, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "copy")
    assert model_cache(folder) == model_cache(tiny_folder)
    model = make_tiny()
    model.target_head.weight.data += 1
    model.save_pretrained(folder)
    assert model_cache(folder) != model_cache(tiny_folder)


def test_an_entry_is_built_once_and_whole_after_a_kill(tmp_path):
    (tmp_path / "entry.partial").mkdir()
    (tmp_path / "entry.partial/half").touch()
    builds = []

    def build(draft):
        builds.append(draft)
        (draft / "whole").write_bytes(bytes(5_000_000))

    with ThreadPoolExecutor(4) as pool:
        seen = list(
            pool.map(lambda _: [p.name for p in cached(tmp_path / "entry", build).iterdir()], range(4))
        )
    assert seen == [["whole"]] * 4 and len(builds) == 1


@pytest.mark.parametrize(
    ("model", "backend", "message"),
    [
        ("defualt", "auto", "no model 'defualt'"),
        (".", "auto", "has no config.json"),
        (None, "gpu", "unknown back end"),
    ],
)
def test_mistakes_are_named(tiny_folder, model, backend, message):
    with pytest.raises(hsan.HSANError, match=message):
        hsan.load(model or tiny_folder, backend)


def test_damaged_weights_are_named(tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "copy")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(hsan.HSANError, match="damaged"):
        hsan.load(folder, "torch")


@pytest.mark.parametrize(("close_call", "same"), [(0, False), (50, True)])
def test_int8_leaves_close_calls_to_float32(tiny_folder, monkeypatch, close_call, same):
    monkeypatch.setattr("hsan.runtime.onnx_model.CLOSE_CALL", close_call)
    rounded, exact = (hsan.load(tiny_folder, backend) for backend in ("onnx-int8", "onnx"))
    pair = "The port reopened", "The port has not reopened."
    assert (rounded.predict(*pair) == exact.predict(*pair)) == same


def test_threads_change_no_record(tiny_folder):
    model = hsan.load(tiny_folder, "onnx")
    events, documents, _ = zip(
        *agreement.probes("en")[:20], *agreement.probes("zh")[:20], ("", "Blank.", ""), strict=True
    )
    model.threads = 1
    expected = model.predict(events, documents)
    model.threads = 3
    assert model.predict(events, documents) == expected
