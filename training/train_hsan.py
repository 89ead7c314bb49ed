"""Algorithm 1: train on the source domain, fine-tune on the target domain, and save."""

from pathlib import Path

from ..configuration_hsan import HSANConfig
from ..errors import HSANError
from ..modeling_hsan import HSANModel
from ..runtime.backbones import quietly
from ..runtime.storage import save_adapter
from .data import Splits, load_rows, load_splits, not_in_test
from .examples import check_row, unrelated_pairs
from .loop import Trainer
from .migration import starting_model
from .outputs import check_output, write_report
from .recipe import Recipe, check_config
from .stages import calibrate, source_task, target_task
from .tagging import drop_stale_tagger, train_tagger
from .tuning import choose_trainable, merge_lora


def train_hsan(recipe: Recipe, output_dir: Path, target: Splits | None = None) -> HSANModel:
    """Run a recipe, or finish running it. `target` takes the place of the target stages' data."""
    check_config(HSANConfig, recipe.config)
    check_output(output_dir)
    trainer = Trainer(recipe, output_dir)
    with trainer.accelerator.main_process_first():  # so that only one process downloads and builds
        source = load_splits(recipe.source, recipe) if recipe.source else ([], [])
        splits = {name: target or load_splits(stage, recipe) for name, stage in recipe.target_stages.items()}
        _, calibration = splits["target"]
        if recipe.calibration is not None:
            calibration = not_in_test(load_rows(recipe.calibration, recipe.data_dir, seed=0))
        tagged = load_splits(recipe.tagging, recipe) if recipe.tagging else ([], [])
        model = starting_model(recipe, output_dir)
    for row in calibration:
        check_row(model.processor, row)
    as_adapter = _saves_adapter(recipe, model)
    model.config.calibration_temperature = HSANConfig.calibration_temperature
    model.config.calibration_bias = HSANConfig.calibration_bias
    # These come before any training, so that a bad row stops it.
    tasks = {name: target_task(trainer, model, recipe, name, splits[name]) for name in splits}

    history = {}
    if recipe.source:
        choose_trainable(model, "source", recipe.tuning, recipe.source.backbone_layers)
        history["source"] = trainer.run(
            model, source_task(trainer, model, recipe, recipe.source, source), recipe.source
        )
        if not recipe.start_from:
            model.target_head.load_state_dict(model.source_head.state_dict())
    for name, stage in recipe.target_stages.items():
        choose_trainable(model, "target", recipe.tuning, stage.backbone_layers)
        history[name] = trainer.run(model, tasks[name], stage)
    if recipe.tagging:
        history["tagging"] = train_tagger(trainer, model, recipe.tagging, tagged)
    else:
        drop_stale_tagger(trainer, model)
    if calibration:
        unrelated = unrelated_pairs(model.processor, calibration, recipe.calibration_unrelated, seed=0)
        calibrate(trainer, model, [*calibration, *unrelated])

    if not as_adapter:
        merge_lora(model)
    if trainer.accelerator.is_main_process:
        with quietly():
            save_adapter(model, output_dir) if as_adapter else model.save_pretrained(output_dir)
        write_report(trainer, recipe, history)
    trainer.accelerator.wait_for_everyone()
    return model


def _saves_adapter(recipe: Recipe, model: HSANModel) -> bool:
    possible = recipe.tuning != "full" and model.config.backbone_digest is not None
    if recipe.save == "adapter" and not possible:
        raise HSANError("bad recipe: an adapter needs a pretrained backbone left unchanged; use save=merged")
    return possible and recipe.save != "merged"
