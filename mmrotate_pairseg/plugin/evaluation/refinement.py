"""Quad's chip stage as a last step for any other detector."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmrotate.registry import HOOKS

from ...imagery.rasters import read_image
from ...model_folder import DEFAULT_MODEL
from ...pipeline.quad import blank_colour
from ...pipeline.refining import Refiner, stages_of
from ..arrays import to_detections, to_instances
from ..engine.checkpoints import load_model_folder
from ..models.torch_networks import TorchNetworks


@HOOKS.register_module()
class ChipRefinementHook(Hook):
    """In testing, moves the detector's boxes by the last chip stage of an exported Quad model.

    Chips are cut from the image's file, at its full resolution. The boxes keep their classes.

    Args:
        model: a shipped model's name, or an exported folder.
        settings: changes to the stage's ``test_cfg``. By default it runs twice on every box, and
            ``anchor_weight=1, quality_weight=0`` leaves the detector's scores as they are.
    """

    def __init__(self, model: str = DEFAULT_MODEL, **settings: Any) -> None:
        self._quad = load_model_folder(model)
        self._settings: dict = (
            dict(rounds=2, later_step=1, min_length=0, min_score=0, keep_labels=True) | settings
        )

    def before_test(self, runner: Runner) -> None:
        detector = getattr(runner.model, "module", runner.model)
        quad = self._quad.to(next(detector.parameters()).device)
        stage = replace(stages_of(quad.settings)[-1], **self._settings)
        self._refine = Refiner([stage], TorchNetworks(quad), blank_colour(quad.settings))
        self._handle = detector.register_forward_hook(self._after_predict)

    def after_test(self, runner: Runner) -> None:
        self._handle.remove()

    def _after_predict(self, detector: torch.nn.Module, inputs: Any, samples: list) -> None:
        images = [read_image(Path(sample.img_path)) for sample in samples]
        found = [to_detections(sample.pred_instances) for sample in samples]
        for sample, ships in zip(samples, self._refine(images, found), strict=True):
            sample.pred_instances = to_instances(ships, sample.pred_instances.scores.device)
