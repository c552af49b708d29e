"""From a labelled folder to a trained checkpoint, through a config and the standard runner."""

import argparse
import io
import os
import random
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from mmengine import Config, DictAction

from ...cores import cores
from ...errors import PairSegError
from ...files import write_atomically
from ...labels.classes import ClassMap
from ...labels.dataset import LabelSet
from ...model_folder import SHIPPED, Manifest, find_model
from ...stack.configs import configs_folder
from .checkpoints import SCHEME
from .launch import build_runner, feed_gpu
from .progress import ProgressHook

CONFIG = "config.py"
_VAL_SHARE = 0.2


def recipe_changes(
    found: LabelSet,
    model: str,
    classes: Sequence[str] | None,
    merge: str | None,
    epochs: int,
    seed: int,
    options: Sequence[str] = (),
) -> list[dict]:
    """What a user's request changes in the recipe, in order; ``options`` are ``KEY=VALUE``."""
    if epochs < 1:
        raise PairSegError(f"--epochs must be at least 1, not {epochs}")
    root, folder = found.root, find_model(model)
    if not found.classes:
        raise PairSegError(f"{root}: the label files hold no objects")
    class_map = ClassMap(found.classes, classes, merge)
    data = dict(data_root=str(root.resolve()), classes=list(classes or found.classes), merge=merge)
    train, val = (data | part for part in _splits(found, seed))
    changes = {
        "load_from": SCHEME + (model if model in SHIPPED else str(folder.resolve())),
        "model.backbone.pretrained": False,
        "model.roi_head.bbox_head.backbone.pretrained": False,
        "model.roi_head.bbox_head.num_classes": len(class_map.names),
        "train_dataloader.dataset.dataset": train,
        "val_dataloader.dataset": val,
        "test_dataloader.dataset": val,
        "train_cfg": dict(max_epochs=epochs, val_interval=max(epochs // 4, 1)),
        "param_scheduler.1": dict(begin=epochs // 4, end=epochs),
        "randomness.seed": seed,
    }
    parser = argparse.ArgumentParser()
    parser.add_argument("options", nargs="*", action=DictAction)
    return [changes, parser.parse_args(options).options]


def finetune(model: str, changes: Sequence[dict], out: Path) -> Path:
    """Train in ``out``, or go on with the run that is there; returns the best checkpoint.

    A run goes on with the config that it started with, even if the recipe has changed since.
    """
    path, started = out / CONFIG, (out / "last_checkpoint").exists()
    if started:
        text = path.read_text(encoding="utf-8")
        if _changed(Config.fromfile(path), changes).to_dict() != Config.fromfile(path).to_dict():
            raise PairSegError(
                f"{out} holds a run with other settings or data; choose another --out"
            )
    else:
        recipe = Config.fromfile(configs_folder() / "_base_" / "quad_finetune.py")
        recipe.model = Manifest.load(find_model(model)).model
        feed_gpu(recipe, cores())
        write_atomically(path, text := _changed(recipe, changes).dump())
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


def _changed(config: Config, changes: Sequence[dict]) -> Config:
    for change in changes:
        config.merge_from_dict(change)
    return config


def _splits(found: LabelSet, seed: int) -> tuple[dict, dict]:
    """``ShipDataset`` arguments for training and validation. A test split serves as neither."""
    if {"train", "val"} <= found.splits.keys():
        return dict(split="train"), dict(split="val")
    split = next((name for name in ("train", "trainval") if name in found.splits), None)
    tested = [] if split else [record.stem for record in found.splits.get("test", [])]
    stems = sorted({record.stem for record in found.select(split) if record.shapes} - set(tested))
    if len(stems) < 2:
        raise PairSegError(f"{found.root}: training and validation need an image with ships each")
    held = sorted(random.Random(seed).sample(stems, max(round(_VAL_SHARE * len(stems)), 1)))
    return dict(split=split, exclude=held + tested), dict(split=split, include=held)
