"""Searching a large scene window by window. This knows nothing of models."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import envelopes, transform
from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from ..geometry.spans import spans
from ..imagery.scenes import Scene, Window
from .lanes import map_in_lanes

Search = Callable[[np.ndarray, Window], Detections]
"""Takes BGR pixels and the part of them that it must cover; may return ships from the rest too."""

_MAX_IOU, _MAX_INSIDE = 0.3, 0.7  # beyond these, two windows saw the same ship


@dataclass(frozen=True)
class Tiling:
    """Cores that tile the scene, each seen with a margin. Sizes are (x, y) in network pixels.

    A window answers for the ships whose centres lie within ``reach`` of its core.
    """

    core: tuple[int, int]
    margin: tuple[int, int]
    reach: float

    def windows(self, size: tuple[int, int], scale: tuple[float, float]) -> list[np.ndarray]:
        """(4, 2) arrays of the :func:`spans` in x and y, in the pixels of a scene of ``size``."""
        columns, rows = (
            spans(length, max(round(core / factor), 1), round(margin / factor))
            for length, core, margin, factor in zip(
                size, self.core, self.margin, scale, strict=True
            )
        )
        return [np.array([column, row]).T for row in rows for column in columns]


# The margin holds half of the longest ship, so each is seen whole by the window that owns it.
WHOLE_SHIPS = Tiling(core=(1536, 1536), margin=(576, 576), reach=24)
# Windows of 1024 x 768 that overlap by 20%.
PAPER = Tiling(core=(820, 614), margin=(102, 77), reach=math.inf)
TILINGS = {"whole-ships": WHOLE_SHIPS, "paper": PAPER}


def search_windows(
    scene: Scene,
    windows: Iterable[np.ndarray],
    search: Search,
    scale: tuple[float, float],
    reach: float,
    lanes: int = 1,
) -> Detections:
    """All the ships of a scene in its own pixels, best first. The network sees it at ``scale``."""

    def read(window: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        width, height = (
            np.maximum(((window[3] - window[0]) * scale).round(), 1).astype(int).tolist()
        )
        return window, scene.read(tuple(window[[0, 3]].ravel().tolist()), (width, height))

    # Reading stays in this thread, since GDAL's files cannot be shared.
    views = ((window, pixels) for window, pixels in map(read, windows) if pixels is not None)
    results = list(
        map_in_lanes(lambda view: _owned(*view, search, scene.size, reach), views, lanes)
    )
    found = Detections.join([ships for ships, _ in results])
    if len(results) > 1:
        return without_doubles(found, np.concatenate([cut for _, cut in results]))
    return found[np.argsort(-found.scores, kind="stable")]


def without_doubles(found: Detections, stumps: np.ndarray) -> Detections:
    """One of each ship that several views saw, best first.

    ``stumps`` flags those that a window's edge cuts; they yield to a whole view at any score.
    """
    rank, inside = found.scores - stumps, np.where(stumps, _MAX_INSIDE, 1)
    classes = [np.flatnonzero(found.labels == label) for label in np.unique(found.labels)]
    kept = [c[suppress(found.boxes[c], rank[c], _MAX_IOU, inside[c])] for c in classes]
    found = Detections.join([found[rows] for rows in kept])
    return found[np.argsort(-found.scores, kind="stable")]


def _owned(
    window: np.ndarray, pixels: np.ndarray, search: Search, size: tuple[int, int], reach: float
) -> tuple[Detections, np.ndarray]:
    """The ships that a window answers for, and whether an inner edge of it cuts each."""
    start, core_start, core_end, end = window
    factors = pixels.shape[1::-1] / (end - start)
    core = ((window[1:3] - start) * factors).round().astype(int)
    found = search(pixels, tuple(core.ravel().tolist()))
    boxes = transform(found.boxes, np.column_stack([np.diag(1 / factors), start]))

    first, last = core_start == 0, core_end == size
    centres, extents = boxes[:, :2], envelopes(boxes)
    cut = (~first & (extents[:, :2] < start + 2)) | (~last & (extents[:, 2:] > end - 2))
    slack = np.where(cut, 0, reach / factors)  # the next window sees more of a stump in the margin
    owned = (first | (centres >= core_start - slack)) & (last | (centres < core_end + slack))
    rows = owned.all(axis=1)
    return Detections(boxes, found.scores, found.labels)[rows], cut.any(axis=1)[rows]
