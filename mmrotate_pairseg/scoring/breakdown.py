"""Where a detector goes wrong at one score threshold and IoU 0.5."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .matching import Matches
from .precision import curve, mean, within

_LENGTHS = (0, 32, 64, 128, 256, 512, np.inf)


@dataclass(frozen=True)
class Group:
    """Some of the ships. ``iou`` is the mean over those found; ``ap50`` uses every score."""

    name: str
    ships: int
    recall: float
    iou: float
    ap50: float


class Breakdown:
    """``hit`` and ``false_alarm`` flag the detections, and ``missed`` the ships."""

    def __init__(self, matches: Matches, threshold: float) -> None:
        self.matches = matches
        reported = matches.found.scores >= threshold
        self.hit, self.false_alarm = (flags & reported for flags in matches.outcomes(0.5))
        self._ious = np.zeros(len(matches.truth.boxes))
        self._ious[matches.ship[self.hit]] = matches.iou[self.hit]
        self.missed = (self._ious == 0) & ~matches.truth.difficult

    def groups(self, classes: tuple[str, ...]) -> list[Group]:
        """By class, by length and by mooring. Empty groups are left out."""
        matches, truth = self.matches, self.matches.truth
        groups = [
            self._group(name, truth.labels == label, curve(matches, 0.5, label).all_point_ap())
            for label, name in enumerate(classes)
        ]
        for low, high in pairwise(_LENGTHS):
            name = f"{low} to {high} px long" if high < np.inf else f"over {low} px long"
            ap = curve(matches, 0.5, lengths=(low, high)).all_point_ap()
            groups.append(self._group(name, within(truth.boxes, (low, high)), ap))
        groups += [
            self._group("side by side", matches.rafted),
            self._group("alone", ~matches.rafted),
        ]
        return [group for group in groups if group.ships]

    def worst_images(self, count: int) -> list[int]:
        """The images with the most misses and false alarms."""
        faults = np.r_[self.matches.ship_image[self.missed], self.matches.image[self.false_alarm]]
        images, counts = np.unique(faults, return_counts=True)
        return images[np.argsort(-counts, kind="stable")][:count].tolist()

    def _group(self, name: str, members: np.ndarray, ap50: float = np.nan) -> Group:
        ious = self._ious[members & ~self.matches.truth.difficult]
        return Group(name, len(ious), mean(ious > 0), mean(ious[ious > 0]), ap50)
