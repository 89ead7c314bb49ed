"""Hallucinated rewrites by a language model."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from ...disk import digest
from ...errors import HSANError
from ...files.terminal import ProgressBar
from ..features import CorpusRow
from .journal import open_journal
from .prompts import CUT_OFF, Prompt, make_prompt
from .recipe import Recipe


class Writer(Protocol):
    def replies(self, prompts: Sequence[Prompt]) -> Iterator[str | None]:
        """Yield the reply to each prompt as soon as it is known. None is a refusal."""


def ask(rows: Sequence[CorpusRow], recipe: Recipe, folder: Path) -> list[str | None]:
    """Return the model's reply for each row. Only what the journal in `folder` lacks is asked for."""
    if not rows:
        return []
    prompts = [make_prompt(row, recipe.excerpt_bytes) for row in rows]
    cut = set()
    with open_journal(folder) as journal:
        missing = [p for p in dict.fromkeys(prompts) if _request(p, recipe) not in journal.replies]
        writer = _writer(recipe) if missing else None
        try:
            with ProgressBar(len(prompts), len(prompts) - len(missing)) as bar:
                while writer and missing:
                    batch, missing = missing[: recipe.batch_size], missing[recipe.batch_size :]
                    for prompt, reply in zip(batch, writer.replies(batch), strict=True):
                        if reply == CUT_OFF:
                            cut.add(prompt)
                        elif reply is None or reply.strip():  # empty and cut replies are asked for again
                            journal.add(_request(prompt, recipe), reply)
                        bar.advance(1)
        except (HSANError, KeyboardInterrupt) as error:
            error.add_note("the replies so far are kept: run the command again to go on")
            raise
        return [CUT_OFF if p in cut else journal.replies.get(_request(p, recipe), "") for p in prompts]


def _request(prompt: Prompt, recipe: Recipe) -> str:
    """A digest of what a reply depends on."""
    parts = [
        prompt.messages,
        prompt.opening,
        recipe.model,
        recipe.endpoint,
        recipe.local_new_tokens,
        recipe.seed,
    ]
    return digest([json.dumps(parts)])


def _writer(recipe: Recipe) -> Writer:
    if recipe.endpoint is not None:
        from .endpoint import Endpoint

        return Endpoint(recipe)
    from .local import LocalModel

    return LocalModel(recipe)
