"""Overlaps between rotated boxes, found through a spatial index so that crowds stay cheap."""

import numpy as np
import shapely

from .arrays import Array, library_of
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


def shared_area(first: Array, second: Array) -> Array:
    """The (N,) areas that two sets of (N, 5) boxes share, row by row.

    In the first box's frame, the second's outline is clamped onto the first, which leaves the
    outline of the intersection. This is exact, and several times quicker than GEOS.
    """
    xp = library_of(first)
    if xp is np and len(first) > _PAIRS_AT_ONCE:
        halves = zip(np.array_split(first, 2), np.array_split(second, 2), strict=True)
        return np.concatenate([shared_area(*half) for half in halves])
    centres = rotate(second[:, :2] - first[:, :2], -first[:, 4])
    starts = to_corners(xp.column_stack([centres, second[:, 2:4], second[:, 4] - first[:, 4]]))
    edges, half = xp.roll(starts, -1, 1) - starts, first[:, None, 2:4] / 2
    # A clamped edge bends only where it enters or leaves the first box's span of x or of y.
    slopes = xp.where(edges == 0, 1e-12, edges)
    crossings = (half - starts) / slopes, (-half - starts) / slopes
    enters, leaves = xp.minimum(*crossings), xp.maximum(*crossings)
    inner = xp.amax(enters, 2), xp.amin(leaves, 2)
    bends = [xp.amin(enters, 2), xp.minimum(*inner), xp.maximum(*inner), xp.amax(leaves, 2)]
    shares = xp.stack([0 * starts[..., 0], *bends], 2).clip(0, 1)
    points = starts[:, :, None] + shares[..., None] * edges[:, :, None]
    points = points.reshape(len(first), 20, 2).clip(-half, half)
    x, y = points[..., 0], points[..., 1]
    area = (x * xp.roll(y, -1, 1) - y * xp.roll(x, -1, 1)).sum(1) / 2
    return xp.where(area > 1e-9 * _areas(first), area, 0)


def paired_iou(first: Array, second: Array) -> Array:
    """The (N,) intersections over union of two sets of (N, 5) boxes, row by row."""
    shared = shared_area(first, second)
    return shared / (_areas(first) + _areas(second) - shared).clip(1e-12)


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
    boxes: np.ndarray,
    scores: np.ndarray,
    max_iou: float,
    max_inside: float | np.ndarray = 1.0,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Greedy non-maximum suppression; returns the indices kept, best first.

    A box yields to a better one if their IoU exceeds ``max_iou``, or if more than the share
    ``max_inside`` of it lies inside the better one; that share may be given for each box.
    With an integer per box as ``groups``, boxes meet only within their group.
    """
    order = np.argsort(-scores, kind="stable")
    if len(order) < 2:
        return order
    ranked = boxes[order]
    better, worse = near_pairs(ranked, ranked, None if groups is None else (groups[order],) * 2)
    better, worse = better[better < worse], worse[better < worse]
    if not len(better):
        return order
    shared, areas = shared_area(ranked[better], ranked[worse]), _areas(ranked)
    clash = shared > max_iou * (areas[better] + areas[worse] - shared)
    allowed = np.broadcast_to(max_inside, len(boxes))[order] * areas
    clash |= np.minimum(shared, areas[worse]) > allowed[worse]
    kept = np.ones(len(boxes), dtype=bool)
    for winner, loser in sorted(zip(better[clash].tolist(), worse[clash].tolist(), strict=True)):
        if kept[winner]:
            kept[loser] = False
    return order[kept]


def _areas(boxes: Array) -> Array:
    return boxes[:, 2] * boxes[:, 3]
