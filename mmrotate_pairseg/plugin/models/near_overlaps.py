"""An assigner's IoU for crowds and dense anchors, where mmcv's kernel is slow on a CPU."""

import torch
from mmdet.structures.bbox import get_box_tensor
from mmrotate.registry import TASK_UTILS
from mmrotate.structures import RotatedBoxes
from mmrotate.structures.bbox import rbbox_overlaps
from torch import Tensor


@TASK_UTILS.register_module()
class NearOverlaps:
    """``RBboxOverlaps2D``, except that an IoU under 0.1 may be given as zero."""

    def __call__(self, first: RotatedBoxes, second: RotatedBoxes, mode: str = "iou") -> Tensor:
        a, b = get_box_tensor(first).float(), get_box_tensor(second).float()
        overlaps = a.new_zeros(len(a), len(b))
        reach = (a[:, None, 2:4].norm(dim=2) + b[:, 2:4].norm(dim=1)) / 2
        i, j = (torch.cdist(a[:, :2], b[:, :2]) < reach).nonzero(as_tuple=True)
        if mode == "iou":
            shared = torch.minimum(_most_shared(a[i], b[j]), _most_shared(b[j], a[i]))
            possible = shared >= 0.1 * (a[i, 2] * a[i, 3] + b[j, 2] * b[j, 3] - shared)
            i, j = i[possible], j[possible]
        overlaps[i, j] = self.paired(a[i], b[j], mode)
        return overlaps

    def paired(self, a: Tensor, b: Tensor, mode: str) -> Tensor:
        """The (N,) overlaps of (N, 5) pairs."""
        return rbbox_overlaps(a, b, mode, is_aligned=True).flatten()


def _most_shared(a: Tensor, b: Tensor) -> Tensor:
    """For (N, 5) pairs, the area of ``a`` within the envelope that ``b`` has in ``a``'s frame."""
    dx, dy = (b[:, :2] - a[:, :2]).T
    cos, sin, turn = a[:, 4].cos(), a[:, 4].sin(), b[:, 4:] - a[:, 4:]
    offset = torch.stack([dx * cos + dy * sin, dy * cos - dx * sin], dim=1).abs()
    extent = b[:, 2:4] * turn.cos().abs() + b[:, [3, 2]] * turn.sin().abs()
    common = ((a[:, 2:4] + extent) / 2 - offset).clamp(min=0)
    return common.minimum(extent).minimum(a[:, 2:4]).prod(dim=1)
