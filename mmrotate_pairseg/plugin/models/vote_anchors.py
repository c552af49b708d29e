"""Quad's first stage: the loss on its maps, and the anchors that they give."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmdet.structures import SampleList
from mmdet.utils import InstanceList
from mmengine.model import BaseModule
from mmengine.structures import InstanceData
from mmrotate.registry import MODELS
from torch import Tensor

from ...geometry.boxes import normalize
from ...geometry.cell_targets import TYPICAL_CELLS, CellTargets
from ...geometry.votes import (
    CENTRE,
    PART,
    SHIP,
    TYPICAL_LENGTH,
    VOTE,
    cell_centres,
    group_votes,
    placed_votes,
    vote_boxes,
)
from ..arrays import to_array, to_instances
from ..datasets.collate import BatchTargets
from .losses import from_likelier_end

_UNLABELLED_WEIGHT = 0.05  # of a "false" alarm that is shorter than what its source labels


@MODELS.register_module()
class VoteAnchorGenerator(BaseModule):
    """Sits in the RPN's slot and makes one anchor per ship from its parts and their votes.

    Args:
        stride: image pixels per cell of the maps.
        loss_centre, loss_ship, loss_part, loss_vote: the configs of the maps' four losses.
        train_cfg: the second stage trains on each image's ``max_seeds`` highest peaks, of those
            that reach ``min_score``.
        test_cfg: the arguments of :func:`mmrotate_pairseg.geometry.votes.group_votes`.
    """

    def __init__(
        self,
        stride: int,
        loss_centre: dict,
        loss_ship: dict,
        loss_part: dict,
        loss_vote: dict,
        train_cfg: dict | None,
        test_cfg: dict,
        num_classes: int = 1,
    ) -> None:
        super().__init__()
        self.stride, self.train_cfg, self.test_cfg = stride, train_cfg or {}, test_cfg
        self.loss_centre, self.loss_ship = MODELS.build(loss_centre), MODELS.build(loss_ship)
        self.loss_part, self.loss_vote = MODELS.build(loss_part), MODELS.build(loss_vote)

    def loss_and_predict(
        self, x: Sequence[Tensor], samples: SampleList, proposal_cfg: dict | None = None
    ) -> tuple[dict[str, Tensor], InstanceList]:
        maps = x[-1].float().contiguous()
        batch = BatchTargets.of(samples, maps.shape[2:], self.stride).to(maps.device)
        targets = CellTargets(*map(batch.get, CellTargets._fields))
        lengths = maps[:, VOTE][:, 2].detach().exp() * TYPICAL_LENGTH
        excused = (targets.ships == 0) & (lengths < batch.labelled_from)
        trust = torch.where(excused, _UNLABELLED_WEIGHT, 1.0)
        count, min_score = self.train_cfg["max_seeds"], self.train_cfg["min_score"]
        anchors = self.peak_anchors(maps.detach(), count, min_score, trust)
        return self._losses(maps, targets, trust), anchors

    def predict(
        self, x: Sequence[Tensor], samples: SampleList, rescale: bool = False
    ) -> InstanceList:
        batch = to_array(x[-1].contiguous())
        found = [group_votes(maps, self.stride, **self.test_cfg) for maps in batch]
        return [to_instances(anchors, x[-1].device) for anchors in found]

    def peak_anchors(
        self, maps: Tensor, count: int, min_score: float = 0, trust: Tensor | float = 1
    ) -> InstanceList:
        """The votes of each image's ``count`` best peaks, with no trip to the host.

        Scores are multiplied by ``trust``, and are 0 where an image has too few peaks.
        """
        centre = maps[:, CENTRE].sigmoid()
        is_peak = (centre >= F.max_pool2d(centre, 3, 1, 1)) & (centre > min_score)
        scores, cells = (centre * is_peak * trust).flatten(1).topk(count)
        votes = maps[:, VOTE].flatten(2).transpose(1, 2).take_along_dim(cells[..., None], 1)
        points = cell_centres(cells.flatten(), maps.shape[3], self.stride)
        boxes = normalize(vote_boxes(placed_votes(votes.flatten(0, 1), points)))
        pairs = zip(boxes.view(len(maps), -1, 5), scores, strict=True)
        return [InstanceData(bboxes=bboxes, scores=own) for bboxes, own in pairs]

    def part_probabilities(self, maps: Tensor) -> Tensor:
        """(B, 4, H, W), for pictures."""
        return maps[:, SHIP, None].sigmoid() * maps[:, PART].softmax(dim=1)

    def _losses(self, maps: Tensor, targets: CellTargets, trust: Tensor) -> dict[str, Tensor]:
        """``trust`` is the (B, H, W) weight of the cells that lie off every labelled ship."""
        on_ship = targets.ships > 0
        weights = torch.where(on_ship, targets.balance, trust)
        centres = (targets.centreness * targets.balance).sum().clamp(min=TYPICAL_CELLS)
        cells = targets.balance.sum().clamp(min=TYPICAL_CELLS)
        ships = targets.vote_weights.sum().clamp(min=1)
        parts = from_likelier_end(
            maps[:, PART], targets.parts.long(), targets.ships.long(), targets.votes
        )
        return dict(
            loss_centre=self.loss_centre(maps[:, CENTRE], targets.centreness, weights, centres),
            loss_ship=self.loss_ship(maps[:, SHIP], on_ship.float(), weights, cells),
            loss_part=self.loss_part(maps[:, PART], parts, targets.vote_weights, ships),
            loss_vote=self.loss_vote(maps[:, VOTE], targets.votes, targets.vote_weights, ships),
        )
