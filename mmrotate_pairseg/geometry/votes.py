"""Quad's maps: what each cell is taught to say, and how the cells become one anchor per ship.

The 12 channels are logits for "near a ship's centre", "on a ship" and the four parts, then the
cell's vote for its ship's box: the offset to the centre in beams, the logarithms of length and
beam, and the cosine and sine of twice the angle.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from .boxes import normalize, rotate, to_corners, wrap_angle
from .detections import Detections
from .parts import PARTS, box_from_centroids, label_parts

CENTRE, SHIP, PART, VOTE = 0, 1, slice(2, 6), slice(6, 12)
CHANNELS = 12
_TYPICAL_SIZE = np.array([96.0, 16.0])  # what a vote of zero means, in pixels
_NARROW_BEAM = 18  # pixels
_CENTRE_SPREAD = np.array([0.17, 0.27])  # standard deviations, in lengths and beams
_CATCHMENT = np.array([1, 1, 0.5, 0.9, 1])  # the part of a seed's box whose votes it collects


@dataclass(frozen=True, eq=False)
class CellTargets:
    """For the P cells on ships: flat map index, ship, part, closeness to the centre, and vote."""

    cells: np.ndarray
    ships: np.ndarray
    parts: np.ndarray
    centreness: np.ndarray
    votes: np.ndarray


def cell_targets(boxes: np.ndarray, shape: tuple[int, int], stride: int) -> CellTargets:
    """What the cells of an (H, W) map should say of (N, 5) normalised boxes."""
    ship_map, part_map = label_parts(boxes, shape, stride)
    cells = np.flatnonzero(ship_map >= 0)
    ships = ship_map.ravel()[cells]
    own = boxes[ships]
    offsets = own[:, :2] - _cell_centres(cells, shape[1], stride)
    sizes = np.maximum(own[:, 2:4], 1)
    spread = np.maximum(sizes * _CENTRE_SPREAD, stride / 2)
    centreness = np.exp(-0.5 * np.square(rotate(offsets, -own[:, 4]) / spread).sum(axis=1))
    peaks = np.zeros(len(boxes))
    np.maximum.at(peaks, ships, centreness)
    twice = 2 * own[:, 4]
    votes = [offsets / sizes[:, 1:], np.log(sizes / _TYPICAL_SIZE), np.cos(twice), np.sin(twice)]
    return CellTargets(
        cells, ships, part_map.ravel()[cells], centreness / peaks[ships], np.column_stack(votes)
    )


def group_votes(
    maps: np.ndarray,
    stride: int,
    min_score: float,
    centroid_weight: float,
    max_seeds: int | None = None,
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
    said = maps.reshape(CHANNELS, -1)[:, cells].T.astype(np.float64)
    points = _cell_centres(cells, maps.shape[2], stride)
    votes = said[:, VOTE]
    votes[:, 2:4] = votes[:, 2:4].clip(-4, 4)
    votes[:, :2] = points + votes[:, :2] * np.exp(votes[:, 3:4]) * _TYPICAL_SIZE[1]
    centreness = sigmoid(said[:, CENTRE])

    seeds = np.flatnonzero(is_peak.ravel()[cells])
    seeds = seeds[np.argsort(-centreness[seeds], kind="stable")][:max_seeds]
    seeds, groups = _gather(votes, seeds, (maps.shape[1] * stride, maps.shape[2] * stride))
    joined = groups >= 0
    said, points, groups = said[joined], points[joined], groups[joined]

    boxes = _vote_boxes(_means(groups, centreness[joined], votes[joined]))
    if centroid_weight:
        shares = np.exp(said[:, PART] - said[:, PART].max(axis=1, keepdims=True))
        shares *= sigmoid(said[:, SHIP, None]) / shares.sum(axis=1, keepdims=True)
        centroids = [_means(groups, shares[:, part], points) for part in range(len(PARTS))]
        boxes = _blend(boxes, box_from_centroids(np.stack(centroids, axis=1)), centroid_weight)
    return Detections.unlabelled(normalize(boxes), centreness[seeds])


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
    narrow = maps[VOTE][3] < np.log(_NARROW_BEAM / _TYPICAL_SIZE[1])
    return square | (narrow & (row | column))


def _cell_centres(cells: np.ndarray, width: int, stride: int) -> np.ndarray:
    return (np.stack([cells % width, cells // width], axis=1) + 0.5) * stride


def _vote_boxes(votes: np.ndarray) -> np.ndarray:
    """(P, 6) votes whose offsets are already centres, as (P, 5) boxes."""
    angle = np.arctan2(votes[:, 5], votes[:, 4]) / 2
    return np.column_stack([votes[:, :2], np.exp(votes[:, 2:4]) * _TYPICAL_SIZE, angle])


def _gather(
    votes: np.ndarray, seeds: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The seeds that no better one absorbs, and each vote's place among them (or -1).

    Painting the seeds' catchments and looking votes up takes time linear in the crowd.
    """
    canvas = np.zeros(shape, np.int32)
    x, y = votes[:, :2].clip(0, (shape[1] - 1, shape[0] - 1)).astype(int).T
    outlines = to_corners(_vote_boxes(votes[seeds]) * _CATCHMENT) - 0.5
    kept: list[int] = []
    for seed, outline in zip(seeds, (outlines * 16).clip(-1e6, 1e6).astype(np.int32), strict=True):
        if not canvas[y[seed], x[seed]]:
            kept.append(seed)
            cv2.fillConvexPoly(canvas, outline, (len(kept),), shift=4)
    groups = canvas[y, x] - 1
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
