"""Which ships are moored side by side."""

import numpy as np

from .boxes import rotate, wrap_angle
from .overlaps import near_pairs

MAX_TURN = np.radians(15)
MAX_GAP = 0.25  # of the narrower beam


def side_by_side(boxes: np.ndarray, images: np.ndarray | None = None) -> np.ndarray:
    """Flag each of (N, 5) ships that has a nearly parallel neighbour abreast of it.

    Abreast means that the shorter ship's centre lies within the longer one's length. Ships of
    several images may come together, with their (N,) ``images``.
    """
    groups = None if images is None else (images, images)
    i, j = near_pairs(boxes * [1, 1, 1, 1 + 2 * MAX_GAP, 1], boxes, groups)
    ship, other = boxes[i], boxes[j]
    along, across = np.abs(rotate(other[:, :2] - ship[:, :2], -ship[:, 4])).T
    gap = across - (ship[:, 3] + other[:, 3]) / 2
    rafted = (
        (i != j)
        & (np.abs(wrap_angle(ship[:, 4] - other[:, 4])) < MAX_TURN)
        & (along < np.maximum(ship[:, 2], other[:, 2]) / 2)
        & (gap < MAX_GAP * np.minimum(ship[:, 3], other[:, 3]))
    )
    return np.isin(np.arange(len(boxes)), [i[rafted], j[rafted]])
