"""The paper's first stage: paired segmentation in place of a region proposal network."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from mmdet.structures import DetDataSample, SampleList
from mmdet.utils import InstanceList
from mmengine.model import BaseModule
from mmengine.structures import InstanceData
from mmrotate.registry import MODELS
from mmrotate.structures import RotatedBoxes
from torch import Tensor

from ...geometry.deltas import perturb
from ...geometry.detections import Detections
from ...geometry.pairing import DIAGONALS, jitter, pair_parts
from ..arrays import boxes_of, to_array, to_instances
from ..datasets.targets import PartTargets


@MODELS.register_module()
class SegAnchorGenerator(BaseModule):
    """Turns the neck's four part maps into rotated anchors, and holds the loss on those maps.

    Args:
        diagonals: ``"tl-br"``, ``"tr-bl"`` or both: the parts that are trained and paired.
        distance: the paper's d, in pixels.
        angles, scales: the jitters, in degrees and as factors.
        loss_weight: the paper's lambda_p.
        test_cfg: the probability ``threshold`` of a part's pixels, the ``max_regions`` per part,
            and the ``num_anchors`` that jitters fill up to. It may have its own ``distance``.
        train_cfg: the first two of those; ``gt_copies`` of up to ``max_regions`` ships,
            perturbed by ``gt_jitter``, and ``random_anchors`` join the anchors.
        break_ties: whether to tell a pair's two minimum rectangles apart by its diagonal.
        balance: the exponent of equation 2's weight. The paper's 1 weighs a part's few pixels as
            much as all the others, so parts swell until they touch.
    """

    def __init__(
        self,
        diagonals: Sequence[str],
        distance: float,
        angles: Sequence[float],
        scales: Sequence[float],
        loss_weight: float,
        train_cfg: dict | None,
        test_cfg: dict,
        num_classes: int = 1,
        break_ties: bool = False,
        balance: float = 1,
    ) -> None:
        super().__init__()
        if not diagonals or not set(diagonals) <= set(DIAGONALS):
            raise ValueError(f"diagonals must list some of {list(DIAGONALS)}, not {diagonals!r}")
        self.diagonals, self.distance, self.break_ties = diagonals, distance, break_ties
        self.angles, self.scales, self.loss_weight = angles, scales, loss_weight
        self.train_cfg, self.test_cfg, self.balance = train_cfg or {}, test_cfg, balance

    def loss_and_predict(
        self, x: Sequence[Tensor], samples: SampleList, proposal_cfg: dict | None = None
    ) -> tuple[dict[str, Tensor], InstanceList]:
        parts = [part for diagonal in self.diagonals for part in DIAGONALS[diagonal]]
        losses, proposals = [], []
        for logits, sample in zip(_unpadded(x[-1], samples), samples, strict=True):
            labels = torch.from_numpy(PartTargets().of(sample).parts).to(logits.device)
            targets = torch.cat([labels == part + 1 for part in parts])
            loss = balanced_cross_entropy(logits[parts].float(), targets, labels >= 0, self.balance)
            losses.append(loss.sum())
            anchors = self._anchors(logits, self.train_cfg)
            proposals.append(_rotated(Detections.join([anchors, self._extras(sample)]), logits))
        return {"loss_parts": self.loss_weight * torch.stack(losses).mean()}, proposals

    def predict(
        self, x: Sequence[Tensor], samples: SampleList, rescale: bool = False
    ) -> InstanceList:
        return [
            _rotated(self._anchors(one, self.test_cfg), one) for one in _unpadded(x[-1], samples)
        ]

    def part_probabilities(self, maps: Tensor) -> Tensor:
        """(B, 4, H, W), for pictures."""
        return maps.sigmoid()

    def _anchors(self, logits: Tensor, settings: dict) -> Detections:
        maps = to_array(logits.contiguous())
        initial = pair_parts(
            maps,
            self.diagonals,
            settings.get("distance", self.distance),
            settings["threshold"],
            settings["max_regions"],
            self.break_ties,
        )
        return jitter(initial, self.angles, self.scales, settings.get("num_anchors"))

    def _extras(self, sample: DetDataSample) -> Detections:
        """Anchors that keep the second stage learning while the maps give it nothing."""
        settings, (height, width) = self.train_cfg, sample.img_shape[:2]
        side = min(height, width)
        low, high = (0, 0, side / 10, side / 50, -1.57), (width, height, side / 2, side / 10, 1.57)
        strays = np.random.uniform(low, high, (settings["random_anchors"], 5))
        ships = np.random.permutation(boxes_of(sample.gt_instances))[: settings["max_regions"]]
        boxes = np.vstack(
            [perturb(ships.repeat(settings["gt_copies"], axis=0), settings["gt_jitter"]), strays]
        )
        return Detections.unlabelled(boxes, np.ones(len(boxes)))


def balanced_cross_entropy(
    logits: Tensor, targets: Tensor, counted: Tensor, balance: float = 1
) -> Tensor:
    """The paper's equation 2 per pixel, for each of K (H, W) logit maps and boolean targets.

    Pixels that are not ``counted``, a (1, H, W) mask, teach nothing.
    """
    positives = targets.sum(dim=(1, 2), keepdim=True)
    ratio = ((counted.sum() - positives) / positives.clamp(min=1)) ** balance
    entropy = F.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none")
    return (entropy * torch.where(targets, ratio, counted)).mean(dim=(1, 2))


def _unpadded(maps: Tensor, samples: SampleList) -> list[Tensor]:
    shapes = [sample.img_shape for sample in samples]
    return [one[:, : shape[0], : shape[1]] for one, shape in zip(maps, shapes, strict=True)]


def _rotated(anchors: Detections, like: Tensor) -> InstanceData:
    instances = to_instances(anchors, like.device)
    instances.bboxes = RotatedBoxes(instances.bboxes, clone=False)
    return instances
