import pytest
import torch

from hsan import HSANError
from hsan.training import state_cache
from hsan.training.state_cache import CachedEncoder


@pytest.fixture
def batch(tiny, rows, monkeypatch):
    monkeypatch.setattr(state_cache, "has_native_bfloat16", lambda device: False)
    made = tiny.processor([r["event"] for r in rows], [r["document"] for r in rows], return_tensors="pt")
    return {name: made[name] for name in ("input_ids", "attention_mask", "token_type_ids")}


@pytest.fixture
def encoder(tiny, batch, tmp_path):
    encoder = CachedEncoder(tiny.backbone.config, lambda: tiny.backbone, 8, tmp_path)
    lengths = batch["attention_mask"].sum(1)
    columns = zip(batch["input_ids"].numpy(), batch["token_type_ids"].numpy(), lengths, strict=True)
    encoder.fit([(ids[:n], types[:n]) for ids, types, n in columns])
    return encoder


def test_the_states_are_the_encoders_own_on_whitened_axes(tiny, encoder, batch):
    tokens = batch["attention_mask"].bool()
    (narrow,), full = encoder(**batch), tiny.backbone(**batch)[0].detach()[tokens]
    assert not narrow[~tokens].any()
    torch.testing.assert_close(narrow[tokens].T.cov(), torch.eye(8), atol=0.01, rtol=0)
    components = torch.linalg.svd(full - full.mean(0), full_matrices=False).U[:, :8].flip(1)
    torch.testing.assert_close(
        narrow[tokens].abs(), components.abs() * (len(full) - 1) ** 0.5, atol=0.02, rtol=0
    )


def test_saved_states_need_no_encoder_whatever_the_batch(tiny, encoder, batch, tmp_path):
    (first,) = encoder(**batch)
    encoder.save()
    again = CachedEncoder(tiny.backbone.config, lambda: pytest.fail("it was loaded"), 8, tmp_path)
    length = int(batch["attention_mask"][0].sum())
    (alone,) = again(**{name: values[:1, :length] for name, values in batch.items()})
    assert length < first.shape[1] and torch.equal(alone[0], first[0, :length])


def test_states_cannot_be_widened(tiny, tmp_path):
    with pytest.raises(HSANError, match="cannot narrow"):
        CachedEncoder(tiny.backbone.config, lambda: tiny.backbone, 999, tmp_path)
