"""The interface of an open image, and its form for pixels already in memory."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

import cv2
import numpy as np

if TYPE_CHECKING:
    from .georeference import Georeference

Window = tuple[int, int, int, int]
"""``x1, y1, x2, y2`` in pixels, the far edges excluded."""


@dataclass(frozen=True)
class Description:
    """What a scene was taken to be.

    Attributes:
        kind: ``"optical"`` or ``"SAR"``; None for an 8-bit picture with unnamed bands.
        values: ``"8-bit"``, ``"reflectance"``, ``"counts"``, ``"amplitude"``, ``"power"`` or
            ``"decibels"``.
        bands: the names or numbers of those shown as red, green and blue, or as grey.
        notes: sentences that a user should read, such as why there are no places.
        time: when it was acquired, in UTC.
    """

    kind: str | None = None
    values: str = "8-bit"
    bands: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    time: datetime | None = None

    def __str__(self) -> str:
        """Such as ``SAR decibels, band VV``."""
        what = f"{self.kind} {self.values}" if self.kind else f"{self.values} picture"
        if not self.bands:
            return what
        return f"{what}, {'band' if len(self.bands) == 1 else 'bands'} {' '.join(self.bands)}"


class WaterMask(Protocol):
    """A product's own map of water, land and cloud, asked in the scene's pixels."""

    def has_water(self, window: Window) -> bool:
        """Whether a ship could be seen in a window."""

    def afloat(self, boxes: np.ndarray) -> np.ndarray:
        """Which of (N, 5) boxes lie in or beside water, and are not cloud."""


class Scene(Protocol):
    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""

    @property
    def georeference(self) -> "Georeference | None": ...

    @property
    def description(self) -> Description: ...

    @property
    def water(self) -> WaterMask | None: ...

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray | None:
        """A window resampled to ``size`` (width, height), as (H, W, 3) uint8 BGR pixels.

        They are black where there is no data. None means that the window has no data at all.
        """


class ArrayScene:
    """8-bit pixels: (H, W) grey or (H, W, 3) BGR."""

    georeference = water = None
    description = Description()

    def __init__(self, pixels: np.ndarray) -> None:
        self._pixels = cv2.merge([pixels] * 3) if pixels.ndim == 2 else pixels
        self.size = pixels.shape[1], pixels.shape[0]

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray:
        x1, y1, x2, y2 = window
        return resample(np.ascontiguousarray(self._pixels[y1:y2, x1:x2]), size)


def resample(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    if pixels.shape[1::-1] == size:
        return pixels
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(pixels, size, interpolation=method)


def enlargement(size: tuple[int, int]) -> float:
    """How much Quad enlarges a small image: toward 768 px, and twice at most.

    Such an image cannot hold a ship that this makes too long, and its small ships gain.
    """
    return min(max(768 / max(size), 1), 2)


def overview(scene: Scene, longest: int) -> tuple[np.ndarray, tuple[float, float]]:
    """A copy of a whole scene, shrunk if need be to fit ``longest``, and its x and y scales."""
    width, height = scene.size
    scale = min(1, longest / max(width, height))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    pixels = scene.read((0, 0, width, height), size)
    pixels = np.zeros((size[1], size[0], 3), np.uint8) if pixels is None else pixels.copy()
    return pixels, (size[0] / width, size[1] / height)
