"""Part labels: the four quarters of each ship, cut by the axes of its box."""

from collections.abc import Sequence

import numpy as np

from .boxes import envelopes, normalize

PARTS = ("top-left", "top-right", "bottom-left", "bottom-right")  # part k faces part 3 - k
_MIN_CELLS = 1.25  # a side is at least this many cells, so that no ship falls between them
_NUDGE = 2e-3  # pixels; a cell exactly on an axis or edge must not go by rounding error


def label_parts(
    boxes: np.ndarray,
    shape: tuple[int, int],
    stride: int = 1,
    masks: Sequence[np.ndarray] | np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Give each cell of a map its ship and its part.

    A cell inside two boxes goes to the one that it lies deeper in.

    Args:
        boxes: (N, 5) in any encoding, in image pixels.
        shape: the map's (H, W); each cell is ``stride`` pixels wide.
        masks: (N, H, W) real shapes, which then limit the parts.

    Returns:
        (H, W) rows of ``boxes`` and (H, W) indices into ``PARTS``, both -1 off the ships.
    """
    boxes = normalize(boxes)
    boxes[:, 2:4] = np.maximum(boxes[:, 2:4], _MIN_CELLS * stride)
    ships, parts = np.full(shape, -1, np.int32), np.full(shape, -1, np.int8)
    depths = np.full(shape, 0.5, np.float32)
    spans = (envelopes(boxes) // stride + [0, 0, 1, 1]).clip(0, shape[::-1] * 2).astype(int)
    for ship, ((cx, cy, w, h, angle), (x1, y1, x2, y2)) in enumerate(
        zip(boxes, spans, strict=True)
    ):
        x = (np.arange(x1, x2) + 0.5) * stride - cx
        y = (np.arange(y1, y2)[:, None] + 0.5) * stride - cy
        along = x * np.cos(angle) + (y * np.sin(angle) - _NUDGE)
        across = (y * np.cos(angle) - _NUDGE) - x * np.sin(angle)
        depth = np.maximum(np.abs(along) / w, np.abs(across) / h)
        window = np.s_[y1:y2, x1:x2]
        inside = depth < depths[window]
        if masks is not None:
            inside &= masks[ship][window] > 0
        ships[window][inside], depths[window][inside] = ship, depth[inside]
        parts[window][inside] = (along[inside] > 0) + 2 * (across[inside] > 0)
    return ships, parts


def box_from_centroids(centroids: np.ndarray) -> np.ndarray:
    """The (N, 5) boxes whose quarters have the (N, 4, 2) centroids, in the order of ``PARTS``."""
    top_left, top_right, bottom_left, bottom_right = centroids.transpose(1, 0, 2)
    keel = top_right + bottom_right - top_left - bottom_left
    beam = bottom_left + bottom_right - top_left - top_right
    angle = np.arctan2(keel[:, 1], keel[:, 0])
    across = np.abs(beam[:, 1] * np.cos(angle) - beam[:, 0] * np.sin(angle))
    return normalize(np.column_stack([centroids.mean(axis=1), np.hypot(*keel.T), across, angle]))
