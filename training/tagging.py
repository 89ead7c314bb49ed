"""The tagging stage. It trains the tagger alone, so each window passes through the backbone only once."""

import copy
import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..disk import digest
from ..errors import HSANError
from ..labels import LABELS, PARTS, SCORED_LABELS
from ..mentions_hsan import collate
from ..modeling_hsan import HSANModel
from ..scanning_hsan import probe_tagger, tagger_fits
from ..tagger_hsan import Tagger, Tags, lower_layers
from .data import Splits
from .loop import Task, Trainer
from .precision import autocast
from .recipe import TaggingStage
from .tagging_examples import (
    START,
    UNKNOWN,
    Example,
    collate_targets,
    event_weights,
    tagging_examples,
    tagging_loss,
)

_NOT_IN_IDENTITY = {"bias", "checkpoint_every"}


def train_tagger(
    trainer: Trainer, model: HSANModel, stage: TaggingStage, splits: Splits
) -> list[dict[str, float]]:
    """Give the model a new tagger. That depends on the stage, the seed and the layers under it alone."""
    config = model.config
    if stage.layer > (depth := config.encoder_config.num_hidden_layers):
        raise HSANError(f"bad recipe: tagging.layer is {stage.layer}, and the backbone has {depth} layers")
    config.tagger_layer, config.tagger_size, config.tagger_depth = stage.layer, stage.size, stage.depth
    torch.manual_seed(trainer.seed)
    model.tagger = Tagger(config)
    model.to(trainer.device).eval()

    train, held = (list(tagging_examples(model.processor, rows)) for rows in splits)
    runner = _Runner(trainer, model)

    def loss(tagger: nn.Module, examples: list[Example]) -> Tensor:
        return tagging_loss(*runner.tag(tagger, examples))

    def validate() -> dict[str, float]:
        ordered = sorted(held, key=len)
        batches = [ordered[at : at + stage.batch_size] for at in range(0, len(held), stage.batch_size)]
        return _scores(np.sum(trainer.map(lambda share: list(map(runner.count, share)), batches), axis=0))

    weights = lower_layers(model.backbone, stage.layer).parameters()
    identity = [
        stage.model_dump(exclude=_NOT_IN_IDENTITY, exclude_defaults=True),
        trainer.seed,
        digest(json.dumps(row, sort_keys=True) for rows in splits for row in rows),
        digest(weight.detach().cpu().contiguous().numpy().data for weight in weights),
    ]
    history = trainer.run(
        model.tagger, Task("tagging", train, loss, validate if held else None, identity), stage
    )
    config.tagger_bias = [dict[str, float](stage.bias.items()).get(label, 0.0) for label in LABELS]
    config.tagger_probe = probe_tagger(model).round(3).tolist()
    return history


def drop_stale_tagger(trainer: Trainer, model: HSANModel) -> None:
    """Remove a tagger that training has left behind, by changing the layers under it."""
    if model.tagger is not None and not tagger_fits(model):
        model.tagger = model.config.tagger_layer = model.config.tagger_probe = None
        trainer.log(
            "training changed the layers that the tagger reads, so this model cannot scan. To keep scan, "
            "use tuning=lora, or add the `tagging` stage of recipes/default.yaml"
        )


class _Runner:
    """Runs the tagger on examples, and remembers their backbone states, in bfloat16."""

    def __init__(self, trainer: Trainer, model: HSANModel) -> None:
        self.trainer, self.model = trainer, model
        self.states: dict[bytes, Tensor] = {}

    def tag(self, tagger: nn.Module, examples: Sequence[Example]) -> tuple[Tags, Tensor, dict[str, Tensor]]:
        """The tags, the tokens whose pointers they hold, and the targets."""
        inputs, targets = self._inputs(examples), collate_targets(examples, self.trainer.device)
        origins = []

        def choose(word_logits: Tensor) -> Tensor:
            weights = event_weights(word_logits, targets) * (targets["pointers"] != UNKNOWN).any(-1)
            origins.append(weights.topk(max(1, int(weights.count_nonzero(1).max())), 1).indices)
            return origins[0]

        tags = tagger(self._states(examples), inputs["attention_mask"], inputs["sentence_ids"], choose)
        return tags, origins[0], targets

    @torch.no_grad()
    def count(self, examples: Sequence[Example]) -> np.ndarray:
        """(measure, right and predicted and gold) for event words, speakers, and each scored label."""
        assert self.model.tagger is not None
        with autocast(self.model.tagger, self.trainer.device, self.trainer.bfloat16):
            tags, origins, targets = self.tag(self.model.tagger, examples)
        found, gold = tags.word_logits.argmax(-1) == START, targets["words"] == START
        sides = [(found & gold, found & (targets["words"] != UNKNOWN), gold)]

        rows, at = torch.arange(len(origins))[:, None], 2 * PARTS.index("said_by")
        start, end = targets["pointers"][rows, origins, at : at + 2].unbind(-1)
        asked = (start != UNKNOWN) & (event_weights(tags.word_logits, targets)[rows, origins] > 0)
        first = tags.pointer_logits[:, :, at].argmax(-1)
        named = asked & (start > 0)
        sides.append((named & (start - 2 <= first) & (first <= end), asked & (first > 0), named))

        sure = (targets["exact"] == 1) & (targets["labels"].sum(-1) == 1)
        for index in range(len(SCORED_LABELS)):
            said, true = (
                sure & (tags.label_logits.argmax(-1) == index),
                sure & (targets["labels"][..., index] == 1),
            )
            sides.append((said & true, said, true))
        return np.array([[int(side.sum()) for side in measure] for measure in sides])

    @cached_property
    def _layers(self) -> nn.Module:
        layers = lower_layers(self.model.backbone, self.model.config.tagger_layer or 0)
        return copy.deepcopy(layers).bfloat16() if self.trainer.bfloat16 else layers

    def _inputs(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        batch = collate([example.window for example in examples], self.model.processor.pad_token_id)
        return {name: torch.from_numpy(array).to(self.trainer.device) for name, array in batch.items()}

    def _states(self, examples: Sequence[Example]) -> Tensor:
        keys = [example.window.input_ids.tobytes() for example in examples]
        if new := {
            key: example for key, example in zip(keys, examples, strict=True) if key not in self.states
        }:
            inputs = self._inputs(list(new.values()))
            with torch.no_grad(), torch.autocast(self.trainer.device.type, enabled=False):
                states = self._layers(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"])[
                    0
                ]
            for (key, example), row in zip(new.items(), states, strict=True):
                self.states[key] = row[: len(example)].to("cpu", torch.bfloat16, copy=True)
        batch = pad_sequence([self.states[key] for key in keys], batch_first=True)
        return batch.to(self.trainer.device, torch.float32)


def _scores(counts: np.ndarray) -> dict[str, float]:
    """Token-level F1 of each task. The score is their mean."""
    words, speakers, *labels = (2 * counts[:, 0] / np.maximum(1, counts[:, 1] + counts[:, 2])).tolist()
    scores = {"event_words": words, "said_by": speakers, "labels": float(np.mean(labels))}
    return {"score": float(np.mean(list(scores.values()))), **scores}
