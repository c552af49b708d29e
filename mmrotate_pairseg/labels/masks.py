"""Bitmap labels as polygons."""

from collections.abc import Sequence

import numpy as np

MAX_MASK_PIXELS = 1_000_000_000


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_MASK_PIXELS:
        raise ValueError(f"a mask must have 1 to {MAX_MASK_PIXELS:,} pixels")


def from_runs(runs: Sequence[int], rows: int, columns: int) -> np.ndarray:
    """A mask from the lengths of its runs along the rows, the first of them background."""
    check_size(columns, rows)
    if sum(runs) != rows * columns:
        raise ValueError("the mask's runs do not add up to its size")
    return np.repeat((np.arange(len(runs)) % 2).astype(np.uint8), runs).reshape(rows, columns)


def trace(mask: np.ndarray) -> tuple[np.ndarray, ...]:
    """The (P, 2) outer edges of the regions of an (H, W) mask, along the sides of their pixels."""
    from rasterio.features import shapes  # slow to import, and most label sets have no masks

    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        raise ValueError("the mask is empty")
    patch = np.ascontiguousarray(mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] > 0)
    regions = shapes(patch.view(np.uint8), patch, connectivity=8)
    corner = np.array([columns[0], rows[0]])
    return tuple(np.array(region["coordinates"][0][:-1]) + corner for region, _ in regions)
