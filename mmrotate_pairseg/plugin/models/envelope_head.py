"""The paper's second stage: pool each anchor's horizontal envelope, then classify and refine."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import Shared2FCBBoxHead, StandardRoIHead
from mmdet.models.layers import multiclass_nms
from mmdet.structures import SampleList
from mmdet.structures.bbox import get_box_tensor
from mmdet.utils import InstanceList
from mmengine.structures import InstanceData
from mmrotate.models.task_modules import DeltaXYWHTHBBoxCoder
from mmrotate.registry import MODELS, TASK_UTILS
from mmrotate.structures import RotatedBoxes
from mmrotate.structures.bbox import rbox2hbox
from torch import Tensor, nn
from torchvision.ops import roi_pool


@MODELS.register_module()
class HorizontalEnvelopeRoIExtractor(nn.Module):
    """Max-pools features of the given ``stride`` over the horizontal box round each anchor."""

    num_inputs = 1

    def __init__(self, output_size: int, stride: int) -> None:
        super().__init__()
        self.output_size, self.stride = output_size, stride

    def forward(self, features: Sequence[Tensor], rois: Tensor) -> Tensor:
        """(N, 6) rows of image index and rotated box, to (N, channels, size, size)."""
        # roi_pool rounds to cells and includes both ends, so it wants the cells' centres.
        cells = rbox2hbox(rois[:, 1:]) / self.stride - 0.5
        boxes = torch.cat([rois[:, :1], cells], dim=1)
        return roi_pool(features[0].float(), boxes, self.output_size)  # mmcv's lacks a CPU kernel


@MODELS.register_module()
class PairSegBBoxHead(Shared2FCBBoxHead):
    """mmdet's two fully connected layers, optionally told each anchor's angle and aspect.

    The envelope alone cannot tell them: on a level ship, anchors at +4 and -4 degrees pool the
    same features yet need opposite corrections. Without ``with_pose``, use ``EnvelopeCoder``.
    """

    def __init__(self, with_pose: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fc_pose = nn.Linear(5, self.fc_out_channels, bias=False) if with_pose else None

    def forward(self, features: Tensor, anchors: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.shared_fcs[0](features.flatten(1))
        if self.fc_pose is not None:
            turns = anchors[:, 4:] * anchors.new_tensor([2, 4])
            aspect = (anchors[:, 2:3] / anchors[:, 3:4]).log() - 1
            hidden = hidden + self.fc_pose(torch.cat([turns.cos(), turns.sin(), aspect], dim=1))
        hidden = self.shared_fcs[1](hidden.relu()).relu()
        return self.fc_cls(hidden).float(), self.fc_reg(hidden).float()


@TASK_UTILS.register_module()
class EnvelopeCoder(DeltaXYWHTHBBoxCoder):
    """Box deltas relative to a rotated anchor's horizontal envelope."""

    def encode(self, anchors: RotatedBoxes, ships: RotatedBoxes) -> Tensor:
        return super().encode(anchors.convert_to("hbox"), ships)

    def decode(self, anchors: Tensor, deltas: Tensor, max_shape: Any = None) -> RotatedBoxes:
        return super().decode(rbox2hbox(anchors), deltas)


@MODELS.register_module()
class PairSegRoIHead(StandardRoIHead):
    """Hands the anchors to the bbox head, and keeps each detection's anchor as its ``priors``."""

    def _bbox_forward(self, x: Sequence[Tensor], rois: Tensor) -> dict[str, Tensor]:
        features = self.bbox_roi_extractor(x[: self.bbox_roi_extractor.num_inputs], rois)
        cls_score, bbox_pred = self.bbox_head(features, rois[:, 1:])
        return dict(cls_score=cls_score, bbox_pred=bbox_pred, bbox_feats=features)

    def predict(
        self, x: Sequence[Tensor], proposals: InstanceList, samples: SampleList, rescale: bool
    ) -> InstanceList:
        metas = [sample.metainfo for sample in samples]
        refined = self.predict_bbox(x, metas, proposals, rcnn_test_cfg=None, rescale=rescale)
        if rescale:
            for anchors, sample in zip(proposals, samples, strict=True):
                anchors.bboxes.rescale_([1 / scale for scale in sample.scale_factor])
        return [self._select(*pair) for pair in zip(proposals, refined, strict=True)]

    def _select(self, anchors: InstanceData, refined: InstanceData) -> InstanceData:
        found, labels, kept = multiclass_nms(
            get_box_tensor(refined.bboxes),
            refined.scores,
            self.test_cfg.score_thr,
            self.test_cfg.nms,
            return_inds=True,
            box_dim=5,
        )
        priors = get_box_tensor(anchors.bboxes)[kept // self.bbox_head.num_classes]
        return InstanceData(bboxes=found[:, :5], scores=found[:, 5], labels=labels, priors=priors)
