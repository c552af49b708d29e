"""From a labelled folder to a trained checkpoint, through a config and the standard runner."""

import argparse
import io
import os
import random
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from mmengine import Config, DictAction

from ...errors import PairSegError
from ...files import write_atomically
from ...imagery.rasters import open_scene
from ...labels.classes import ClassMap
from ...labels.dataset import LabelSet
from ...model_folder import DEFAULT_MODEL, SHIPPED, Manifest, find_model
from ...stack.configs import configs_folder
from .checkpoints import SCHEME
from .launch import build_runner
from .progress import ProgressHook
from .run_folder import CONFIG, has_started, labels_changed, note_labels, set_aside

_VAL_SHARE = 0.2


def starting_model(out: Path) -> str:
    """The model that the run in ``out`` started from, or with no run there, the default."""
    load_from = Config.fromfile(out / CONFIG).get("load_from") if has_started(out) else None
    if load_from and load_from.startswith(SCHEME):
        return load_from.removeprefix(SCHEME)
    return DEFAULT_MODEL


def recipe_changes(
    found: LabelSet,
    model: str,
    classes: Sequence[str] | None,
    merge: str | None,
    epochs: int,
    seed: int,
    bands: Sequence[int] | None = None,
    options: Sequence[str] = (),
) -> list[dict]:
    """What a user's request changes in the recipe, in order; ``options`` are ``KEY=VALUE``."""
    if epochs < 1:
        raise PairSegError(f"--epochs must be at least 1, not {epochs}")
    root, folder = found.root, find_model(model)
    manifest = Manifest.load(folder)
    if not found.classes:
        raise PairSegError(f"{root}: the label files hold no objects")
    class_map = ClassMap(found.classes, classes, merge)
    data = dict(data_root=str(root.resolve()), classes=list(classes or found.classes), merge=merge)
    train, val = (data | part for part in _splits(found, seed))
    changes = {
        "load_from": SCHEME + (model if model in SHIPPED else str(folder.resolve())),
        "train_dataloader.dataset.dataset": train,
        "val_dataloader.dataset": val,
        "test_dataloader.dataset": val,
        "train_cfg": dict(max_epochs=epochs, val_interval=max(epochs // 4, 1)),
        "param_scheduler.1": dict(begin=epochs // 4, end=epochs),
        "randomness.seed": seed,
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("options", nargs="*", action=DictAction)
    return [
        changes,
        _model_changes(manifest.model, len(class_map.names)),
        _band_changes(found, bands or manifest.bands),
        parser.parse_args(options).options,
    ]


def finetune(model: str, found: LabelSet, changes: Sequence[dict], out: Path) -> Path:
    """Train in ``out``, or go on with the run that is there; returns the best checkpoint.

    A run goes on with the config that it started with, even if the recipe has changed since. If
    its labels have changed, it is set aside and a new one starts.
    """
    path, manifest = out / CONFIG, Manifest.load(find_model(model))
    if has_started(out) and _trains_on(path, found.root) and labels_changed(out, found):
        message = f"The labels have changed, so a new run starts; the last is in {set_aside(out)}"
        print(message, file=sys.stderr)
    if started := has_started(out):
        recipe = Config.fromfile(path)
        if _changed(Config.fromfile(path), changes).to_dict() != recipe.to_dict():
            raise PairSegError(
                f"{out} holds a run with other settings or data; choose another --out"
            )
    else:
        recipe = Config.fromfile(configs_folder() / "_base_" / "quad_finetune.py")
        recipe.model = manifest.model
        _changed(recipe, changes)
    recipe.setdefault("pixel_size", manifest.pixel_size)
    write_atomically(path, text := recipe.dump())
    note_labels(out, found)
    config = Config.fromfile(path)
    config.work_dir = str(out)
    if started:
        config.load_from, config.resume = None, True
    with redirect_stdout(io.StringIO()):  # some thousand lines, which the log file has too
        runner = build_runner(config)
        write_atomically(path, text)  # the runner has put its own copy there, set to resume
        runner.register_hook(ProgressHook())
        runner.train()
    # A run killed between its last checkpoint and that one's validation has no best to show.
    best = max(out.glob("best_*.pth"), key=os.path.getmtime, default=None)
    return best or out / f"epoch_{runner.max_epochs}.pth"


def _trains_on(config: Path, root: Path) -> bool:
    data = Config.fromfile(config).train_dataloader.dataset.dataset
    return data.data_root == str(root.resolve())


def _model_changes(model: dict, num_classes: int) -> dict:
    """Fit each chip stage to the classes, and fetch no ImageNet weights that would be replaced."""
    changes, backbones = {}, {"model.backbone": model["backbone"]}
    for stage in ("screen_head", "roi_head"):
        if model.get(stage):
            changes[f"model.{stage}.bbox_head.num_classes"] = num_classes
            backbones[f"model.{stage}.bbox_head.backbone"] = model[stage]["bbox_head"]["backbone"]
    for key, backbone in backbones.items():
        if backbone["type"] == "TimmBackbone":
            changes[f"{key}.pretrained"] = False
    return changes


def _band_changes(found: LabelSet, bands: Sequence[int] | None) -> dict:
    """Have training, validation and the exported model all read these bands."""
    if bands is None:
        return {}
    for image in [record.image for record in found.records if record.image][:1]:
        with open_scene(image, bands):
            pass  # so that a wrong choice fails before a run is recorded with it
    loaders = [f"{split}_dataloader.dataset.pipeline.0.bands" for split in ("val", "test")]
    return {key: list(bands) for key in ("bands", "train_dataloader.dataset.bands", *loaders)}


def _changed(config: Config, changes: Sequence[dict]) -> Config:
    for change in changes:
        config.merge_from_dict(change)
    return config


def _splits(found: LabelSet, seed: int) -> tuple[dict, dict]:
    """``ShipDataset`` arguments for training and validation. A test split serves as neither."""
    if {"train", "val"} <= found.splits.keys():
        return dict(split="train"), dict(split="val")
    split = next((name for name in ("train", "trainval") if name in found.splits), None)
    tested = [] if split else [record.name for record in found.splits.get("test", [])]
    names = sorted({record.name for record in found.select(split) if record.shapes} - set(tested))
    if not names:
        raise PairSegError(f"{found.root}: no image for training has ships")
    if len(names) == 1:
        print(
            f"Only {names[0]} has ships, so it serves as val too, and the scores flatter the model",
            file=sys.stderr,
        )
        return dict(split=split, exclude=tested), dict(split=split, include=names)
    held = sorted(random.Random(seed).sample(names, max(round(_VAL_SHARE * len(names)), 1)))
    return dict(split=split, exclude=held + tested), dict(split=split, include=held)
