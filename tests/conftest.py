import os

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models gain nothing from threads


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HSAN_CACHE", str(tmp_path_factory.mktemp("hsan-cache")))
        yield


@pytest.fixture(scope="session")
def make_tiny():
    """Builds a tiny random HSAN whose every layer, and every input, has a visible effect."""
    import torch

    from hsan.training.model_setup import tiny_model

    def make(**settings):
        torch.manual_seed(0)
        model = tiny_model(**settings)
        with torch.no_grad():
            for parameter in model.parameters():
                if parameter.ndim > 1:
                    parameter.normal_(std=0.25)
        return model.eval()

    return make


@pytest.fixture(scope="session")
def tiny_folder(make_tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    make_tiny().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    import hsan

    return hsan.load(tiny_folder, backend="torch")


@pytest.fixture(scope="session")
def trucidator_folder(tiny, tmp_path_factory):
    """A saved Trucidator with random graphs over the tiny HSAN."""
    import torch

    from hsan import TrucidatorConfig, TrucidatorModel

    torch.manual_seed(0)
    model = TrucidatorModel(TrucidatorConfig(reader_size=tiny.config.hidden_size, hidden_size=16))
    model.reader = tiny
    folder = tmp_path_factory.mktemp("trucidator")
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tagging_tiny(make_tiny):
    """A tiny model with a random tagger, which finds events everywhere."""
    from hsan.mentions_hsan import WORD_TAGS

    model = make_tiny(tagger_layer=1, tagger_size=16, tagger_depth=1)
    model.tagger.words.bias.data[WORD_TAGS.index("start")] = 1.5
    return model


@pytest.fixture(scope="session")
def parser(tmp_path_factory):
    """A pipeline that hangs each word from the one before."""
    import spacy

    @spacy.Language.component("chain_of_words")
    def chain_of_words(doc):
        for token in doc[1:]:
            token.head, token.dep_ = doc[token.i - 1], "dep"
        return doc

    pipeline, folder = spacy.blank("xx"), tmp_path_factory.mktemp("parser")
    pipeline.add_pipe("chain_of_words")
    pipeline.to_disk(folder)
    return str(folder)
