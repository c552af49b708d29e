"""Searching scenes window by window. This knows nothing of models."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..geometry.boxes import envelopes, transform
from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from ..geometry.spans import Span, spans
from ..imagery.scenes import Scene
from ..pipeline.quad import View
from .parallel import map_in_threads

Search = Callable[[Sequence[View]], list[Detections]]
"""Gives the ships of each view's core; it may return ships from the rest of the view too."""

Progress = Callable[[Sequence], Iterable]
"""Wraps the list of windows, as tqdm does."""

_MAX_IOU, _MAX_INSIDE = 0.3, 0.7  # beyond these, two windows saw the same ship
_BATCH_PIXELS = 3_000_000  # smaller windows are searched together, up to about this


class Look(NamedTuple):
    """A scene, the x and y scales at which the network sees it, and its longest possible ship.

    ``longest`` is in the network's pixels.
    """

    scene: Scene
    scale: tuple[float, float]
    longest: float = math.inf


class _Window(NamedTuple):
    """Part of the look with this number, in its scene's pixels."""

    look: int
    columns: Span
    rows: Span


class _Owned(NamedTuple):
    """The ships that a window answers for, and whether an inner edge of it cuts each."""

    look: int
    ships: Detections
    truncated: np.ndarray


@dataclass(frozen=True)
class Tiling:
    """Cores that tile the scene, each seen with a margin. Sizes are (x, y) in network pixels.

    A window answers for the ships whose centres lie within ``reach`` of its core.
    """

    core: tuple[int, int]
    margin: tuple[int, int]
    reach: float

    def spans(self, size: tuple[int, int], scale: tuple[float, float]) -> list[list[Span]]:
        """The columns and the rows, in the pixels of a scene of ``size``."""
        return [
            spans(length, max(round(core / factor), 1), round(margin / factor))
            for length, core, margin, factor in zip(
                size, self.core, self.margin, scale, strict=True
            )
        ]

    def for_ships_up_to(self, length: float) -> "Tiling":
        """With no wider a margin than ships of this length need, if it is there to hold them."""
        needed = max(length / 2 + self.reach, 96)
        return replace(
            self, margin=(int(min(self.margin[0], needed)), int(min(self.margin[1], needed)))
        )


# The margin holds half of the longest ship, so each is seen whole by the window that owns it.
WHOLE_SHIPS = Tiling(core=(2944, 2944), margin=(576, 576), reach=24)
# Windows of 1024 x 768 that overlap by 20%.
PAPER = Tiling(core=(820, 614), margin=(102, 77), reach=math.inf)
TILINGS = {"whole-ships": WHOLE_SHIPS, "paper": PAPER}


def search_windows(
    looks: Sequence[Look],
    tiling: Tiling,
    search: Search,
    read_ahead: bool = False,
    progress: Progress = iter,
) -> list[Detections]:
    """All the ships of each look, in its scene's own pixels, best first.

    With ``read_ahead``, another thread searches each batch while this one reads the next.
    """
    windows = []
    for number, look in enumerate(looks):
        columns, rows = tiling.for_ships_up_to(look.longest).spans(look.scene.size, look.scale)
        windows += [_Window(number, column, row) for row in rows for column in columns]

    def search_batch(batch: list[tuple[_Window, View]]) -> list[_Owned]:
        found = search([view for _, view in batch])
        return [
            _owned(window, view, ships, tiling.reach)
            for (window, view), ships in zip(batch, found, strict=True)
        ]

    read_ahead &= len(windows) > 1
    by_look: list[list[_Owned]] = [[] for _ in looks]
    batches = _read_batches(looks, progress(windows))  # here, since GDAL's files cannot be shared
    for results in map_in_threads(search_batch, batches, 1, read_ahead):
        for owned in results:
            by_look[owned.look].append(owned)
    return [_joined(parts) for parts in by_look]


def without_doubles(found: Detections, truncated: np.ndarray) -> Detections:
    """One of each ship that several views saw, whatever class each took it for, best first.

    ``truncated`` flags those that a window's edge cuts; they yield to a whole view at any score.
    """
    rank, inside = found.scores - truncated, np.where(truncated, _MAX_INSIDE, 1)
    return found[suppress(found.boxes, rank, _MAX_IOU, inside)].best_first()


def _read_batches(
    looks: Sequence[Look], windows: Iterable[_Window]
) -> Iterator[list[tuple[_Window, View]]]:
    batch, pixels = [], 0
    for window in windows:
        if (view := _read(looks[window.look], window)) is not None:
            batch.append((window, view))
            pixels += view.pixels.size // 3
        if pixels >= _BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch


def _read(look: Look, window: _Window) -> View | None:
    start, core_start, core_end, end = np.transpose([window.columns, window.rows])
    size = np.maximum(((end - start) * look.scale).round(), 1).astype(int)
    pixels = look.scene.read((*start.tolist(), *end.tolist()), tuple(size.tolist()))
    if pixels is None:
        return None
    core = (np.array([core_start, core_end]) - start) * size / (end - start)
    return View(pixels, tuple(core.round().astype(int).ravel().tolist()), look.longest)


def _owned(window: _Window, view: View, found: Detections, reach: float) -> _Owned:
    start, core_start, core_end, end = np.transpose([window.columns, window.rows])
    factors = view.pixels.shape[1::-1] / (end - start)
    boxes = transform(found.boxes, np.column_stack([np.diag(1 / factors), start]))
    first, last = core_start == 0, core_end == end
    centres, extents = boxes[:, :2], envelopes(boxes)
    cut = (~first & (extents[:, :2] < start + 2)) | (~last & (extents[:, 2:] > end - 2))
    slack = np.where(cut, 0, reach / factors)  # the next window sees more of a ship that is cut
    owned = (first | (centres >= core_start - slack)) & (last | (centres < core_end + slack))
    rows = owned.all(axis=1)
    return _Owned(window.look, replace(found, boxes=boxes)[rows], cut.any(axis=1)[rows])


def _joined(parts: Sequence[_Owned]) -> Detections:
    found = Detections.join([part.ships for part in parts])
    if len(parts) > 1:
        return without_doubles(found, np.concatenate([part.truncated for part in parts]))
    return found.best_first()
