"""A chat model that runs on this machine."""

from collections.abc import Iterator, Sequence

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoTokenizer

from ...errors import HSANError
from ...runtime.backbones import quietly
from .prompts import Prompt
from .recipe import Recipe

_REPETITION_PENALTY = 1.15  # also penalises the prompt's tokens, which keeps a small model from copying


class LocalModel:
    """Decodes greedily, so a resumed run writes what an unbroken one would."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        on_gpu = torch.cuda.is_available()
        try:
            with quietly():
                self._tokenizer = AutoTokenizer.from_pretrained(
                    recipe.model, padding_side="left", trust_remote_code=False
                )
                self._model = AutoModelForCausalLM.from_pretrained(
                    recipe.model, dtype="auto" if on_gpu else torch.float32, trust_remote_code=False
                ).to("cuda" if on_gpu else "cpu")
        except (OSError, ValueError) as error:
            raise HSANError(
                f"cannot load the model {recipe.model}: {str(error).partition(chr(10))[0]} "
                "Name another with --rewrite-model, or pass --rewrites 0"
            ) from error
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[str | None]:
        inputs = self._tokenizer(
            list(map(self._render, prompts)), add_special_tokens=False, padding=True, return_tensors="pt"
        ).to(self._model.device)
        length = inputs["input_ids"].shape[1]
        limit = getattr(self._model.config, "max_position_embeddings", None)
        if limit and length + self._recipe.local_new_tokens > limit:
            raise HSANError(
                f"{self._recipe.model} holds {limit:,} tokens: lower --excerpt-bytes or --max-new-tokens"
            )
        with quietly():
            tokens = self._model.generate(
                **inputs,
                do_sample=False,
                repetition_penalty=_REPETITION_PENALTY,
                max_new_tokens=self._recipe.local_new_tokens,
                pad_token_id=self._tokenizer.pad_token_id,
            )
        texts = self._tokenizer.batch_decode(tokens[:, length:], skip_special_tokens=True)
        return (prompt.opening + text for prompt, text in zip(prompts, texts, strict=True))

    def _render(self, prompt: Prompt) -> str:
        try:
            chat = self._tokenizer.apply_chat_template(
                prompt.messages, add_generation_prompt=True, enable_thinking=False, tokenize=False
            )
        except (TemplateError, ValueError) as error:
            raise HSANError(
                f"{self._recipe.model} has no chat template that takes a system message: name a chat model"
            ) from error
        return chat + prompt.opening
