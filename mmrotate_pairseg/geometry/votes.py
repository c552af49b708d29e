"""Quad's maps: what each cell holds, and how the cells become one anchor per ship.

The 12 channels are logits for "near a ship's centre", "on a ship" and the four parts, then the
cell's vote for its ship's box: the offset to the centre in beams, the logarithms of length and
beam, and the cosine and sine of twice the angle.
"""

import cv2
import numpy as np

from .arrays import Array, library_of
from .boxes import normalize, to_corners, wrap_angle
from .detections import Detections
from .parts import PARTS, box_from_centroids

CENTRE, SHIP, PART, VOTE = 0, 1, slice(2, 6), slice(6, 12)
CHANNELS = 12
TYPICAL_LENGTH, TYPICAL_BEAM = 96.0, 16.0  # what a vote of zero means, in pixels
_NARROW_BEAM = 18  # pixels
_CATCHMENT = np.array([1, 1, 0.5, 0.9, 1])  # the part of a seed's box whose votes it collects


def group_votes(
    maps: np.ndarray, stride: int, min_score: float, centroid_weight: float
) -> Detections:
    """Turn (12, H, W) maps into one scored anchor per ship, in image pixels.

    Each peak of the centre map above ``min_score`` is a seed. A cell joins the seed that its vote
    lands on, so touching ships part even where their masks run together. The anchor is the mean
    vote, moved by ``centroid_weight`` toward the box that the four parts' centroids give.
    """
    is_peak = _peaks(maps) & (maps[CENTRE] > np.log(min_score / (1 - min_score)))
    if not is_peak.any():
        return Detections()
    cells = np.flatnonzero(is_peak | (maps[SHIP] > 0))
    rows = maps.reshape(CHANNELS, -1)[:, cells].T.astype(np.float64)
    points = cell_centres(cells, maps.shape[2], stride)
    votes = placed_votes(rows[:, VOTE], points)
    centreness = sigmoid(rows[:, CENTRE])

    seeds = np.flatnonzero(is_peak.ravel()[cells])
    seeds = seeds[np.argsort(-centreness[seeds], kind="stable")]
    seeds, groups = _gather(votes, seeds, (maps.shape[1] * stride, maps.shape[2] * stride))
    joined = groups >= 0
    rows, points, groups = rows[joined], points[joined], groups[joined]

    boxes = vote_boxes(_means(groups, centreness[joined], votes[joined]))
    if centroid_weight:
        shares = np.exp(rows[:, PART] - rows[:, PART].max(axis=1, keepdims=True))
        shares *= sigmoid(rows[:, SHIP, None]) / shares.sum(axis=1, keepdims=True)
        centroids = [_means(groups, shares[:, part], points) for part in range(len(PARTS))]
        boxes = _blend(boxes, box_from_centroids(np.stack(centroids, axis=1)), centroid_weight)
    return Detections.unlabelled(normalize(boxes), centreness[seeds])


def cell_centres(cells: Array, width: int, stride: int) -> Array:
    """The (P, 2) image points of (P,) flat indices into a map."""
    return (library_of(cells).stack([cells % width, cells // width], 1) + 0.5) * stride


def placed_votes(votes: Array, points: Array) -> Array:
    """(P, 6) votes cast at (P, 2) points, with the centres that they name for their offsets."""
    xp, sizes = library_of(votes), votes[:, 2:4].clip(-4, 4)
    centres = points + votes[:, :2] * xp.exp(sizes[:, 1:]) * TYPICAL_BEAM
    return xp.column_stack([centres, sizes, votes[:, 4:]])


def vote_boxes(placed: Array) -> Array:
    """(P, 6) :func:`placed_votes` as (P, 5) boxes."""
    xp = library_of(placed)
    length, beam = xp.exp(placed[:, 2]) * TYPICAL_LENGTH, xp.exp(placed[:, 3]) * TYPICAL_BEAM
    angle = xp.arctan2(placed[:, 5], placed[:, 4]) / 2
    return xp.column_stack([placed[:, :2], length, beam, angle])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


def _peaks(maps: np.ndarray) -> np.ndarray:
    """Flag the local maxima of the centre map and, on narrow ships, its ridges too.

    The centres of narrow ships side by side are a cell or two apart, and share one maximum.
    """
    centre = np.ascontiguousarray(maps[CENTRE])
    square, row, column = (
        centre >= cv2.dilate(centre, np.ones(shape, np.uint8)) for shape in ((3, 3), (1, 3), (3, 1))
    )
    narrow = maps[VOTE][3] < np.log(_NARROW_BEAM / TYPICAL_BEAM)
    return square | (narrow & (row | column))


def _gather(
    votes: np.ndarray, seeds: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The seeds that no better one absorbs, and each vote's place among them (or -1).

    Painting the seeds' catchments and looking votes up takes time linear in the crowd.
    """
    canvas = np.zeros(shape, np.uint16 if len(seeds) < 2**16 else np.int32)  # fresh memory is slow
    x, y = votes[:, :2].clip(0, (shape[1] - 1, shape[0] - 1)).astype(int).T
    outlines = to_corners(vote_boxes(votes[seeds]) * _CATCHMENT) - 0.5
    kept: list[int] = []
    for seed, outline in zip(seeds, (outlines * 16).clip(-1e6, 1e6).astype(np.int32), strict=True):
        if not canvas[y[seed], x[seed]]:
            kept.append(seed)
            cv2.fillConvexPoly(canvas, outline, (len(kept),), shift=4)
    groups = canvas[y, x].astype(int) - 1
    groups[kept] = np.arange(len(kept))
    return np.array(kept), groups


def _means(groups: np.ndarray, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    weights = weights + 1e-9
    sums = [np.bincount(groups, weights * column) for column in values.T]
    return np.stack(sums, axis=1) / np.bincount(groups, weights)[:, None]


def _blend(voted: np.ndarray, measured: np.ndarray, weight: float) -> np.ndarray:
    """Move voted boxes toward measured ones, unless a missing part has made those absurd."""
    step = measured - voted
    step[:, 4] = wrap_angle(step[:, 4])
    sound = (np.abs(step[:, 2:4]) < 0.35 * voted[:, 2:4]).all(axis=1) & (np.abs(step[:, 4]) < 0.2)
    return voted + step * (weight * sound)[:, None]
