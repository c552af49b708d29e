"""Conversions and transforms of rotated boxes."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, library_of

# Above float32 rounding, so that 89.99999 degrees and -90 degrees are one and the same box.
_TOLERANCE = 1e-4


def wrap_angle(angle: Array, period: float | Array = np.pi) -> Array:
    """Bring angles into ``[-period/2, period/2)``."""
    return angle - period * library_of(angle).floor((angle + _TOLERANCE) / period + 0.5)


def normalize(boxes: ArrayLike | Array) -> Array:
    """Give (N, 5) boxes of any side order and angle range their one ``le90`` encoding."""
    xp = library_of(boxes)
    rows: Array = np.asarray(boxes, dtype=np.float64) if xp is np else boxes
    x, y, w, h, angle = rows.reshape(-1, 5).T
    period = xp.where(abs(w - h) <= _TOLERANCE * w, np.pi / 2, np.pi)
    angle = wrap_angle(angle + (h > w) * np.pi / 2, period)
    return xp.stack([x, y, xp.maximum(w, h), xp.minimum(w, h), angle], 1)


def rotate(vectors: Array, angle: Array | float) -> Array:
    """Turn (..., 2) vectors clockwise on screen: a box's angle maps its frame to the image's."""
    xp = library_of(vectors)
    cos, sin = xp.cos(angle), xp.sin(angle)
    x, y = vectors[..., 0], vectors[..., 1]
    return xp.stack([x * cos - y * sin, x * sin + y * cos], -1)


def to_corners(boxes: Array) -> Array:
    """(N, 5) boxes to (N, 4, 2) corners, clockwise on screen from the box's own top left."""
    xp, along, across = library_of(boxes), boxes[:, 2] / 2, boxes[:, 3] / 2
    corners = xp.stack([-along, -across, along, -across, along, across, -along, across], 1)
    return boxes[:, None, :2] + rotate(corners.reshape(-1, 4, 2), boxes[:, 4:])


def enclose(outlines: Iterable[ArrayLike]) -> np.ndarray:
    """The (N, 5) minimum-area boxes round N sets of (P, 2) points, given in any order."""
    boxes = []
    for outline in outlines:
        points = np.asarray(outline, dtype=np.float64).reshape(-1, 2)
        origin = points[0]  # OpenCV works in float32, too coarse far out in a scene
        (x, y), (w, h), degrees = cv2.minAreaRect((points - origin).astype(np.float32))
        left, top = origin.tolist()
        boxes.append((x + left, y + top, w, h, math.radians(degrees)))
    return normalize(boxes)


def envelopes(boxes: np.ndarray) -> np.ndarray:
    """The (N, 4) horizontal rectangles ``x1, y1, x2, y2`` round (N, 5) boxes."""
    cos, sin = np.abs(np.cos(boxes[:, 4:])), np.abs(np.sin(boxes[:, 4:]))
    reach = (boxes[:, 2:4] * cos + boxes[:, 3:1:-1] * sin) / 2
    return np.concatenate([boxes[:, :2] - reach, boxes[:, :2] + reach], axis=1)


def from_envelopes(extents: np.ndarray) -> np.ndarray:
    """(N, 4) horizontal rectangles ``x1, y1, x2, y2`` as (N, 5) boxes."""
    low, high = extents[:, :2], extents[:, 2:]
    return normalize(np.column_stack([(low + high) / 2, high - low, np.zeros(len(low))]))


def transform(boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Move (N, 5) boxes by a (2, 3) affine map.

    The long axis is mapped exactly and the area follows the map, so unequal scales tilt a box
    the right way: stretching y by 4/3 takes 45 degrees to 53.
    """
    linear = matrix[:, :2]
    axes = np.stack([np.cos(boxes[:, 4]), np.sin(boxes[:, 4])], axis=1) @ linear.T
    stretch = np.hypot(*axes.T)
    length = boxes[:, 2] * stretch
    beam = boxes[:, 3] * abs(np.linalg.det(linear)) / stretch
    centres = boxes[:, :2] @ linear.T + matrix[:, 2]
    return normalize(np.column_stack([centres, length, beam, np.arctan2(axes[:, 1], axes[:, 0])]))


def rescale(boxes: np.ndarray, x_scale: float, y_scale: float) -> np.ndarray:
    """(N, 5) boxes as they lie after their image is resized."""
    return transform(boxes, np.array([[x_scale, 0, 0], [0, y_scale, 0]]))


def shorten_to(boxes: np.ndarray, window: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Shorten (N, 5) boxes to where their keel lies in the window ``x1, y1, x2, y2``.

    Returns the boxes and the (N,) share of each length that is left, 0 for a box outside.
    """
    low, high = np.reshape(window, (2, 2))
    keel = rotate(boxes[:, 2:4] * [1, 0], boxes[:, 4])
    keel[keel == 0] = 1e-9
    crossings = np.stack([low - boxes[:, :2], high - boxes[:, :2]]) / keel
    start = crossings.min(axis=0).max(axis=1).clip(-0.5, 0.5)
    end = crossings.max(axis=0).min(axis=1).clip(-0.5, 0.5)
    share = (end - start).clip(0)
    centres = boxes[:, :2] + keel * ((start + end) / 2)[:, None]
    return normalize(np.column_stack([centres, boxes[:, 2] * share, boxes[:, 3:]])), share
