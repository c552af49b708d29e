"""Sentinel-2 L2A's scene classification (SCL), as a map of where ships can be seen."""

import math
from collections import defaultdict

import cv2
import numpy as np

from ..geometry.boxes import envelopes, to_corners
from .bands import Raster
from .scenes import Window
from .stack import scale_window

_WATER = 6
# Dark ground, cloud shadow, unclassified and thin cirrus: harbour water is often classed as these.
_PERHAPS_WATER = (2, 3, 7, 10)
# A ship is itself classed as land or cloud, and cloud is then widened by 80 m. So it is enough
# that water comes within this many of the scene's 10 m pixels.
_REACH = 12
_HALF_A_SHIP = 25
_SQUARE = 512  # pixels; the ships in such a square share one read


class Classification:
    """``size`` is the scene's, whose grid is finer than the classification's."""

    def __init__(self, classes: Raster, size: tuple[int, int]) -> None:
        self._classes, self._size = classes, size

    def has_water(self, window: Window) -> bool:
        return bool(self._water(np.array(window), _REACH + _HALF_A_SHIP)[0].any())

    def afloat(self, boxes: np.ndarray) -> np.ndarray:
        factors = np.divide(self._classes.size, self._size)
        reached = boxes + np.array([0, 0, 2 * _REACH, 2 * _REACH, 0])
        extents, outlines = envelopes(reached), to_corners(reached) * factors - 0.5
        kept, by_square = np.zeros(len(boxes), bool), defaultdict(list)
        for row, (x, y) in enumerate((boxes[:, :2] // _SQUARE).tolist()):
            by_square[y, x].append(row)
        for _, rows in sorted(by_square.items()):  # down the file, so that blocks are decoded once
            extent = np.r_[extents[rows, :2].min(axis=0), extents[rows, 2:].max(axis=0)]
            water, corner = self._water(extent, 4)
            for row in rows:
                near = np.zeros(water.shape, np.uint8)
                cv2.fillConvexPoly(near, (outlines[row] - corner).round().astype(np.int32), (1,))
                kept[row] = water[near > 0].any()
        return kept

    def _water(self, extent: np.ndarray, margin: int) -> tuple[np.ndarray, tuple[int, int]]:
        """Where there is water in and round an extent, and that map's top left corner."""
        x1, y1, x2, y2 = map(math.floor, extent + np.array([-1, -1, 1, 1]) * margin)
        x1, y1, x2, y2 = scale_window((x1, y1, x2, y2), self._size, self._classes.size)
        [classes] = self._classes.read([0], (x1, y1, x2, y2), (x2 - x1, y2 - y1)).values
        perhaps = np.isin(classes, _PERHAPS_WATER).view(np.uint8)
        # Towns are dotted with those classes too, so only a stretch of them counts.
        stretches = cv2.morphologyEx(perhaps, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        return (classes == _WATER) | (stretches > 0), (x1, y1)
