"""RTMDet-R's box loss on any device. mmcv's sorts a polygon's vertices with a CUDA kernel."""

import torch
from mmcv.ops.diff_iou_rotated import box2corners, box_in_box, box_intersection, build_vertices
from mmdet.models.losses import weight_reduce_loss
from mmrotate.registry import MODELS
from torch import Tensor, nn


def paired_iou(boxes: Tensor, others: Tensor) -> Tensor:
    """(N,) differentiable IoUs of (N, 5) boxes with the (N, 5) others, row by row."""
    origin = others[:, :2]  # float32 loses a small area that lies far from the origin
    first, second = (
        box2corners(torch.cat([rows[:, :2] - origin, rows[:, 2:]], 1)[None])
        for rows in (boxes, others)
    )
    found = build_vertices(
        first, second, *box_in_box(first, second), *box_intersection(first, second)
    )
    shared = _convex_area(found[0][0], found[1][0])
    return shared / (boxes[:, 2:4].prod(1) + others[:, 2:4].prod(1) - shared)


def _convex_area(points: Tensor, real: Tensor) -> Tensor:
    """(N,) areas, from (N, K, 2) vertices in any order, of which the (N, K) ``real`` ones count."""
    centres = (points * real[..., None]).sum(1) / real.sum(1, keepdim=True).clamp(min=1)
    points = (points - centres[:, None]) * real[..., None]
    turns = torch.atan2(*points.detach().unbind(-1)).masked_fill(~real, torch.inf)
    order = turns.argsort(1)
    order = torch.where(real.gather(1, order), order, order[:, :1])  # pads with the first vertex
    x, y = points.gather(1, order[..., None].expand(-1, -1, 2)).unbind(-1)
    return (x * y.roll(1, 1) - y * x.roll(1, 1)).sum(1).abs() / 2


@MODELS.register_module()
class PortableIoULoss(nn.Module):
    """One minus the rotated IoU: mmrotate's ``RotatedIoULoss`` with ``mode="linear"``."""

    def __init__(self, loss_weight: float = 1.0) -> None:
        super().__init__()
        self.loss_weight = loss_weight

    def forward(self, boxes: Tensor, targets: Tensor, weight: Tensor, avg_factor: float) -> Tensor:
        with torch.autocast(boxes.device.type, enabled=False):
            losses = 1 - paired_iou(boxes.float(), targets.float()).clamp(min=1e-6)
        return self.loss_weight * weight_reduce_loss(losses, weight, avg_factor=avg_factor)
