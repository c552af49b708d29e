"""Searching a large scene window by window. This knows nothing of models."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.boxes import envelopes, transform
from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from ..imagery.scenes import Scene, Window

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


# The margin holds half of the longest ship, so each is seen whole by the window that owns it.
WHOLE_SHIPS = Tiling(core=(2304, 2304), margin=(576, 576), reach=24)
# Windows of 1024 x 768 that overlap by 20%.
PAPER = Tiling(core=(820, 614), margin=(102, 77), reach=math.inf)
TILINGS = {"whole-ships": WHOLE_SHIPS, "paper": PAPER}


def spans(length: int, core: int, margin: int) -> list[tuple[int, int, int, int]]:
    """Along one axis: each window's start, its core's start and end, and its own end."""
    cuts = [0, *range(core + margin, length - margin, core), length]
    pairs = zip(cuts, cuts[1:], strict=False)  # noqa: RUF007
    return [(max(a - margin, 0), a, b, min(b + margin, length)) for a, b in pairs]


def search_scene(
    scene: Scene,
    search: Search,
    scale: tuple[float, float],
    tiling: Tiling,
    progress: Callable[[Sequence], Iterable] = iter,
) -> Detections:
    """All the ships of a scene in its own pixels, best first. The network sees it at ``scale``."""
    columns, rows = (
        spans(length, max(round(core / factor), 1), round(margin / factor))
        for length, core, margin, factor in zip(
            scene.size, tiling.core, tiling.margin, scale, strict=True
        )
    )
    windows = [np.array([column, row]).T for row in rows for column in columns]
    results = [_search_window(scene, search, w, scale, tiling.reach) for w in progress(windows)]
    found = Detections.join([ships for ships, _ in results])
    if len(windows) > 1:
        # A ship that a window's edge cuts yields to a whole view of it, whatever their scores.
        rank = found.scores - np.concatenate([cut for _, cut in results])
        classes = [np.flatnonzero(found.labels == label) for label in np.unique(found.labels)]
        kept = [c[suppress(found.boxes[c], rank[c], _MAX_IOU, _MAX_INSIDE)] for c in classes]
        found = Detections.join([found[rows_kept] for rows_kept in kept])
    return found[np.argsort(-found.scores, kind="stable")]


def _search_window(
    scene: Scene, search: Search, window: np.ndarray, scale: tuple[float, float], reach: float
) -> tuple[Detections, np.ndarray]:
    """The ships that a (4, 2) window answers for, and whether an inner edge of it cuts each."""
    start, core_start, core_end, end = window
    width, height = np.maximum(((end - start) * scale).round(), 1).astype(int).tolist()
    pixels = scene.read(tuple(window[[0, 3]].ravel().tolist()), (width, height))
    if pixels is None:
        return Detections(), np.zeros(0, bool)
    factors = np.array([width, height]) / (end - start)
    core = ((window[1:3] - start) * factors).round().astype(int)
    found = search(pixels, tuple(core.ravel().tolist()))
    boxes = transform(found.boxes, np.column_stack([np.diag(1 / factors), start]))

    first, last = core_start == 0, core_end == scene.size
    centres, extents, slack = boxes[:, :2], envelopes(boxes), reach / factors
    cut = (~first & (extents[:, :2] < start + 2)) | (~last & (extents[:, 2:] > end - 2))
    slack = np.where(cut, 0, slack)  # the next window sees more of a stump in the margin
    owned = (first | (centres >= core_start - slack)) & (last | (centres < core_end + slack))
    rows = owned.all(axis=1)
    return Detections(boxes, found.scores, found.labels)[rows], cut.any(axis=1)[rows]
