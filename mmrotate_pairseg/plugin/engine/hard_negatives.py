"""Mining the training images for false alarms, which the next epoch's crops then show."""

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from ...geometry.boxes import rescale
from ...geometry.overlaps import best_match
from ...imagery.scenes import resample
from ...pipeline.quad import QuadPipeline, View
from ..datasets.views import ALARMS_PER_IMAGE, ViewSource, log_uniform

_MAX_PIXELS = 1_000_000  # that one image is enlarged to


@HOOKS.register_module()
class HardNegativeHook(Hook):
    """Before each epoch, Quad searches images of each ``ShipCrops`` source that has ``alarms``.

    Args:
        images: a source has this many searched, times its ``weight`` and ``alarms`` over the sum
            of those products.
        min_score: the lowest score of an alarm that is kept.
        max_score: the highest, in an image with ships. Surer alarms there are mostly real ships
            that lack a label.
    """

    def __init__(self, images: int, min_score: float = 0.15, max_score: float = 0.8) -> None:
        self.images, self.min_score, self.max_score = images, min_score, max_score

    def before_train_epoch(self, runner: Runner) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        sources = runner.train_dataloader.dataset.sources
        demands = [source.settings.weight * source.settings.alarms for source in sources]
        rng, pipeline = np.random.default_rng([runner.seed, runner.epoch]), model.pipeline()
        model.eval()
        for source, demand in zip(sources, demands, strict=True):
            count = round(self.images * demand / sum(demands)) if demand else 0
            for row in rng.permutation(len(source.images))[:count]:
                alarms = self._alarms(pipeline, source, source.images[row], rng)
                source.alarms[row] = 0
                source.alarms[row, : len(alarms)] = torch.from_numpy(alarms)
        model.train()
        held = [int((source.alarms[..., 2] > 0).sum()) for source in sources]
        runner.logger.info(f"False alarms held, by source: {held}")

    def _alarms(
        self, pipeline: QuadPipeline, source: ViewSource, image: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The worst (N, 5) false alarms in an image, seen at one of its source's scales."""
        pixels, truth = source.pool.read(image), source.truths[image]
        height, width = pixels.shape[:2]
        zoom = log_uniform(source.settings.background_zoom, rng)
        zoom = min(zoom, max((_MAX_PIXELS / (height * width)) ** 0.5, 1))
        size = max(round(width * zoom), 1), max(round(height * zoom), 1)
        [found] = pipeline([View.whole(resample(pixels, size))], self.min_score)
        boxes = rescale(found.boxes, width / size[0], height / size[1])
        wrong = (best_match(boxes, truth.boxes)[0] < 0) & (found.scores >= self.min_score)
        wrong &= boxes[:, 2] >= source.settings.labelled_from
        if len(truth.boxes):
            wrong &= found.scores <= self.max_score
        return boxes[wrong][:ALARMS_PER_IMAGE]
