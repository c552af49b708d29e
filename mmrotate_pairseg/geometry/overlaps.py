"""Overlaps between rotated boxes, found through a spatial index so that crowds stay cheap."""

import numpy as np
import shapely

from .boxes import envelopes, rotate, to_corners

Groups = tuple[np.ndarray, np.ndarray]
"""An integer per box of two sets, such as its image. Boxes meet only within their group."""

_GROUP_SPACING = 1e8  # pixels; more than any scene
_PAIRS_AT_ONCE = 1024  # keeps the work in the cache


def near_pairs(
    first: np.ndarray, second: np.ndarray, groups: Groups | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices ``i, j`` of the pairs from (N, 5) and (M, 5) boxes whose envelopes meet."""
    extents = [envelopes(first), envelopes(second)]
    for extent, group in zip(extents, groups or (), strict=False):
        extent[:, ::2] += group[:, None] * _GROUP_SPACING
    queries, indexed = (shapely.box(*extent.T) for extent in extents)
    i, j = shapely.STRtree(indexed).query(queries)
    return i, j


def shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (N,) areas that two sets of (N, 5) boxes share, row by row.

    In the first box's frame, the second's outline is clamped onto the first, which leaves the
    outline of the intersection. This is exact, and several times quicker than GEOS.
    """
    if len(first) > _PAIRS_AT_ONCE:
        halves = zip(np.array_split(first, 2), np.array_split(second, 2), strict=True)
        return np.concatenate([shared_area(*half) for half in halves])
    centres = rotate(second[:, :2] - first[:, :2], -first[:, 4])
    starts = to_corners(np.column_stack([centres, second[:, 2:4], second[:, 4] - first[:, 4]]))
    edges, half = starts[:, [1, 2, 3, 0]] - starts, first[:, None, 2:4] / 2
    slopes = np.where(edges == 0, 1e-12, edges)
    # A clamped edge bends only where it crosses the line of one of the four sides.
    bends = np.concatenate(
        [0 * starts[..., :1], (half - starts) / slopes, (-half - starts) / slopes], 2
    )
    points = starts[:, :, None] + np.sort(bends.clip(0, 1))[..., None] * edges[:, :, None]
    x, y = points.reshape(len(first), 20, 2).clip(-half, half).T
    area = (x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)).sum(axis=0) / 2
    return np.where(area > 1e-9 * _areas(first), area, 0)


def paired_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (N,) intersections over union of two sets of (N, 5) boxes, row by row."""
    shared = shared_area(first, second)
    return shared / np.maximum(_areas(first) + _areas(second) - shared, 1e-12)


def best_match(
    boxes: np.ndarray, others: np.ndarray, groups: Groups | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each of (N, 5) boxes, the other box of highest IoU (-1 if none overlaps) and that IoU."""
    i, j = near_pairs(boxes, others, groups)
    iou = paired_iou(boxes[i], others[j])
    order = np.lexsort((j, -iou))
    order = order[iou[order] > 0]
    best = order[np.unique(i[order], return_index=True)[1]]
    match, overlap = np.full(len(boxes), -1), np.zeros(len(boxes))
    match[i[best]], overlap[i[best]] = j[best], iou[best]
    return match, overlap


def suppress(
    boxes: np.ndarray, scores: np.ndarray, max_iou: float, max_inside: float | np.ndarray = 1.0
) -> np.ndarray:
    """Greedy non-maximum suppression; returns the indices kept, best first.

    A box yields to a better one if their IoU exceeds ``max_iou``, or if more than the share
    ``max_inside`` of it lies inside the better one; that share may be given for each box.
    """
    order = np.argsort(-scores, kind="stable")
    ranked = boxes[order]
    better, worse = near_pairs(ranked, ranked)
    better, worse = better[better < worse], worse[better < worse]
    shared, areas = shared_area(ranked[better], ranked[worse]), _areas(ranked)
    clash = shared > max_iou * (areas[better] + areas[worse] - shared)
    allowed = np.broadcast_to(max_inside, len(boxes))[order] * areas
    clash |= np.minimum(shared, areas[worse]) > allowed[worse]
    kept = np.ones(len(boxes), dtype=bool)
    for winner, loser in sorted(zip(better[clash].tolist(), worse[clash].tolist(), strict=True)):
        if kept[winner]:
            kept[loser] = False
    return order[kept]


def _areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]
