"""Bitmap labels as polygons."""

import numpy as np

MAX_MASK_PIXELS = 1_000_000_000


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
