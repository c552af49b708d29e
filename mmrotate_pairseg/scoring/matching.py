"""Match detections to ships once, then read off hits at any IoU threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.detections import Detections
from ..geometry.overlaps import best_match
from ..geometry.rafts import side_by_side


@dataclass(frozen=True, eq=False)
class Truth:
    """One image's (N, 5) ``boxes``, (N,) class ``labels`` and (N,) ``difficult`` flags."""

    boxes: np.ndarray
    labels: np.ndarray
    difficult: np.ndarray


class Matches:
    """All detections of a data set, best score first, each with the ship it overlaps most.

    The rule is PASCAL VOC's, as in mmrotate: a detection can only claim the ship of its class
    that it overlaps most, the best score claims first, and difficult ships count neither way.

    Attributes:
        found: every image's detections, sorted.
        image, ship, iou: per detection, its image, its row in ``truth`` (or -1) and their IoU.
        truth: every image's ships.
        ship_image, rafted: per ship, its image and whether it lies side by side with another.
    """

    def __init__(self, truths: Sequence[Truth], detections: Sequence[Detections]) -> None:
        self.truth = Truth(
            np.concatenate([truth.boxes for truth in truths]),
            np.concatenate([truth.labels for truth in truths]),
            np.concatenate([truth.difficult for truth in truths]),
        )
        self.ship_image = np.repeat(np.arange(len(truths)), [len(t.boxes) for t in truths])
        self.rafted = side_by_side(self.truth.boxes, self.ship_image)
        joined = Detections.join(detections)
        order = np.argsort(-joined.scores, kind="stable")
        self.found = joined[order]
        self.image = np.repeat(np.arange(len(truths)), [len(d) for d in detections])[order]
        groups = (
            self.found.labels * len(truths) + self.image,
            self.truth.labels * len(truths) + self.ship_image,
        )
        self.ship, self.iou = best_match(self.found.boxes, self.truth.boxes, groups)

    def outcomes(self, min_iou: float) -> tuple[np.ndarray, np.ndarray]:
        """Per detection, whether it is a hit and whether it is a false alarm."""
        close = np.flatnonzero(self.iou >= min_iou)
        difficult = self.truth.difficult[self.ship[close]]
        claims = close[~difficult]
        hit = np.zeros(len(self.found), dtype=bool)
        hit[claims[np.unique(self.ship[claims], return_index=True)[1]]] = True
        false_alarm = ~hit
        false_alarm[close[difficult]] = False
        return hit, false_alarm

    def best_ious(self) -> np.ndarray:
        """Per ship, the highest IoU among the detections that point at it."""
        best = np.zeros(len(self.truth.boxes))
        np.maximum.at(best, self.ship[self.ship >= 0], self.iou[self.ship >= 0])
        return best
