import pytest
import torch

from hsan.baselines.base import Batch
from hsan.baselines.networks import build_network

EVENT_TOKENS = 3


@pytest.fixture(scope="session")
def paper_tiny(make_tiny):
    return make_tiny(prompt="paper")


@pytest.fixture(scope="session")
def make_network(paper_tiny):
    def make(system, config=paper_tiny.config, **settings):
        torch.manual_seed(0)
        return build_network(system, config, {"hidden_size": 16} | settings).eval()

    return make


@pytest.fixture(scope="session")
def make_batch(paper_tiny):
    """Random states for `[CLS] event [SEP] sentences [SEP]`. Each row is a list of its sentences' lengths."""

    def make(rows, seed=0, **extras):
        start = EVENT_TOKENS + 2
        sentence_ids = torch.full((len(rows), start + max(map(sum, rows)) + 1), -1)
        for ids, lengths in zip(sentence_ids, rows, strict=True):
            ids[start : start + sum(lengths)] = torch.repeat_interleave(
                torch.tensor(lengths, dtype=torch.long)
            )
        positions = torch.arange(sentence_ids.shape[1]).expand_as(sentence_ids)
        generator = torch.Generator().manual_seed(seed)
        return Batch(
            states=torch.randn(*sentence_ids.shape, paper_tiny.config.hidden_size, generator=generator),
            mask=positions <= start + torch.tensor([[sum(lengths)] for lengths in rows]),
            event_mask=(positions >= 1) & (positions <= EVENT_TOKENS),
            passage_mask=sentence_ids >= 0,
            sentence_ids=sentence_ids,
            extras=extras,
        )

    return make
