"""Overlaps between rotated boxes, found through a spatial index so that crowds stay cheap."""

import numpy as np
import shapely

from .boxes import to_corners


def near_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Indices ``i, j`` of the pairs from (N, 5) and (M, 5) boxes whose envelopes meet."""
    i, j = shapely.STRtree(_polygons(second)).query(_polygons(first))
    return i, j


def shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (N,) areas that two sets of (N, 5) boxes share, row by row."""
    return shapely.area(shapely.intersection(_polygons(first), _polygons(second)))


def paired_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The (N,) intersections over union of two sets of (N, 5) boxes, row by row."""
    shared = shared_area(first, second)
    return shared / np.maximum(_areas(first) + _areas(second) - shared, 1e-12)


def best_match(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of (N, 5) boxes, the other box of highest IoU (-1 if none overlaps) and that IoU."""
    i, j = near_pairs(boxes, others)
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


def _polygons(boxes: np.ndarray) -> np.ndarray:
    return np.asarray(shapely.polygons(to_corners(boxes)))


def _areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]
