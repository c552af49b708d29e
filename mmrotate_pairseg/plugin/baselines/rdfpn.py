"""The parts of R-DFPN (Yang et al., Remote Sensing 10(1):132, 2018) that mmrotate lacks."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmdet.models import RPNHead, SingleRoIExtractor
from mmdet.models.task_modules import AnchorGenerator
from mmrotate.registry import MODELS, TASK_UTILS
from mmrotate.structures import RotatedBoxes
from mmrotate.structures.bbox import hbox2rbox, rbox2hbox
from torch import Tensor, nn

from ..models import NearOverlaps


@MODELS.register_module()
class DenseFPN(nn.Module):
    """A pyramid in which each level sees every coarser one. Returns P2 to P6."""

    def __init__(self, in_channels: Sequence[int], out_channels: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(nn.Conv2d(width, out_channels, 1) for width in in_channels)
        self.mixers = nn.ModuleList(
            nn.Conv2d(count * out_channels, out_channels, 3, padding=1)
            for count in range(len(in_channels), 1, -1)
        )

    def forward(self, encoded: Sequence[Tensor]) -> tuple[Tensor, ...]:
        levels = [self.laterals[-1](encoded[-1])]
        for k in reversed(range(len(self.mixers))):
            coarser = [F.interpolate(level, encoded[k].shape[2:]) for level in levels]
            levels.insert(0, self.mixers[k](torch.cat([self.laterals[k](encoded[k]), *coarser], 1)))
        return (*levels, F.max_pool2d(levels[-1], 2, ceil_mode=True))


@TASK_UTILS.register_module()
class MultiAngleAnchorGenerator(AnchorGenerator):
    """mmdet's anchors, each at every one of ``angles`` (degrees)."""

    def __init__(self, angles: Sequence[float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.angles = torch.tensor(angles).float().deg2rad()

    @property
    def num_base_priors(self) -> list[int]:
        return [len(anchors) * len(self.angles) for anchors in self.base_anchors]

    def single_level_grid_priors(self, *args: Any, **kwargs: Any) -> RotatedBoxes:
        level = hbox2rbox(super().single_level_grid_priors(*args, **kwargs))
        turned = level[:, None].repeat(1, len(self.angles), 1)
        turned[..., 4] = self.angles.to(turned)
        return RotatedBoxes(turned.flatten(0, 1), clone=False)


@TASK_UTILS.register_module()
class AngleRuleOverlaps(NearOverlaps):
    """Rotated IoU, but zero if it reaches ``min_iou`` with axes ``max_turn`` degrees apart."""

    def __init__(self, min_iou: float, max_turn: float) -> None:
        self.min_iou, self.max_turn = min_iou, math.radians(max_turn)

    def paired(self, a: Tensor, b: Tensor, mode: str) -> Tensor:
        iou = super().paired(a, b, mode)
        keels = [box[:, 4] + (box[:, 3] > box[:, 2]) * math.pi / 2 for box in (a, b)]
        askew = (keels[0] - keels[1]).cos().abs() < math.cos(self.max_turn)
        return iou * ~(askew & (iou >= self.min_iou) & (mode == "iou"))


@MODELS.register_module()
class UnsharedRPNHead(RPNHead):
    """An RPN with its own 5x5 convolution and outputs on each level."""

    def _init_layers(self) -> None:
        self.outputs = [self.num_base_priors * n for n in (self.cls_out_channels, 5)]
        self.levels = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(self.in_channels, self.feat_channels, 5, padding=2),
                nn.ReLU(inplace=True),
                nn.Conv2d(self.feat_channels, sum(self.outputs), 1),
            )
            for _ in self.prior_generator.strides
        )

    def forward(self, x: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        pairs = [
            level(one).split(self.outputs, 1) for level, one in zip(self.levels, x, strict=True)
        ]
        return [scores for scores, _ in pairs], [deltas for _, deltas in pairs]


@MODELS.register_module()
class MultiShapeRoIExtractor(nn.Module):
    """Pools each proposal's envelope in several ``shapes``, side by side as (N, channels, 1, 1)."""

    def __init__(self, shapes: Sequence[tuple[int, int]], **kwargs: Any) -> None:
        super().__init__()
        layers = [dict(type="RoIAlign", output_size=tuple(shape)) for shape in shapes]
        self.pools = nn.ModuleList(SingleRoIExtractor(layer, **kwargs) for layer in layers)
        self.num_inputs = self.pools[0].num_inputs

    def forward(self, features: Sequence[Tensor], rois: Tensor) -> Tensor:
        envelopes = torch.cat([rois[:, :1], rbox2hbox(rois[:, 1:])], dim=1)
        pooled = [pool(features, envelopes).flatten(1) for pool in self.pools]
        return torch.cat(pooled, dim=1)[..., None, None]
