"""Which anchors the chip stage trains on, drawn for a whole batch in tensors of fixed shapes.

Shapes: A counts an image's anchors and M its ships, both padded; N counts the anchors drawn.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from mmdet.utils import InstanceList
from mmrotate.registry import TASK_UTILS
from torch import Tensor

from ...geometry.boxes import rotate
from ...geometry.deltas import perturb
from ...geometry.overlaps import paired_iou
from ..datasets.collate import MIN_SHIPS, BatchTargets

_CANDIDATES = MIN_SHIPS  # an anchor's ship is the best of this many that lie nearest
_JITTERED = MIN_SHIPS  # of an image's ships, twice each
_TOUCHING = 0.05  # the IoU from which an anchor is on a difficult ship


class SampledAnchors(NamedTuple):
    """(N, 6) ``rois`` of image index and box, their (N, 5) ``ships``, and (N,) of the rest.

    ``positive`` anchors are near enough to their ship to be taught the way to it. Those that are
    not ``valid`` only fill up the draw.
    """

    rois: Tensor
    ships: Tensor
    labels: Tensor
    ious: Tensor
    positive: Tensor
    valid: Tensor


@TASK_UTILS.register_module()
class ChipSampler:
    """Draws from the found anchors and from jittered ships.

    It favours confident false alarms, and leaves out anchors on difficult ships.

    Args:
        per_image: the draw is this many times the batch's size.
        jitter: the standard deviations of the deltas that move a ship.
        pos_iou: the IoU from which an anchor is positive.
        min_length: shorter anchors, in pixels, are left out.
        alarm_odds: a false alarm's odds are this times its score, where a found ship's are 1.5.
        length_odds: the odds also grow as this power of the length, within bounds.
    """

    def __init__(
        self,
        per_image: float,
        jitter: Sequence[float],
        pos_iou: float,
        min_length: float = 0,
        alarm_odds: float = 8,
        length_odds: float = 1,
    ) -> None:
        self.per_image, self.jitter, self.pos_iou = per_image, jitter, pos_iou
        self.min_length, self.alarm_odds, self.length_odds = min_length, alarm_odds, length_odds

    @torch.no_grad()
    def sample(self, proposals: InstanceList, ships: BatchTargets) -> SampledAnchors:
        found = torch.stack([anchors.bboxes for anchors in proposals])
        found[..., 2:4].clamp_(min=0.5)
        scores = torch.stack([anchors.scores for anchors in proposals])
        eligible = ships.counted & (ships.boxes[..., 2] >= self.min_length)
        keys, chosen = (torch.rand_like(ships.boxes[..., 0]) * eligible).topk(_JITTERED)
        copies = ships.boxes.take_along_dim(chosen.repeat(1, 2)[..., None], 1)
        copies = perturb(copies.flatten(0, 1), self.jitter).view_as(copies)
        anchors = torch.cat([found, copies], 1)
        ious, match = _best_match(anchors, ships)
        positive = ious >= self.pos_iou

        on_ship = positive[:, : found.shape[1]]
        found_odds = torch.where(on_ship, 1.5 * (scores > 0), self.alarm_odds * scores)
        odds = torch.cat([found_odds, 0.6 * (keys > 0).repeat(1, 2)], 1)
        lengths = anchors[..., 2]
        odds *= (lengths >= self.min_length) * (lengths / 100).clamp(0.25, 1.5) ** self.length_odds
        odds *= ~(ships.difficult.gather(1, match) & (ious > _TOUCHING))
        # The highest of these keys are a draw without replacement (Efraimidis and Spirakis, 2006).
        keys = (odds / torch.empty_like(odds).exponential_().clamp(min=1e-9)).flatten()
        keys, rows = keys.topk(min(math.ceil(self.per_image * len(found)), len(keys)))
        images, match, valid = rows // anchors.shape[1], match.flatten()[rows], keys > 0
        return SampledAnchors(
            rois=torch.column_stack([images, anchors.flatten(0, 1)[rows]]),
            ships=ships.boxes[images, match],
            labels=ships.labels[images, match],
            ious=ious.flatten()[rows],
            positive=positive.flatten()[rows] & valid,
            valid=valid,
        )


def _best_match(anchors: Tensor, ships: BatchTargets) -> tuple[Tensor, Tensor]:
    """The (B, A) highest IoUs of (B, A, 5) anchors, and the rows of the ships that give them."""
    boxes, real = ships.boxes[:, None], (ships.counted | ships.difficult)[:, None]
    offsets = rotate(anchors[:, :, None, :2] - boxes[..., :2], -boxes[..., 4])
    distances = (offsets / (boxes[..., 2:4] + anchors[:, :, None, 2:4])).square().sum(-1)
    near = distances.masked_fill(~real, torch.inf).topk(_CANDIDATES, largest=False).indices
    candidates = boxes.take_along_dim(near[..., None], 2)
    repeated = anchors[:, :, None].expand_as(candidates)
    ious = paired_iou(repeated.reshape(-1, 5), candidates.reshape(-1, 5)).view_as(near)
    ious, best = (ious * real.take_along_dim(near, 2)).max(2)
    return ious, near.gather(2, best[..., None])[..., 0]
