"""Bands that lie in files of their own, as one raster."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

import cv2
import numpy as np

from .bands import Band, Planes, Raster
from .scenes import Window


class BandFile(NamedTuple):
    """A band as its product declares it, and how to open the file whose first band it is."""

    band: Band
    open: Callable[[], AbstractContextManager[Raster]]


class Stack(Raster, ExitStack):
    """Files over the same ground. That of band ``finest`` sets the grid; others open on use."""

    def __init__(self, name: str, files: Sequence[BandFile], finest: int) -> None:
        super().__init__()
        self.name, self._files, self.bands = name, files, [file.band for file in files]
        self._open: dict[int, Raster] = {}
        grid = self.raster(finest)
        self.size, self.block = grid.size, grid.block
        self.georeference, self.notes = grid.georeference, grid.notes

    def raster(self, index: int) -> Raster:
        if index not in self._open:
            self._open[index] = self.enter_context(self._files[index].open())
        return self._open[index]

    def read(self, indexes: Sequence[int], window: Window, size: tuple[int, int]) -> Planes:
        x1, y1, x2, y2 = window
        size = min(size[0], x2 - x1), min(size[1], y2 - y1)
        return Planes([self._read_band(self.raster(index), window, size) for index in indexes])

    def _read_band(self, raster: Raster, window: Window, size: tuple[int, int]) -> np.ndarray:
        own = scale_window(window, self.size, raster.size)
        [plane] = raster.read([0], own, size).values
        if plane.shape[::-1] == size:
            return plane
        return cv2.resize(plane, size, interpolation=cv2.INTER_NEAREST)  # which keeps nodata


def scale_window(window: Window, size: tuple[int, int], other: tuple[int, int]) -> Window:
    """The pixels that cover a window in another grid over the same ground, within that grid."""
    corners = np.reshape(window, (2, 2)) * other / size
    x1, y1 = np.floor(corners[0]).clip(0, np.subtract(other, 1)).astype(int).tolist()
    x2, y2 = np.ceil(corners[1]).clip((x1 + 1, y1 + 1), other).astype(int).tolist()
    return x1, y1, x2, y2
