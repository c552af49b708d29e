"""The paper's detector: mmdet's two-stage detector, made to keep its anchors and part maps."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmdet.models import TwoStageDetector
from mmdet.structures import DetDataSample, SampleList
from mmdet.utils import InstanceList
from mmrotate.registry import MODELS
from torch import Tensor

from ..arrays import unscaled


@MODELS.register_module()
class PairSeg(TwoStageDetector):
    """The paper's detector.

    Beside ``pred_instances``, each result has its ``anchors``, in the same coordinates. While
    ``keep_part_maps`` is set it also has ``part_maps``: (4, H, W) probabilities over the image.
    """

    keep_part_maps = False

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        return super().extract_feat(images.contiguous(memory_format=torch.channels_last))

    def parse_losses(self, losses: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        """The logged values come to the host together, where the logger would fetch each."""
        total, logged = super().parse_losses(losses)
        values = torch.stack([value.detach().float() for value in logged.values()]).cpu()
        return total, dict(zip(logged, values, strict=True))

    def predict(self, images: Tensor, samples: SampleList, rescale: bool = True) -> SampleList:
        x = self.extract_feat(images)
        proposals = self.rpn_head.predict(x, samples)
        results = self.roi_head.predict(x, proposals, samples, rescale=False)
        maps = x[-1] if self.keep_part_maps else None
        return self.add_results(samples, proposals, results, maps, images.shape[2:], rescale)

    def _forward(self, images: Tensor, samples: SampleList | None = None) -> tuple:
        """The part maps, and the second stage's raw outputs for the anchors that they give."""
        shape = dict(img_shape=tuple(images.shape[2:]))
        samples = samples or [DetDataSample(metainfo=shape) for _ in images]
        x = self.extract_feat(images)
        return x[-1], *self.roi_head.forward(x, self.rpn_head.predict(x, samples), samples)

    def add_results(
        self,
        samples: SampleList,
        proposals: InstanceList,
        results: InstanceList,
        maps: Tensor | None,
        padded_shape: Sequence[int],
        rescale: bool,
    ) -> SampleList:
        for sample, anchors, found in zip(samples, proposals, results, strict=True):
            scales = sample.get("scale_factor", (1, 1)) if rescale else (1, 1)
            sample.anchors = unscaled(anchors, scales)
            sample.pred_instances = unscaled(found, scales)
        if maps is not None:
            maps = F.interpolate(self.rpn_head.part_probabilities(maps.float()), padded_shape)
            for sample, parts in zip(samples, maps, strict=True):
                sample.part_maps = parts[:, : sample.img_shape[0], : sample.img_shape[1]]
        return samples
