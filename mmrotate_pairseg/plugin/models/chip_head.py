"""Quad's second stage: it looks at an upright chip of each anchor, scores it and refines it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from mmdet.structures import SampleList
from mmdet.utils import InstanceList
from mmengine.model import BaseModule
from mmrotate.registry import MODELS
from torch import Tensor, nn

from ...geometry.chips import ChipCutter, perturb, steps_to, take_steps
from ...geometry.detections import Detections
from ...geometry.overlaps import best_match, paired_iou
from ...geometry.stages import in_batches, refine
from ...scoring.matching import Truth
from ..arrays import to_array, to_detections, to_instances, to_truth
from .vote_anchors import quality_focal_loss


@MODELS.register_module()
class ChipRoIExtractor(nn.Module):
    """Holds the chips' ``size`` (width, height) and their ``context`` in lengths and beams."""

    def __init__(self, size: tuple[int, int], context: tuple[float, float]) -> None:
        super().__init__()
        self.size, self.context = size, context

    def forward(self, image: Tensor) -> ChipCutter:
        """The cutter for one normalised (3, H, W) image."""
        return ChipCutter(to_array(image.permute(1, 2, 0).contiguous()), self.size, self.context)


@MODELS.register_module()
class ChipBBoxHead(BaseModule):
    """A small network from (N, 3, height, width) chips to (N, C) logits and (N, 5) steps.

    Args:
        backbone: its last output is flattened into ``in_features`` numbers.
        hidden: the width of the one fully connected layer.
    """

    def __init__(self, backbone: dict, in_features: int, hidden: int, num_classes: int) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.backbone = MODELS.build(backbone)
        self.fc = nn.Linear(in_features, hidden)
        self.fc_aspect = nn.Linear(1, hidden, bias=False)
        self.norm = nn.LayerNorm(hidden)
        self.fc_cls, self.fc_reg = nn.Linear(hidden, num_classes), nn.Linear(hidden, 5)

    def forward(self, chips: Tensor, aspects: Tensor) -> tuple[Tensor, Tensor]:
        """``aspects`` are the anchors' (N,) lengths over beams, which a chip no longer shows."""
        features = self.fc(self.backbone(chips)[-1].flatten(1))
        features = self.norm(features + self.fc_aspect(aspects.log()[:, None] - 1.5)).relu()
        return self.fc_cls(features), 0.1 * self.fc_reg(features)


@MODELS.register_module()
class ChipRoIHead(BaseModule):
    """Trains and runs a ``ChipBBoxHead`` on the images, which come first among the features.

    ``test_cfg`` holds the arguments of :func:`mmrotate_pairseg.geometry.stages.refine`, and
    ``train_cfg`` those of :func:`sample_anchors`.
    """

    with_bbox = True

    def __init__(
        self,
        bbox_roi_extractor: dict,
        bbox_head: dict,
        loss_weights: dict[str, float],
        train_cfg: dict | None,
        test_cfg: dict,
    ) -> None:
        super().__init__()
        self.bbox_roi_extractor = MODELS.build(bbox_roi_extractor)
        self.bbox_head = MODELS.build(bbox_head)
        self.loss_weights, self.train_cfg, self.test_cfg = loss_weights, train_cfg or {}, test_cfg

    def loss(
        self, x: Sequence[Tensor], proposals: InstanceList, samples: SampleList
    ) -> dict[str, Tensor]:
        truths = [to_truth(sample.gt_instances, sample.ignored_instances) for sample in samples]
        found = [to_detections(instances) for instances in proposals]
        images, anchors, ships, labels = sample_anchors(found, truths, **self.train_cfg)
        chips = [self.bbox_roi_extractor(one)(anchors[images == k]) for k, one in enumerate(x[0])]
        logits, steps = self._run(np.concatenate(chips), anchors)

        positive = np.flatnonzero(labels >= 0)
        anchors, ships, steps = anchors[positive], ships[positive], steps[positive]
        # The score is taught how good the refined box is, so that it ranks exact boxes first.
        iou = paired_iou(take_steps(anchors, to_array(steps)), ships)
        quality = np.zeros(logits.shape)
        quality[positive, labels[positive]] = ((iou - 0.3) / 0.65).clip(0, 1)
        errors = (steps - steps.new_tensor(steps_to(anchors, ships))).abs()
        losses = {
            "cls": quality_focal_loss(logits, logits.new_tensor(quality)).sum() / len(logits),
            "bbox": errors.sum() / max(len(positive), 1),
        }
        return {f"loss_{name}": self.loss_weights[name] * losses[name] for name in losses}

    def predict(
        self, x: Sequence[Tensor], proposals: InstanceList, samples: SampleList, rescale: bool
    ) -> InstanceList:
        results = []
        for image, anchors in zip(x[0], proposals, strict=True):
            judge = partial(self._judge, self.bbox_roi_extractor(image))
            batched = in_batches(judge, 1024 if image.is_cuda else 32)
            found = refine(to_detections(anchors), batched, **self.test_cfg)
            results.append(to_instances(found, image.device))
        return results

    def _judge(self, cut: ChipCutter, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logits, steps = self._run(cut(anchors), anchors)
        return to_array(logits), to_array(steps)

    def _run(self, chips: np.ndarray, anchors: np.ndarray) -> tuple[Tensor, Tensor]:
        like = self.bbox_head.fc.weight
        pixels = torch.from_numpy(chips).to(like.device).permute(0, 3, 1, 2)
        logits, steps = self.bbox_head(pixels, like.new_tensor(anchors[:, 2] / anchors[:, 3]))
        return logits.float(), steps.float()


def sample_anchors(
    found: Sequence[Detections],
    truths: Sequence[Truth],
    per_image: int,
    jitter: Sequence[float],
    pos_iou: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Draw a batch's training anchors from its found anchors and its jittered ships.

    The draw is over the whole batch, and is ``per_image`` times its size. It favours confident
    false alarms, and leaves out anchors on difficult ships. ``jitter`` holds the standard
    deviations of a step; an anchor of IoU ``pos_iou`` or more is taught the way to its ship.

    Returns:
        Sorted by image: (N,) images, (N, 5) anchors, their (N, 5) ships, and (N,) labels that
        are -1 where there is no ship.
    """
    tables = [np.array([[0, 16, 16, 32, 8, 0, 0, 0, 1, 1, 0, -1, 1e-12]])]  # never an empty draw
    for image, (anchors, truth) in enumerate(zip(found, truths, strict=True)):
        boxes = np.concatenate([anchors.boxes, perturb(truth.boxes[~truth.difficult], 2, jitter)])
        match, iou = best_match(boxes, truth.boxes)
        match[iou < pos_iou] = -1
        # Larger ships show more detail, as they do at test time.
        odds = (boxes[:, 2] / 100).clip(0.25, 1.5)
        odds[: len(anchors)] *= np.where(match[: len(anchors)] < 0, 8 * anchors.scores, 1.5)
        odds *= ~np.append(truth.difficult, False)[match]
        matched = np.concatenate([truth.boxes, np.ones((1, 5))])[match]
        labels = np.append(truth.labels, -1)[match]
        tables.append(np.column_stack([np.full(len(boxes), image), boxes, matched, labels, odds]))
    table, count = np.concatenate(tables), per_image * len(truths)
    odds = table[:, -1]
    rows = np.random.choice(len(table), count, np.count_nonzero(odds) <= count, odds / odds.sum())
    table = table[np.sort(rows)]
    return table[:, 0].astype(int), table[:, 1:6], table[:, 6:11], table[:, 11].astype(int)
