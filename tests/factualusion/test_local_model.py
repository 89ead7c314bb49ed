import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from hsan.dataset_scripts.factualusion import Recipe
from hsan.dataset_scripts.factualusion.local import LocalModel
from hsan.dataset_scripts.factualusion.prompts import Prompt
from hsan.errors import HSANError


@pytest.fixture
def folder(tmp_path):
    words = ["</s>", "?", *"abcdefghijklmn"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    template = "{% for message in messages %}{{ message.content }} {% endfor %}"
    fast = PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>", chat_template=template)
    fast.save_pretrained(tmp_path)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = LlamaConfig(
        vocab_size=16, max_position_embeddings=32, eos_token_id=0, initializer_range=1.0, **sizes
    )
    model = LlamaForCausalLM(config)
    model.lm_head.weight.data[0] = 0  # so that it does not stop at once
    model.save_pretrained(tmp_path)
    return tmp_path


def test_a_reply_goes_on_from_its_opening_whatever_the_batch(folder):
    model = LocalModel(Recipe(rewrite_model=str(folder), max_new_tokens=5))
    prompts = [Prompt("a b c d e f", "g"), Prompt("h", "i j")]
    replies = list(model.replies(prompts))
    assert replies == [next(model.replies([prompt])) for prompt in prompts]
    assert all(r.startswith(p.opening) and r != p.opening for p, r in zip(prompts, replies, strict=True))


def test_mistakes_are_named(folder):
    recipe = Recipe(rewrite_model=str(folder))
    with pytest.raises(HSANError, match="holds 32 tokens"):
        LocalModel(recipe).replies([Prompt("a", "b")])
    (folder / "chat_template.jinja").unlink()
    with pytest.raises(HSANError, match="no chat template"):
        LocalModel(recipe).replies([Prompt("a", "b")])
    (folder / "model.safetensors").unlink()
    with pytest.raises(HSANError, match="cannot load the model"):
        LocalModel(recipe)
