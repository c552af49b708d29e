"""Runs a training checkpoint of any of the plugin's detectors through torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from mmdet.structures import DetDataSample

from ..errors import PairSegError
from ..geometry.detections import Detections
from ..imagery.scenes import enlargement
from ..pipeline.quad import View
from ..plugin.arrays import to_detections
from ..plugin.engine.checkpoints import load_detector
from ..plugin.models import PairSegQuad
from .tiling import PAPER, WHOLE_SHIPS


class TorchRuntime:
    score = 0.5  # a checkpoint records no threshold
    workers = 1

    def __init__(self, checkpoint: Path, device: str, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        config, model, self.classes = load_detector(checkpoint)
        try:
            self._model = model.to(device)
        except (RuntimeError, AssertionError) as error:
            raise PairSegError(f"torch cannot use the device {device!r}: {error}") from error
        self.pixel_size, self.bands = config.get("pixel_size"), config.get("bands")
        self.max_scale = config.model.get("test_cfg", {}).get("max_scale")
        self.tiling = WHOLE_SHIPS if isinstance(model, PairSegQuad) else PAPER
        steps = config.test_dataloader.dataset.pipeline
        self._enlarges = any(step.type == "EnlargeSmall" for step in steps)
        self._fit = next((step.scale for step in steps if step.type.endswith("Resize")), None)

    def plain_scale(self, size: tuple[int, int]) -> float:
        """What the config's test pipeline does to the image, or to one window of a larger one."""
        if self._fit is None:
            return enlargement(size) if self._enlarges else 1.0
        return min(max(self._fit) / min(max(size), 1024), min(self._fit) / min(*size, 768))

    @torch.no_grad()
    def search(self, views: Sequence[View], score: float, callers: int) -> list[Detections]:
        if isinstance(self._model, PairSegQuad):
            return self._model.pipeline()(views, score)
        return [self._test_step(view.pixels) for view in views]

    def _test_step(self, pixels: np.ndarray) -> Detections:
        shape = pixels.shape[:2]
        sample = DetDataSample(metainfo=dict(img_shape=shape, ori_shape=shape, scale_factor=(1, 1)))
        batch = dict(inputs=[torch.tensor(pixels).permute(2, 0, 1)], data_samples=[sample])
        return to_detections(self._model.test_step(batch)[0].pred_instances)
