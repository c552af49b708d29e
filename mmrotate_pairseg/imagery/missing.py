"""Where a raster has no data: as it declares, or in a border of fill that it does not."""

from collections.abc import Sequence

import cv2
import numpy as np

from .bands import Band, Planes

_HOLE = 128 * 128  # pixels; no hull is saturated over so large an area


def missing_pixels(planes: Planes, bands: Sequence[Band], fill: float | None) -> np.ndarray | None:
    """(H, W): where no band has data. None means that there is no such pixel."""
    masks = []
    if planes.valid is not None:
        masks.append(~planes.valid)
    blanks = [_blank(plane, band) for plane, band in zip(planes.values, bands, strict=True)]
    if all(blank is not None for blank in blanks):
        masks.append(np.all([blank for blank in blanks if blank is not None], axis=0))
    if fill is not None:
        masks.append(filled(planes.values, fill))
    masks = [mask for mask in masks if mask.any()]
    return np.any(masks, axis=0) if masks else None


def filled(planes: Sequence[np.ndarray], fill: float) -> np.ndarray:
    """(H, W): the areas of one value that reach an edge or are large.

    Smaller ones are data: beside a border of 65535, a white hull may hold 65535 too.
    """
    same = np.all([plane == fill for plane in planes], axis=0)
    if same.all() or not same.any():
        return same
    _, areas, statistics, _ = cv2.connectedComponentsWithStats(same.view(np.uint8))
    is_fill = statistics[:, cv2.CC_STAT_AREA] >= _HOLE
    for edge in (areas[0], areas[-1], areas[:, 0], areas[:, -1]):
        is_fill[edge] = True
    return same & is_fill[areas]


def _blank(plane: np.ndarray, band: Band) -> np.ndarray | None:
    if plane.dtype.kind == "f":
        return np.isnan(plane) if band.nodata is None else np.isnan(plane) | (plane == band.nodata)
    return None if band.nodata is None else plane == band.nodata
