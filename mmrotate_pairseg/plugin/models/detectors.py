"""The two detectors: mmdet's two-stage detector, made to keep its anchors and part maps."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmdet.models import TwoStageDetector
from mmdet.structures import SampleList
from mmdet.utils import InstanceList
from mmengine.structures import InstanceData
from mmrotate.registry import MODELS
from torch import Tensor

from ...geometry.boxes import rescale as rescale_boxes
from ...geometry.spans import spans
from ...geometry.stages import merge_levels
from ..arrays import boxes_of, to_detections, to_instances

# Quad tests a large image in windows and stitches their maps, which bounds the memory.
_CORE, _HALO = 1536, 128


@MODELS.register_module()
class PairSeg(TwoStageDetector):
    """The paper's detector.

    Beside ``pred_instances``, each result has its ``anchors``, in the same coordinates. While
    ``keep_part_maps`` is set it also has ``part_maps``: (4, H, W) probabilities over the image.
    """

    keep_part_maps = False

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        return super().extract_feat(images.contiguous(memory_format=torch.channels_last))

    def propose(self, x: Sequence[Tensor], samples: SampleList) -> InstanceList:
        return self.rpn_head.predict(x, samples)

    def predict(self, images: Tensor, samples: SampleList, rescale: bool = True) -> SampleList:
        x = self.extract_feat(images)
        proposals = self.propose(x, samples)
        results = self.roi_head.predict(x, proposals, samples, rescale=False)
        for sample, anchors, found in zip(samples, proposals, results, strict=True):
            scales = sample.get("scale_factor", (1, 1)) if rescale else (1, 1)
            sample.anchors = _unscaled(anchors, scales)
            sample.pred_instances = _unscaled(found, scales)
        if self.keep_part_maps:
            maps = F.interpolate(self.rpn_head.part_probabilities(x[-1].float()), images.shape[2:])
            for sample, parts in zip(samples, maps, strict=True):
                sample.part_maps = parts[:, : sample.img_shape[0], : sample.img_shape[1]]
        return samples


@MODELS.register_module()
class PairSegQuad(PairSeg):
    """The default detector. Its magnified features are the image's own pixels.

    In testing, the first stage runs on the image reduced by each factor in ``reductions``, so it
    need only learn ships that fit a training crop. ``test_cfg.merge`` holds the arguments of
    :func:`mmrotate_pairseg.geometry.stages.merge_levels`.
    """

    def __init__(self, reductions: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reductions = reductions

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        images = images.contiguous(memory_format=torch.channels_last)
        if self.training or max(images.shape[2:]) <= _CORE + 2 * _HALO:
            return (images, *super().extract_feat(images))
        rows, columns = (spans(side, _CORE, _HALO) for side in images.shape[2:])
        strips = [torch.cat([self._core_maps(images, y, x) for x in columns], 3) for y in rows]
        return images, torch.cat(strips, 2)

    def _core_maps(self, images: Tensor, y: Sequence[int], x: Sequence[int]) -> Tensor:
        """The maps of one window's core, given its spans."""
        maps = super().extract_feat(images[..., y[0] : y[3], x[0] : x[3]])[-1]
        top, bottom, left, right = (
            (edge - span[0]) // self.rpn_head.stride for span in (y, x) for edge in span[1:3]
        )
        return maps[..., top:bottom, left:right]

    def propose(self, x: Sequence[Tensor], samples: SampleList) -> InstanceList:
        levels, settings = {}, self.test_cfg["merge"]
        for factor in self.reductions:
            level = x if factor == 1 else self.extract_feat(self._reduce(x[0], factor))
            levels[factor] = [to_detections(one) for one in super().propose(level, samples)]
        merged = [
            merge_levels({factor: levels[factor][k] for factor in levels}, **settings)
            for k in range(len(samples))
        ]
        return [to_instances(anchors, x[0].device) for anchors in merged]

    def _reduce(self, images: Tensor, factor: int) -> Tensor:
        multiple = factor * self.data_preprocessor.pad_size_divisor
        height, width = images.shape[2:]
        return F.avg_pool2d(F.pad(images, (0, -width % multiple, 0, -height % multiple)), factor)


def _unscaled(instances: InstanceData, scales: tuple[float, float]) -> InstanceData:
    """Undo a resize. ``RotatedBoxes.rescale_`` would tilt boxes wrongly under unequal scales."""
    for key in {"bboxes", "priors"}.intersection(instances.keys()):
        boxes = rescale_boxes(boxes_of(instances, key), 1 / scales[0], 1 / scales[1])
        instances[key] = instances.scores.new_tensor(boxes, dtype=torch.float32)
    return instances
