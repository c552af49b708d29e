"""Quad's second stage: it looks at an upright chip of each anchor, scores it and refines it."""

from collections.abc import Sequence

import torch
from mmdet.structures import SampleList
from mmdet.structures.bbox import bbox2roi
from mmdet.utils import InstanceList
from mmengine.model import BaseModule
from mmrotate.registry import MODELS, TASK_UTILS
from torch import Tensor, nn

from ...geometry.deltas import apply_deltas, deltas_to
from ...geometry.overlaps import paired_iou
from .chip_sampler import SampledAnchors


@MODELS.register_module()
class ChipBBoxHead(BaseModule):
    """A small network from (N, 3, height, width) chips to (N, C) logits and (N, 5) deltas.

    Args:
        backbone: its last output is flattened into ``in_features`` numbers.
        hidden: the width of the one fully connected layer.
        loss_quality: if given, a third output of (N,) logits tells how exact the refined box is,
            and the class logits only whether there is a ship. Without it, they tell both at once.
    """

    def __init__(
        self,
        backbone: dict,
        in_features: int,
        hidden: int,
        num_classes: int,
        loss_cls: dict,
        loss_bbox: dict,
        loss_quality: dict | None = None,
    ) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.backbone = MODELS.build(backbone)
        self.fc = nn.Linear(in_features, hidden)
        self.fc_aspect = nn.Linear(1, hidden, bias=False)
        self.norm = nn.LayerNorm(hidden)
        self.fc_cls, self.fc_reg = nn.Linear(hidden, num_classes), nn.Linear(hidden, 5)
        self.loss_cls, self.loss_bbox = MODELS.build(loss_cls), MODELS.build(loss_bbox)
        self.with_quality = loss_quality is not None
        if loss_quality is not None:
            self.fc_quality, self.loss_quality = nn.Linear(hidden, 1), MODELS.build(loss_quality)

    def forward(self, chips: Tensor, aspects: Tensor) -> tuple[Tensor, ...]:
        """``aspects`` are the anchors' (N,) lengths over beams, which a chip no longer shows."""
        features = self.fc(self.backbone(chips)[-1].flatten(1))
        with torch.autocast(chips.device.type, enabled=False):  # 16 bits blur the deltas
            features = features.float() + self.fc_aspect(aspects.log()[:, None] - 1.5)
            features = self.norm(features).relu()
            outputs = self.fc_cls(features), 0.1 * self.fc_reg(features)
            return (*outputs, self.fc_quality(features)[:, 0]) if self.with_quality else outputs

    def loss(self, outputs: Sequence[Tensor], sampled: SampledAnchors) -> dict[str, Tensor]:
        logits, deltas = outputs[:2]
        anchors, positive, valid = sampled.rois[:, 1:], sampled.positive, sampled.valid
        refined_ious = paired_iou(apply_deltas(anchors, deltas.detach()), sampled.ships) * positive
        quality = ((refined_ious - 0.3) / 0.65).clamp(0, 1)
        # An anchor round a part of a ship, or round a row of them, is no ship.
        is_ship = ((sampled.ious.maximum(refined_ious) - 0.2) / 0.2).clamp(0, 1)
        scores = is_ship if self.with_quality else quality
        targets = torch.zeros_like(logits).scatter(1, sampled.labels[:, None], scores[:, None])
        positives = positive.sum().clamp(min=1)
        wanted = deltas_to(anchors, sampled.ships)
        losses = dict(
            loss_cls=self.loss_cls(logits, targets, valid[:, None], valid.sum().clamp(min=1)),
            loss_bbox=self.loss_bbox(deltas, wanted, positive[:, None], positives),
        )
        if self.with_quality:
            losses["loss_quality"] = self.loss_quality(outputs[2], quality, positive, positives)
        return losses


@MODELS.register_module()
class ChipRoIHead(BaseModule):
    """Trains a ``ChipBBoxHead`` on the images, which come first among the features.

    ``train_cfg.sampler`` is the config of a ``ChipSampler``. In testing, the detector hands the
    bbox head to :class:`mmrotate_pairseg.pipeline.refining.Refiner`, with ``test_cfg``.
    """

    with_bbox = True

    def __init__(
        self, bbox_roi_extractor: dict, bbox_head: dict, train_cfg: dict | None, test_cfg: dict
    ) -> None:
        super().__init__()
        self.bbox_roi_extractor = MODELS.build(bbox_roi_extractor)
        self.bbox_head = MODELS.build(bbox_head)
        self.test_cfg = test_cfg
        if train_cfg:
            self.sampler = TASK_UTILS.build(train_cfg["sampler"])

    def forward(
        self, x: Sequence[Tensor], proposals: InstanceList, samples: SampleList | None = None
    ) -> tuple[Tensor, ...]:
        """The bbox head's raw outputs for all the proposals."""
        return self._outputs(x, bbox2roi([anchors.bboxes for anchors in proposals]))

    def loss(
        self, x: Sequence[Tensor], proposals: InstanceList, samples: SampleList
    ) -> dict[str, Tensor]:
        """``samples`` holds one ``BatchTargets``, and each image has as many proposals."""
        sampled = self.sampler.sample(proposals, samples[0])
        return self.bbox_head.loss(self._outputs(x, sampled.rois), sampled)

    def _outputs(self, x: Sequence[Tensor], rois: Tensor) -> tuple[Tensor, ...]:
        return self.bbox_head(self.bbox_roi_extractor(x, rois), rois[:, 3] / rois[:, 4])
