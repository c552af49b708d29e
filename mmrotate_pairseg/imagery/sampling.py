"""A sample of a raster: patches at full resolution, which keep its speckle and its highlights."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .bands import Band, Planes, Raster
from .missing import missing_pixels
from .scenes import Window

CELL = 16  # pixels; statistics are taken over squares of this side
_PATCH, _ACROSS = 256, 6
_LARGE_PATCH, _LARGE_ACROSS = 512, 4  # where large blocks make each patch dear to decode
_ENOUGH = 4  # patches with data
_FILL_RUN = 8  # pixels of one value along an edge, from a corner


@dataclass(frozen=True)
class Sample:
    """``values`` are (bands, H, W) in the bands' units: patches end to end, NaN for no data.

    ``fill`` is the stored value of a border that the raster does not declare.
    """

    values: np.ndarray
    fill: float | None


def take_sample(raster: Raster, indexes: Sequence[int]) -> Sample:
    """From a grid over the raster, which is made finer until it meets data."""
    bands = [raster.bands[index] for index in indexes]
    large = min(raster.block) >= _LARGE_PATCH
    side, across = (_LARGE_PATCH, _LARGE_ACROSS) if large else (_PATCH, _ACROSS)
    most = across**2
    if math.prod(raster.size) <= most * side**2 and max(raster.size) <= 2 * across * side:
        side = max(raster.size)  # all of it, as one patch
    corners: list[float] = []
    while True:
        patches = []
        for window in _grid(raster.size, side, across):
            x1, y1, x2, y2 = window
            planes = raster.read(indexes, window, (x2 - x1, y2 - y1))
            corners += _corner_values(planes, window, raster.size)
            if any(_varies(plane) for plane in planes.values):
                patches.append(planes)
            if len(patches) == most:
                break
        if len(patches) >= _ENOUGH or across * side >= max(raster.size):
            break
        across *= 4
    fill = _fill_among(corners, patches)
    return Sample(_join([_in_units(patch, bands, fill) for patch in patches], len(bands)), fill)


def cut_cells(plane: np.ndarray) -> np.ndarray:
    """One plane of a sample as (N, CELL, CELL) squares."""
    height, width = plane.shape
    rows = plane.reshape(height // CELL, CELL, width // CELL, CELL)
    return rows.swapaxes(1, 2).reshape(-1, CELL, CELL)


def _grid(size: tuple[int, int], side: int, across: int) -> Iterator[Window]:
    """Patches that include the corners, row by row, as a JPEG has to be read."""
    columns, rows = (
        np.unique(np.linspace(0, (length - 1) // side, across).round().astype(int)) * side
        for length in size
    )
    for y in rows.tolist():
        for x in columns.tolist():
            yield x, y, min(x + side, size[0]), min(y + side, size[1])


def _varies(plane: np.ndarray) -> bool:
    return bool(np.fmin.reduce(plane, axis=None) < np.fmax.reduce(plane, axis=None))


def _corner_values(planes: Planes, window: Window, size: tuple[int, int]) -> list[float]:
    """The values that run along an edge in every band, from the raster's corners in a window."""
    x1, y1, x2, y2 = window
    x_steps = [step for step, reached in ((1, x1 == 0), (-1, x2 == size[0])) if reached]
    y_steps = [step for step, reached in ((1, y1 == 0), (-1, y2 == size[1])) if reached]
    values = []
    for y_step in y_steps:
        for x_step in x_steps:
            corner = np.array(
                [p[::y_step, ::x_step][:_FILL_RUN, :_FILL_RUN] for p in planes.values]
            )
            same = corner == corner[0, 0, 0]
            if any(run.shape[1] == _FILL_RUN and run.all() for run in (same[:, 0], same[:, :, 0])):
                values.append(corner[0, 0, 0].item())
    return values


def _fill_among(corners: Sequence[float], patches: Sequence[Planes]) -> float | None:
    """The first that is zero, or as low or as high as any data."""
    planes = [plane for patch in patches for plane in patch.values]
    for value in corners:
        lower = any((plane < value).any() for plane in planes)
        higher = any((plane > value).any() for plane in planes)
        if value == 0 or not (lower and higher):
            return value
    return None


def _in_units(patch: Planes, bands: Sequence[Band], fill: float | None) -> np.ndarray:
    with np.errstate(over="ignore"):  # nodata is often the lowest number that a type can hold
        values = np.array(
            [band.in_units(plane) for band, plane in zip(bands, patch.values, strict=True)]
        )
    missing = missing_pixels(patch, bands, fill)
    if missing is not None:
        values[:, missing] = np.nan
    return values


def _join(patches: Sequence[np.ndarray], bands: int) -> np.ndarray:
    """End to end, each padded with NaN to whole cells."""
    width = CELL * math.ceil(max((patch.shape[2] for patch in patches), default=1) / CELL)
    padded: list[np.ndarray] = [np.full((bands, CELL, width), np.nan, np.float32)]
    for patch in patches:
        padding = (0, 0), (0, -patch.shape[1] % CELL), (0, width - patch.shape[2])
        padded.append(np.pad(patch, padding, constant_values=np.nan))
    return np.concatenate(padded, axis=1)
