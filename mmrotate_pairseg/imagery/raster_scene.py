"""A raster of any type and any bands, as a scene."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np

from .bands import Planes, Raster
from .missing import missing_pixels
from .rendering import Rendering, check_choices, decide
from .scenes import Description, WaterMask, Window, resample

if TYPE_CHECKING:
    from .georeference import Georeference


class RasterScene:
    """No pixel is read until a window or the description is asked for."""

    def __init__(self, raster: Raster, bands: Sequence[int] | None, radiometry: str | None) -> None:
        check_choices(raster, bands, radiometry)
        self._raster, self._choices, self.size = raster, (bands, radiometry), raster.size
        self._tables: dict[int, np.ndarray] = {}

    @property
    def georeference(self) -> "Georeference | None":
        return self._raster.georeference

    @property
    def water(self) -> WaterMask | None:
        return self._raster.water

    @cached_property
    def description(self) -> Description:
        raster, rendering = self._raster, self._rendering
        return Description(
            rendering.kind,
            rendering.tone.values if rendering.tone else "8-bit",
            tuple(raster.bands[index].name or str(index + 1) for index in rendering.indexes),
            (*raster.notes, *rendering.notes),
            raster.time,
        )

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray | None:
        indexes, alpha = self._rendering.indexes, self._rendering.alpha
        if alpha is None:
            planes = self._raster.read(indexes, window, size)
        else:
            *colours, opacity = self._raster.read([*indexes, alpha], window, size).values
            planes = Planes(colours, opacity > 0)
        bands = [self._raster.bands[index] for index in indexes]
        missing = missing_pixels(planes, bands, self._rendering.fill)
        if missing is not None and missing.all():
            return None
        greys = [self._grey(*pair) for pair in zip(indexes, planes.values, strict=True)]
        pixels = cv2.merge(greys[::-1] if len(greys) == 3 else greys * 3)
        if missing is not None:
            pixels = cv2.copyTo(pixels, (~missing).view(np.uint8))
        return resample(pixels, size)

    @cached_property
    def _rendering(self) -> Rendering:
        return decide(self._raster, *self._choices)

    def _grey(self, index: int, stored: np.ndarray) -> np.ndarray:
        tone, band = self._rendering.tone, self._raster.bands[index]
        if tone is None:
            return stored
        if stored.dtype != np.uint16:
            with np.errstate(over="ignore"):  # nodata is often the lowest number of its type
                return tone(band.in_units(stored))
        if index not in self._tables:  # looking up is several times quicker
            self._tables[index] = tone(band.in_units(np.arange(2**16)))
        return self._tables[index].take(stored)
