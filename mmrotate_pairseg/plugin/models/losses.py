"""Quad's own losses. Each is called like mmdet's, and has no branch that depends on the data."""

import math

import torch
import torch.nn.functional as F
from mmdet.models.losses import weight_reduce_loss
from mmrotate.registry import MODELS
from torch import Tensor, nn

from ...geometry.votes import TYPICAL_BEAM, TYPICAL_LENGTH


class _Loss(nn.Module):
    def __init__(self, loss_weight: float = 1.0, reduction: str = "mean") -> None:
        super().__init__()
        self.loss_weight, self.reduction = loss_weight, reduction

    def forward(
        self,
        pred: Tensor,
        target: Tensor,
        weight: Tensor | None = None,
        avg_factor: Tensor | float | None = None,
        reduction_override: str | None = None,
    ) -> Tensor:
        losses, reduction = self.elementwise(pred, target), reduction_override or self.reduction
        return self.loss_weight * weight_reduce_loss(losses, weight, reduction, avg_factor)

    def elementwise(self, pred: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError


@MODELS.register_module()
class SoftFocalLoss(_Loss):
    """Cross-entropy of logits against targets from 0 to 1, muted where it is nearly right.

    With ``beta=2`` this is the quality focal loss, and with 0 plain cross-entropy. mmdet's
    versions of both select elements by a mask, which makes a GPU wait for the host.
    """

    def __init__(self, beta: float = 2, loss_weight: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(loss_weight, reduction)
        self.beta = beta

    def elementwise(self, pred: Tensor, target: Tensor) -> Tensor:
        entropy = F.binary_cross_entropy_with_logits(pred, target, reduction="none")
        return entropy * (pred.sigmoid() - target).abs() ** self.beta if self.beta else entropy


@MODELS.register_module()
class DeltaLoss(_Loss):
    """The L1 loss. mmdet's first asks whether any weight is positive, and waits for the answer."""

    def elementwise(self, pred: Tensor, target: Tensor) -> Tensor:
        return (pred - target).abs()


@MODELS.register_module()
class VoteLoss(_Loss):
    """(B, H, W) L1 errors of (B, 6, H, W) votes, each term weighed by what it costs in IoU."""

    def elementwise(self, pred: Tensor, target: Tensor) -> Tensor:
        dx, dy, length, beam, cos2, sin2 = (pred - target).unbind(1)
        angle = torch.atan2(target[:, 5], target[:, 4]) / 2
        aspect = (target[:, 2] - target[:, 3]).exp() * (TYPICAL_LENGTH / TYPICAL_BEAM)
        cos, sin = angle.cos(), angle.sin()
        along, across = dx * cos + dy * sin, dy * cos - dx * sin
        shift = 2 * along.abs() / aspect.clamp(min=1) + across.abs()
        turn = (cos2.abs() + sin2.abs()) * aspect.clamp(max=6) / 6
        return shift + length.abs() + beam.abs() + turn


@MODELS.register_module()
class PartLoss(_Loss):
    """(B, H, W) cross-entropies of (B, 4, H, W) logits against (B, H, W) indices into ``PARTS``."""

    def elementwise(self, pred: Tensor, target: Tensor) -> Tensor:
        return F.cross_entropy(pred, target, reduction="none")


_UPRIGHT = math.radians(80)  # beyond this a ship's left end is anyone's guess


@torch.no_grad()
def from_likelier_end(logits: Tensor, parts: Tensor, ships: Tensor, votes: Tensor) -> Tensor:
    """The (B, H, W) part labels, turned round on each upright ship whose logits see it so.

    From 89 to -89 degrees a ship turns by 2 degrees, yet all four of its labels change.
    """
    turned, ships = 3 - parts, ships.flatten(1)
    preference = (logits.gather(1, turned[:, None]) - logits.gather(1, parts[:, None])).flatten(1)
    by_ship = F.pad(torch.zeros_like(preference), (0, 1)).scatter_add(1, ships, preference)
    upright = votes[:, 4] < math.cos(2 * _UPRIGHT)
    return torch.where(upright & (by_ship.gather(1, ships).view_as(parts) > 0), turned, parts)
