"""Quad's first stage: the loss on its maps, and their grouping into anchors."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from mmdet.structures import SampleList
from mmdet.utils import InstanceList
from mmengine.model import BaseModule
from mmrotate.registry import MODELS
from torch import Tensor

from ...geometry.votes import CENTRE, PART, SHIP, VOTE, cell_targets, group_votes
from ...scoring.matching import Truth
from ..arrays import to_array, to_instances, to_truth

_UPRIGHT = np.radians(80)  # beyond this a ship's left end is anyone's guess
_TYPICAL_CELLS = 40


@MODELS.register_module()
class VoteAnchorGenerator(BaseModule):
    """Sits in the RPN's slot and makes one anchor per ship from its parts and their votes.

    ``test_cfg`` and ``train_cfg`` hold the arguments of
    :func:`mmrotate_pairseg.geometry.votes.group_votes`.

    Args:
        stride: image pixels per cell of the maps.
        loss_weights: for ``centre``, ``ship``, ``part`` and ``vote``.
    """

    def __init__(
        self,
        stride: int,
        loss_weights: dict[str, float],
        train_cfg: dict | None,
        test_cfg: dict,
        num_classes: int = 1,
    ) -> None:
        super().__init__()
        self.stride, self.loss_weights = stride, loss_weights
        self.train_cfg, self.test_cfg = train_cfg or {}, test_cfg

    def loss_and_predict(
        self, x: Sequence[Tensor], samples: SampleList, proposal_cfg: dict | None = None
    ) -> tuple[dict[str, Tensor], InstanceList]:
        truths = [to_truth(sample.gt_instances, sample.ignored_instances) for sample in samples]
        losses = map_losses(x[-1].float(), truths, self.stride)
        weighted = {f"loss_{name}": self.loss_weights[name] * losses[name] for name in losses}
        return weighted, self._anchors(x[-1], self.train_cfg)

    def predict(
        self, x: Sequence[Tensor], samples: SampleList, rescale: bool = False
    ) -> InstanceList:
        return self._anchors(x[-1], self.test_cfg)

    def part_probabilities(self, maps: Tensor) -> Tensor:
        """(B, 4, H, W), for pictures."""
        return maps[:, SHIP, None].sigmoid() * maps[:, PART].softmax(dim=1)

    def _anchors(self, maps: Tensor, settings: dict) -> InstanceList:
        found = [group_votes(one, self.stride, **settings) for one in to_array(maps.contiguous())]
        return [to_instances(anchors, maps.device) for anchors in found]


def map_losses(maps: Tensor, truths: Sequence[Truth], stride: int) -> dict[str, Tensor]:
    """The four losses on (B, 12, H, W) maps. Cells on difficult ships count in none of them."""
    height, width = maps.shape[2:]
    targets = [cell_targets(truth.boxes, (height, width), stride) for truth in truths]
    first_ship = np.cumsum([0, *(len(truth.boxes) for truth in truths)])
    cells = np.concatenate([t.cells + image * height * width for image, t in enumerate(targets)])
    ships = np.concatenate([t.ships + first_ship[image] for image, t in enumerate(targets)])
    boxes = np.concatenate([truth.boxes for truth in truths])
    counted = ~np.concatenate([truth.difficult for truth in truths])[ships]
    centreness = np.concatenate([t.centreness for t in targets])
    # A large ship has a hundred times the cells of a small one, and would drown it.
    balance = np.sqrt(_TYPICAL_CELLS / np.bincount(ships)[ships]).clip(0.4, 2.5) * counted
    # A cell's say in the parts and votes: central cells matter most, and tiny ships a bit less.
    say = (centreness + 0.2) / np.bincount(ships, centreness + 0.2)[ships]
    say *= counted * (boxes[ships, 2] / (16 * stride)).clip(max=1)
    say /= max(say.sum(), 1)

    def tensor(values: np.ndarray) -> Tensor:
        floating = values.dtype.kind == "f"
        return torch.from_numpy(values).to(maps.device, maps.dtype if floating else torch.long)

    rows, index = maps.permute(0, 2, 3, 1).flatten(0, 2), tensor(cells)

    def spread(values: np.ndarray, elsewhere: float) -> Tensor:
        return rows.new_full((len(rows),), elsewhere).index_put_((index,), tensor(values))

    weights, said = spread(balance, 1), rows[index]
    centre = quality_focal_loss(rows[:, CENTRE], spread(centreness, 0)) * weights
    on_ship = spread(np.ones(len(cells)), 0)
    ship = F.binary_cross_entropy_with_logits(rows[:, SHIP], on_ship, weights, reduction="sum")
    parts = tensor(np.concatenate([t.parts for t in targets]))
    upright = tensor(np.abs(boxes[:, 4]) > _UPRIGHT).bool()
    votes = tensor(np.concatenate([t.votes for t in targets]))
    return {
        "centre": centre.sum() / max(centreness @ balance, _TYPICAL_CELLS),
        "ship": ship / max(balance.sum(), _TYPICAL_CELLS),
        "part": _part_loss(said[:, PART], parts, tensor(say), tensor(ships), upright),
        "vote": (_vote_errors(said[:, VOTE], votes, tensor(boxes[ships])) * tensor(say)).sum(),
    }


def quality_focal_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy against soft targets, element by element, muted where it is nearly right."""
    entropy = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return entropy * (logits.sigmoid() - targets).square()


def _part_loss(
    logits: Tensor, parts: Tensor, weights: Tensor, ships: Tensor, upright: Tensor
) -> Tensor:
    """Cross-entropy in which an upright ship may be labelled from either end.

    From 89 to -89 degrees a ship turns by 2 degrees, yet all four of its labels change.
    """
    labelled, turned = (
        logits.new_zeros(len(upright)).index_add(
            0, ships, F.cross_entropy(logits, labels, reduction="none") * weights
        )
        for labels in (parts, 3 - parts)
    )
    return torch.where(upright, torch.minimum(labelled, turned), labelled).sum()


def _vote_errors(votes: Tensor, targets: Tensor, boxes: Tensor) -> Tensor:
    """(P,) L1 errors of (P, 6) votes, each term weighed by what it costs in IoU."""
    dx, dy, length, beam, cos2, sin2 = (votes - targets).unbind(dim=1)
    cos, sin, aspect = boxes[:, 4].cos(), boxes[:, 4].sin(), boxes[:, 2] / boxes[:, 3].clamp(min=1)
    along, across = dx * cos + dy * sin, dy * cos - dx * sin
    shift = 2 * along.abs() / aspect.clamp(min=1) + across.abs()
    return shift + length.abs() + beam.abs() + (cos2.abs() + sin2.abs()) * aspect.clamp(max=6) / 6
