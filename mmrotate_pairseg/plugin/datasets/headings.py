"""Rotated boxes for ships that have only a level, loose one."""

import cv2
import numpy as np

from ...geometry.boxes import envelopes, normalize
from ...geometry.overlaps import best_match
from ...scoring.matching import Truth

_MIN_SIDE = 5  # pixels


def with_headings(truth: Truth, pixels: np.ndarray) -> Truth:
    """An image's ships, with a box fitted to each difficult one that lies clear of the rest."""
    boxes, difficult = truth.boxes.copy(), truth.difficult.copy()
    clear = best_match(boxes, boxes[~difficult])[0] < 0
    for row in np.flatnonzero(difficult & clear & (boxes[:, 3] >= _MIN_SIDE)):
        if (fitted := _fit(pixels, envelopes(boxes[row, None])[0])) is not None:
            boxes[row], difficult[row] = fitted, False
    return Truth(boxes, truth.labels, difficult)


def _fit(pixels: np.ndarray, envelope: np.ndarray) -> np.ndarray | None:
    """The box with the moments of what stands out from the water, or None if nothing does."""
    centre, sides = (envelope[:2] + envelope[2:]) / 2, envelope[2:] - envelope[:2]
    size = tuple(int(side) * 2 + 8 for side in sides)
    sharp = cv2.getRectSubPix(pixels, size, tuple(centre - 0.5)).astype(np.float32)
    patch = cv2.GaussianBlur(sharp, (0, 0), max(sides.max() / 20, 0.8))
    points = np.dstack(np.meshgrid(*(np.arange(n) + 0.5 - n / 2 for n in size)))
    inside = (np.abs(points) <= sides / 2 + 0.5).all(axis=2)
    contrast = np.linalg.norm(patch - np.median(patch[~inside], axis=0), axis=2)
    peak = contrast[inside].max()
    if peak < max(2.5 * np.median(contrast[~inside]), 10):
        return None
    weights = (contrast[inside] - 0.35 * peak).clip(0)
    middle = np.average(points[inside], axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.cov(points[inside].T, aweights=weights, ddof=0))
    length = max(4.3 * np.sqrt(variances[1]), 0.5 * sides.max(), 7)
    beam = np.clip(3.2 * np.sqrt(variances[0].clip(0)), length / 6, length / 2.2)
    return normalize([[*(centre + middle), length, beam, np.arctan2(axes[1, 1], axes[0, 1])]])[0]
