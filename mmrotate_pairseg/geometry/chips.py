"""Chips: small pictures of anchors, turned and stretched so that every ship looks alike.

A step says how to move an anchor onto its ship, as seen in the chip: the shift along and across
in lengths and beams, the logarithms of the two size ratios, and how many beams the bow swings.
So one unit of any of the five costs about as much IoU as one of any other.
"""

from collections.abc import Sequence

import numpy as np

from .boxes import normalize, rotate, wrap_angle
from .warps import halve, warp


class ChipCutter:
    """Cuts chips of ``size`` (width, height) that span ``context`` lengths and beams.

    Large anchors are cut from halved copies of the (H, W, 3) image, so that they don't alias.
    """

    def __init__(
        self,
        image: np.ndarray,
        size: tuple[int, int],
        context: tuple[float, float],
        fill: tuple[float, ...] = (0, 0, 0),
    ) -> None:
        self._octaves = [image]
        self._size, self._context, self._fill = (size[0], size[1]), context, fill

    def __call__(self, anchors: np.ndarray) -> np.ndarray:
        """(N, height, width, 3) chips of (N, 5) anchors, with the keel level."""
        image = self._octaves[0]
        pitch = anchors[:, 2:4] * self._context / self._size
        coarsest = int(np.log2(min(image.shape[:2])))
        octaves = (np.log2(pitch.prod(axis=1).clip(1)) / 2 + 0.25).astype(int).clip(0, coarsest)
        shrink = 0.5 ** octaves[:, None]
        axes = rotate(np.eye(2) * (pitch * shrink)[:, None], anchors[:, 4:]).transpose(0, 2, 1)
        origins = anchors[:, :2] * shrink - axes @ np.divide(self._size, 2)
        matrices = np.concatenate([axes, origins[:, :, None]], axis=2)
        chips = np.empty((len(anchors), *self._size[::-1], 3), image.dtype)
        for chip, octave, back in zip(chips, octaves, matrices, strict=True):
            chip[:] = warp(halve(self._octaves, octave), back, self._size, self._fill)
        return chips


def steps_to(anchors: np.ndarray, ships: np.ndarray) -> np.ndarray:
    """The (N, 5) steps that take (N, 5) anchors onto their ships, turning 45 degrees at most."""
    turn = wrap_angle(ships[:, 4] - anchors[:, 4])
    sizes = np.where(np.abs(turn[:, None]) > np.pi / 4, ships[:, [3, 2]], ships[:, 2:4])
    shift = rotate(ships[:, :2] - anchors[:, :2], -anchors[:, 4]) / anchors[:, 2:4]
    swing = wrap_angle(turn, np.pi / 2) * anchors[:, 2] / anchors[:, 3] / 2
    return np.column_stack([shift, np.log(sizes / anchors[:, 2:4]), swing])


def take_steps(anchors: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The (N, 5) boxes that (N, 5) steps lead to: the inverse of :func:`steps_to`."""
    centres = anchors[:, :2] + rotate(steps[:, :2] * anchors[:, 2:4], anchors[:, 4])
    sizes = anchors[:, 2:4] * np.exp(steps[:, 2:4].clip(-2, 2))
    angle = anchors[:, 4] + steps[:, 4] * 2 * anchors[:, 3] / anchors[:, 2]
    return normalize(np.column_stack([centres, sizes, angle]))


def perturb(boxes: np.ndarray, copies: int, spread: Sequence[float]) -> np.ndarray:
    """Random ``copies`` of each of (N, 5) boxes, by steps of up to the deviations ``spread``."""
    boxes = boxes.repeat(copies, axis=0)
    steps = np.random.randn(len(boxes), 5) * spread * np.random.rand(len(boxes), 1)
    return take_steps(boxes, steps)
