"""The optimiser's loop, for any model, in one process or several."""

import random
import sys
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup

from ..runtime.hardware import has_native_bfloat16
from .checkpoint import Checkpoint
from .precision import FrozenInBfloat16, autocast
from .recipe import BaseRecipe, Stage

_T = TypeVar("_T")
_R = TypeVar("_R")
_SORTED_BATCHES = 24  # how many batches' examples are sorted by length together
_LOG_EVERY = 20

Loss = Callable[[nn.Module, list[Any]], Tensor]


@dataclass
class Task:
    """What a stage learns.

    Attributes:
        examples: `len(example)` is its size, by which batches are grouped. A function that
            makes them is called when the stage starts, and not at all if it is already trained.
        loss: The mean loss of the model on some examples.
        validate: The model's scores. The weights with the highest "score" are kept.
        identity: JSON data that must be unchanged for a checkpoint to be resumed.
    """

    name: str
    examples: Sequence[Any] | Callable[[], Sequence[Any]]
    loss: Loss
    validate: Callable[[], dict[str, float]] | None
    identity: object


class Trainer:
    """Runs stages, and keeps their checkpoints under `output_dir`."""

    def __init__(self, recipe: BaseRecipe, output_dir: Path) -> None:
        self.seed, self.output_dir = recipe.seed, output_dir
        self.accelerator = Accelerator(mixed_precision="no")  # the recipe decides, not `accelerate config`
        self.stages: dict[str, dict[str, object]] = {}  # how each one ran, for the report
        self.unbroken = True  # until anything is taken from a checkpoint
        self.device = self.accelerator.device
        native = has_native_bfloat16(self.device.type)
        self.bfloat16 = recipe.precision == "bfloat16" or (recipe.precision == "auto" and native)

    def log(self, message: str) -> None:
        if self.accelerator.is_main_process:
            tqdm.write(message, file=sys.stderr)

    def map(self, function: Callable[[Sequence[_T]], list[_R]], items: Sequence[_T]) -> list[_R]:
        """`function(items)`, with each item handled by exactly one process. All get the whole result."""
        rank, world = self.accelerator.process_index, self.accelerator.num_processes
        shares = gather_object([function(items[rank::world])])
        return [shares[index % world][index // world] for index in range(len(items))]

    def run(self, model: nn.Module, task: Task, stage: Stage) -> list[dict[str, float]]:
        """Train what requires a gradient, resuming if possible. Returns each validation's scores."""
        model.to(self.device)
        path = self.output_dir / "checkpoints" / f"{task.name}.pt"
        state = Checkpoint.open(path, task.identity)
        state.restore(model)
        if state.step:
            self.unbroken = False
            self.log(
                f"{task.name}: " + ("already trained" if state.finished else f"resuming at step {state.step}")
            )
        if not state.finished:
            state.resumed_at += [state.step] if state.step else []
            self._optimise(model, task, stage, state, path)
        self.stages[task.name] = {"steps": state.step, "resumed_at": state.resumed_at}
        model.eval()
        self.accelerator.free_memory()
        return state.history

    def _optimise(self, model: nn.Module, task: Task, stage: Stage, state: Checkpoint, path: Path) -> None:
        examples = task.examples() if callable(task.examples) else task.examples
        trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
        optimizer = _optimizer(trained, stage)
        if state.optimizer:
            optimizer.load_state_dict(state.optimizer)
        wrapped = self.accelerator.prepare_model(model)
        epochs = [plan_batches(examples, stage.batch_size, f"{self.seed}/{n}") for n in range(stage.epochs)]
        batches = [batch for epoch in epochs for batch in epoch][: stage.max_steps]
        for group in optimizer.param_groups:
            group["initial_lr"] = group["peak"]
        warmup = int(stage.warmup * len(batches))
        schedule = get_linear_schedule_with_warmup(optimizer, warmup, len(batches), last_epoch=state.step - 1)
        self.log(
            f"{task.name}: {len(examples):,} examples, {len(batches):,} steps, "
            f"{sum(value.numel() for value in trained.values()):,} parameters, "
            f"{self.accelerator.num_processes} process(es)"
        )

        hidden = None if self.accelerator.is_main_process else True  # None: unless on a terminal
        bar = tqdm(desc=task.name, total=len(batches), initial=state.step, disable=hidden)
        losses, frozen = [], FrozenInBfloat16(model, enabled=self.bfloat16)
        while not state.finished:
            wrapped.train()
            batch = [examples[index] for index in batches[state.step]]
            with frozen:
                losses.append(self._backward(wrapped, task, batch, state.step))
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            state.step += 1
            state.finished = state.step == len(batches)
            bar.update()
            if state.step % max(_LOG_EVERY, len(batches) // 50) == 0:
                self.log(
                    f"{task.name} step {state.step}/{len(batches)}: loss {sum(losses) / len(losses):.3f}"
                )
                losses.clear()

            if task.validate and (
                state.finished or state.step % (stage.validate_every or len(epochs[0])) == 0
            ):
                model.eval()
                self._note_validation(task, task.validate(), stage, state, trained)
            if state.finished:
                model.load_state_dict(state.best_weights, strict=False)
                state.best_weights = {}
            if state.finished or state.step % stage.checkpoint_every == 0:
                state.weights = _snapshot(trained)
                state.optimizer = {} if state.finished else optimizer.state_dict()
                if self.accelerator.is_main_process:
                    state.save(path)
        bar.close()

    def _backward(self, model: nn.Module, task: Task, batch: list[Any], step: int) -> float:
        """Leave the whole batch's gradient in every process, however unevenly it divides among them."""
        rank, world = self.accelerator.process_index, self.accelerator.num_processes
        torch.manual_seed(random.Random(f"{self.seed}/{task.name}/{step}/{rank}").getrandbits(63))
        share = batch[rank::world]
        with autocast(model, self.device, self.bfloat16):
            loss = task.loss(model, share or batch[:1])
        self.accelerator.backward(loss * len(share) * world / len(batch))
        return loss.item()

    def _note_validation(
        self,
        task: Task,
        scores: dict[str, float],
        stage: Stage,
        state: Checkpoint,
        trained: dict[str, nn.Parameter],
    ) -> None:
        self.log(f"{task.name} step {state.step}: " + ", ".join(f"{k} {v:.4g}" for k, v in scores.items()))
        state.history.append({"step": state.step, **scores})
        best = max(range(len(state.history)), key=lambda index: state.history[index]["score"])
        if scores["score"] == state.history[best]["score"]:
            state.best_weights = _snapshot(trained)
        if stage.patience and len(state.history) - 1 - best >= stage.patience:
            self.log(f"{task.name}: no better score in {stage.patience} validations, so stopping early")
            state.finished = True


def plan_batches(examples: Sequence[Sized], batch_size: int, seed: str) -> list[list[int]]:
    """One epoch's batches of example numbers: shuffled, yet of similar length within a batch."""
    rng = random.Random(seed)
    order = rng.sample(range(len(examples)), len(examples))
    batches = []
    for start in range(0, len(order), batch_size * _SORTED_BATCHES):
        pool = sorted(
            order[start : start + batch_size * _SORTED_BATCHES], key=lambda index: len(examples[index])
        )
        batches += [pool[first : first + batch_size] for first in range(0, len(pool), batch_size)]
    rng.shuffle(batches)
    return batches


def _optimizer(trained: dict[str, nn.Parameter], stage: Stage) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, value in trained.items():
        rate = stage.backbone_learning_rate if "backbone" in name.split(".") else stage.learning_rate
        if name.endswith("spectral.filter"):
            rate = stage.spectral_learning_rate or rate
        groups.setdefault((rate, stage.weight_decay if value.ndim > 1 else 0.0), []).append(value)
    return torch.optim.AdamW(
        [{"params": values, "peak": rate, "weight_decay": decay} for (rate, decay), values in groups.items()]
    )


def _snapshot(trained: dict[str, nn.Parameter]) -> dict[str, Tensor]:
    return {name: value.detach().to("cpu", copy=True) for name, value in trained.items()}
