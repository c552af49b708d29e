"""The paper's anchors: rectangles round close pairs of diagonal parts, and their jitters."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
import shapely

from .boxes import enclose, normalize, rotate, wrap_angle
from .detections import Detections
from .votes import sigmoid

DIAGONALS = {"tl-br": (0, 3), "tr-bl": (1, 2)}
_LEANS = {"tl-br": 1, "tr-bl": -1}  # clockwise on screen, from the ship's axis to the diagonal
_TIE = 1.05  # rectangles within this factor of the least area


@dataclass(frozen=True, eq=False)
class Regions:
    """Connected regions: their outlines through pixel centres, convex hulls and mean logits."""

    polygons: np.ndarray
    hulls: list[np.ndarray]
    logits: np.ndarray


def find_regions(logits: np.ndarray, threshold: float, limit: int) -> Regions:
    """The connected regions where (H, W) logits exceed ``threshold``.

    Of more than ``limit``, those with the highest sum of logits above the threshold are kept.
    """
    mask = logits > threshold
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    inside = np.flatnonzero(mask)
    members = labels.ravel()[inside].astype(int)
    mass = np.bincount(members, logits.ravel()[inside] - threshold, count)
    if count > limit + 1:
        weak = np.ones(count, bool)
        weak[1 + np.argsort(-mass[1:], kind="stable")[:limit]] = False
        mask.ravel()[inside[weak[members]]] = False
    contours, nesting = cv2.findContours(
        mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    outlines = [points[:, 0] for k, points in enumerate(contours) if nesting[0, k, 3] < 0]
    if not outlines:
        return Regions(np.empty(0, object), [], np.empty(0))
    sizes = np.array([len(outline) for outline in outlines])
    points, starts = np.concatenate(outlines), sizes.cumsum() - sizes
    # GEOS wants three distinct points in a ring, so each starts with a tiny triangle.
    triangles = (points[starts, None] + [[1e-3, 0], [0, 1e-3]]).reshape(-1, 2)
    padded = np.insert(points.astype(float), starts.repeat(2), triangles, axis=0)
    rings = shapely.linearrings(padded, indices=np.arange(len(sizes)).repeat(sizes + 2))
    own = labels[points[starts, 1], points[starts, 0]]
    hulls = [cv2.convexHull(outline) for outline in outlines]
    means = threshold + mass[own] / np.bincount(members)[own]
    return Regions(np.asarray(shapely.polygons(rings)), hulls, means)


def pair_parts(
    logits: np.ndarray,
    diagonals: Sequence[str],
    distance: float,
    threshold: float,
    limit: int,
    break_ties: bool = False,
) -> Detections:
    """The initial anchors of (4, H, W) part logits, most confident first.

    Regions of opposite parts pair up if their nearest pixels are within ``distance``.
    ``threshold`` is a probability, and ``limit`` the most regions used per part.
    With ``break_ties``, a pair gets :func:`truest_rectangle` instead of any minimum one.
    """
    rectangles, scores, level = [], [], np.log(threshold / (1 - threshold))
    for diagonal in diagonals:
        first, second = (find_regions(logits[k], level, limit) for k in DIAGONALS[diagonal])
        i, j = shapely.STRtree(second.polygons).query(first.polygons, "dwithin", distance)
        pairs = [
            np.concatenate([first.hulls[a], second.hulls[b]])
            for a, b in zip(i.tolist(), j.tolist(), strict=True)
        ]
        if break_ties:
            rectangles.append(normalize([truest_rectangle(pair, diagonal) for pair in pairs]))
        else:
            rectangles.append(enclose(pairs))
        scores.append(sigmoid((first.logits[i] + second.logits[j]) / 2))
    boxes = np.concatenate(rectangles) + np.array(
        [0.5, 0.5, 1, 1, 0]
    )  # from pixel indices to their extent
    anchors = Detections.unlabelled(boxes, np.concatenate(scores))
    return anchors[np.argsort(-anchors.scores, kind="stable")]


def truest_rectangle(points: np.ndarray, diagonal: str) -> np.ndarray:
    """The (5,) box round the (P, 1, 2) integer points of two parts on a ``diagonal``.

    Two quarters make a hexagon with two minimum rectangles: the ship's, and one along the
    diagonal. So of those that nearly tie, this takes the one turned furthest from the diagonal.
    """
    hull = cv2.convexHull(points)[:, 0].astype(float)
    edges = np.roll(hull, 1, axis=0) - hull
    angles = np.arctan2(edges[:, 1], edges[:, 0])
    turned = rotate(hull, -angles[:, None])
    low, high = turned.min(axis=1), turned.max(axis=1)
    areas = (high - low + 1).prod(axis=1)
    leans = _LEANS[diagonal] * wrap_angle(angles - angles[areas.argmin()], np.pi / 2)
    best = np.where(areas <= _TIE * areas.min(), leans, np.inf).argmin()
    centre = rotate((low[best] + high[best]) / 2, angles[best])
    return np.r_[centre, high[best] - low[best], angles[best]]


def jitter(
    anchors: Detections, degrees: Sequence[float], scales: Sequence[float], total: int | None
) -> Detections:
    """Add turned and scaled copies of the anchors, mildest first, up to ``total`` in all.

    The first copy of every anchor is kept even past ``total``, so that a crowd loses no ship.
    """
    changes = np.array(list(product(np.radians(degrees), scales)))
    # About the IoU lost by a ship six beams long.
    loss = 3 * np.abs(changes[:, 0]) + 2 * np.abs(np.log(changes[:, 1]))
    changes = changes[np.argsort(loss, kind="stable")]
    count = len(anchors) * len(changes)
    if total is not None:
        count = min(count, max(total, len(anchors)))
    change, source = np.divmod(np.arange(count), max(len(anchors), 1))
    copies = anchors[source]
    copies.boxes[:, 4] += changes[change, 0]
    copies.boxes[:, 2:4] *= changes[change, 1:]
    return Detections.unlabelled(normalize(copies.boxes), copies.scores)
