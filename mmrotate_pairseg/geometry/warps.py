"""Affine views of an image, in continuous coordinates."""

from collections.abc import Sequence

import cv2
import numpy as np

REPEAT, MIRROR = cv2.BORDER_WRAP, cv2.BORDER_REFLECT
Border = int | Sequence[float]
"""What lies beyond an image's edges: ``REPEAT``, ``MIRROR`` or a colour."""

_MAX_SIDE = 32_766  # of what OpenCV warps


def halve(octaves: list[np.ndarray], times: int) -> np.ndarray:
    """``octaves[0]`` halved ``times`` over. The halvings join the list, for next time."""
    while len(octaves) <= times:
        count = len(octaves)  # a slice, so that two threads at once cannot add one halving twice
        half = cv2.resize(octaves[count - 1], None, None, 0.5, 0.5, cv2.INTER_AREA)
        octaves[count : count + 1] = [half]
    return octaves[times]


def warp(image: np.ndarray, back: np.ndarray, size: tuple[int, int], border: Border) -> np.ndarray:
    """A view of ``size`` (width, height), given the (2, 3) map ``back`` from it to the image."""
    back = back.copy()
    back[:, 2] += (back[:, 0] + back[:, 1] - 1) / 2  # OpenCV's pixel centres are whole numbers
    if max(image.shape) > _MAX_SIDE:
        reach = np.array([(x, y, 1) for x in (0, size[0]) for y in (0, size[1])]) @ back.T
        low, high = np.floor(reach.min(axis=0)) - 1, np.ceil(reach.max(axis=0)) + 2
        if border != REPEAT:
            last = np.subtract(image.shape[1::-1], 1)
            low, high = low.clip(0, last), high.clip(1, last + 1)
        (x1, y1), (x2, y2) = low.astype(int), high.astype(int)
        image = image[np.ix_(np.arange(y1, y2) % len(image), np.arange(x1, x2) % image.shape[1])]
        back[:, 2] -= low
    mode, colour = (border, (0,)) if isinstance(border, int) else (cv2.BORDER_CONSTANT, border)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, back, size, None, flags, mode, colour)
