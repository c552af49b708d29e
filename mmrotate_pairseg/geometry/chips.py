"""Chips: small pictures of anchors, turned and stretched so that every ship looks alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, library_of
from .boxes import rotate
from .warps import MIRROR, halve, warp


class Panel(NamedTuple):
    """One picture within each of N chips: its size, and the (N, 5) boxes that fill it.

    Past the image's edge it is ``mirrored``, or else blank.
    """

    size: tuple[int, int]
    boxes: Array
    mirrored: bool

    def octaves(self) -> Array:
        """How often to halve the image before each box is sampled, so that it does not alias."""
        xp = library_of(self.boxes)
        pixel_area = self.boxes[:, 2] * self.boxes[:, 3] / (self.size[0] * self.size[1])
        return xp.floor(xp.log2(pixel_area.clip(1)) / 2 + 0.25)


@dataclass(frozen=True)
class ChipLayout:
    """What a chip shows.

    Attributes:
        size: the width and height of the hull's panel.
        context: how many lengths and beams that spans.
        surroundings: if given, a square panel follows on the right, which shows whether there is
            water round the anchor. Its side spans this many lengths, plus this many pixels.
    """

    size: Sequence[int]
    context: Sequence[float]
    surroundings: Sequence[float] | None = None

    @property
    def full_size(self) -> tuple[int, int]:
        width, height = self.size
        return (width + height if self.surroundings else width), height

    def panels(self, anchors: Array) -> list[Panel]:
        """From left to right, for (N, 5) anchors."""
        xp, (width, height) = library_of(anchors), self.size
        x, y, length, beam, angle = anchors.T
        hulls = xp.stack([x, y, length * self.context[0], beam * self.context[1], angle], 1)
        panels = [Panel((width, height), hulls, mirrored=False)]
        if self.surroundings:
            side = length * self.surroundings[0] + self.surroundings[1]
            squares = xp.stack([x, y, side, side, angle], 1)
            panels.append(Panel((height, height), squares, mirrored=True))
        return panels


class ChipCutter:
    """Cuts chips from one (H, W, 3) image, whose blank colour is ``fill``."""

    def __init__(self, image: np.ndarray, fill: Sequence[float]) -> None:
        self._octaves, self._fill = [image], fill

    def __call__(self, anchors: np.ndarray, layout: ChipLayout) -> np.ndarray:
        """(N, height, width, 3) chips of (N, 5) anchors, with the keel level."""
        return np.concatenate([self._cut(panel) for panel in layout.panels(anchors)], axis=2)

    def _cut(self, panel: Panel) -> np.ndarray:
        image, boxes = self._octaves[0], panel.boxes
        octaves = panel.octaves().astype(int).clip(0, int(np.log2(min(image.shape[:2]))))
        shrink = 0.5 ** octaves[:, None]
        pitch = boxes[:, 2:4] * shrink / panel.size
        axes = rotate(np.eye(2) * pitch[:, None], boxes[:, 4:]).transpose(0, 2, 1)
        origins = boxes[:, :2] * shrink - axes @ np.divide(panel.size, 2)
        matrices = np.concatenate([axes, origins[:, :, None]], axis=2)
        border = MIRROR if panel.mirrored else self._fill
        pictures = np.empty((len(boxes), *panel.size[::-1], 3), image.dtype)
        for picture, octave, back in zip(pictures, octaves, matrices, strict=True):
            picture[:] = warp(halve(self._octaves, octave), back, panel.size, border)
        return pictures
