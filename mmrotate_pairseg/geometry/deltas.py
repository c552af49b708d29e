"""Deltas: how to move an anchor onto its ship, as seen in the anchor's own frame.

They are the shift along and across in lengths and beams, the logarithms of the two size ratios,
and how many beams the bow swings. So one unit of any of the five costs about as much IoU as one
of any other.
"""

from collections.abc import Sequence

import numpy as np

from .arrays import Array, library_of
from .boxes import normalize, rotate, wrap_angle


def deltas_to(anchors: Array, ships: Array) -> Array:
    """The (N, 5) deltas that take (N, 5) anchors onto their ships, turning 45 degrees at most."""
    xp, turn = library_of(anchors), wrap_angle(ships[:, 4] - anchors[:, 4])
    sizes = xp.where(abs(turn[:, None]) > np.pi / 4, xp.fliplr(ships[:, 2:4]), ships[:, 2:4])
    shift = rotate(ships[:, :2] - anchors[:, :2], -anchors[:, 4]) / anchors[:, 2:4]
    swing = wrap_angle(turn, np.pi / 2) * anchors[:, 2] / anchors[:, 3] / 2
    return xp.column_stack([shift, xp.log(sizes / anchors[:, 2:4]), swing])


def apply_deltas(anchors: Array, deltas: Array) -> Array:
    """The (N, 5) boxes that (N, 5) deltas lead to: the inverse of :func:`deltas_to`."""
    xp = library_of(anchors)
    centres = anchors[:, :2] + rotate(deltas[:, :2] * anchors[:, 2:4], anchors[:, 4])
    sizes = anchors[:, 2:4] * xp.exp(deltas[:, 2:4].clip(-2, 2))
    angle = anchors[:, 4] + deltas[:, 4] * 2 * anchors[:, 3] / anchors[:, 2]
    return normalize(xp.column_stack([centres, sizes, angle]))


def perturb(boxes: Array, spread: Sequence[float]) -> Array:
    """(N, 5) boxes moved at random, by deltas of up to the standard deviations ``spread``."""
    xp = library_of(boxes)
    if xp is np:
        noise = np.random.randn(len(boxes), 5) * np.random.rand(len(boxes), 1)
    else:
        noise = xp.randn_like(boxes) * xp.rand_like(boxes[:, :1])
    return apply_deltas(boxes, xp.stack([noise[:, k] * spread[k] for k in range(5)], 1))
