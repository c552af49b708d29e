"""Loading detectors from training checkpoints, and from exported models without unpickling."""

import copy
from pathlib import Path
from typing import Any

import safetensors.torch
import timm
from mmengine import Config
from mmengine.model import BaseModel
from mmengine.registry import init_default_scope
from mmengine.runner import CheckpointLoader
from mmrotate.registry import MODELS

from ...errors import PairSegError
from ...model_folder import WEIGHTS, Manifest, find_model

SCHEME = "pairseg://"


@CheckpointLoader.register_scheme(prefixes=SCHEME)
def load_exported(address: str, map_location: Any = None) -> dict:
    """Makes ``pairseg://optical`` and ``pairseg://FOLDER`` work wherever a checkpoint does."""
    folder = find_model(address.removeprefix(SCHEME))
    meta = dict(dataset_meta=dict(classes=tuple(Manifest.load(folder).classes)))
    return dict(state_dict=safetensors.torch.load_file(folder / WEIGHTS), meta=meta)


def load_model_folder(model: str) -> BaseModel:
    """A shipped or exported model in torch, ready to test."""
    detector = MODELS.build(dict(Manifest.load(find_model(model)).model, _scope_="mmrotate"))
    detector.load_state_dict(load_exported(model)["state_dict"])
    return detector.eval()


@CheckpointLoader.register_scheme(prefixes="timm://")
def load_timm(address: str, map_location: Any = None) -> dict:
    """ImageNet weights by timm's name, for the ``init_cfg`` of mmdet's own backbones."""
    return timm.create_model(address.removeprefix("timm://"), pretrained=True).state_dict()


def load_detector(
    checkpoint: Path | str, config_path: Path | None = None
) -> tuple[Config, BaseModel, tuple[str, ...]]:
    """The config (by default the checkpoint's own), the detector ready to test, and its classes."""
    try:
        content = CheckpointLoader.load_checkpoint(str(checkpoint), "cpu")
        weights, meta = content["state_dict"], content["meta"]
        classes = tuple(meta["dataset_meta"]["classes"])
    except Exception as error:  # unpickling can raise anything
        raise PairSegError(f"{checkpoint}: not a whole mmengine checkpoint ({error})") from error
    config = Config.fromfile(config_path) if config_path else Config.fromstring(meta["cfg"], ".py")
    init_default_scope(config.default_scope)
    model = MODELS.build(copy.deepcopy(config.model))
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise PairSegError(f"{checkpoint} does not fit the config: {str(error)[:400]}") from error
    return config, model.eval(), classes
