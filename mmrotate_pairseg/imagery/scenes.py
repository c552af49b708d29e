"""The interface of an open image, and its form for pixels already in memory."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Protocol

import cv2
import numpy as np

from ..errors import PairSegError

if TYPE_CHECKING:
    from .georeference import Georeference

Window = tuple[int, int, int, int]
"""``x1, y1, x2, y2`` in pixels, the far edges excluded."""

SAMPLE_SIDE = 1024  # a scene's stretch is measured on about this many pixels squared


@dataclass(frozen=True)
class Description:
    """What a scene was taken to be.

    Attributes:
        kind: ``"optical"`` or ``"SAR"``; None for an 8-bit picture that does not say.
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


@dataclass(frozen=True)
class Stretch:
    """The values that become 0 and 255. One pair serves all bands, which keeps the colours."""

    low: float
    high: float

    @classmethod
    def fit(cls, sample: np.ndarray) -> "Stretch":
        """From the 1st to the 99.9th percentile of the finite values.

        The span is at least half the median, or a calm sea's noise would fill the whole range.
        """
        finite = sample[np.isfinite(sample)]
        if not finite.size:
            return cls(0, 1)
        low, median, high = np.percentile(finite, [1, 50, 99.9]).tolist()
        return cls(low, low + (max(high - low, abs(median) / 2) or 1))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = (values.astype(np.float32) - self.low) * (255 / (self.high - self.low)) + 0.5
        return np.nan_to_num(scaled, copy=False).clip(0, 255).astype(np.uint8)


class ArrayScene:
    """(H, W) grey or (H, W, 1, 3 or 4) BGR pixels. Any type but uint8 is stretched."""

    georeference = water = None
    description = Description()

    def __init__(self, pixels: np.ndarray) -> None:
        if pixels.ndim == 2:
            pixels = pixels[..., None]
        shaped = pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4) and pixels.size > 0
        if not shaped or pixels.dtype.kind not in "uif":
            raise PairSegError(
                "an image array must hold numbers in the shape (height, width) or (height, width,"
                f" 3), not {pixels.dtype} in the shape {pixels.shape}"
            )
        self._pixels = pixels[..., :3]
        self.size = pixels.shape[1], pixels.shape[0]
        step = max(self.size) // SAMPLE_SIDE + 1
        plain = pixels.dtype == np.uint8
        self._stretch = None if plain else Stretch.fit(self._pixels[::step, ::step])

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray:
        x1, y1, x2, y2 = window
        pixels = self._pixels[y1:y2, x1:x2]
        pixels = self._stretch(pixels) if self._stretch else pixels
        pixels = pixels.repeat(3, axis=2) if pixels.shape[2] == 1 else np.ascontiguousarray(pixels)
        return resample(pixels, size)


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
