"""Where in a scene to search, and which of the ships found there to keep."""

from typing import Any

import numpy as np
import shapely

from ..errors import PairSegError
from ..geometry.detections import Detections
from ..imagery.scenes import Scene, Window
from .areas import Area

LONGEST_SHIP = 500  # metres; the longest hull ever launched has 488
# A ship counts by its centre, so a crop reaches past the area by more than half of one.
_MARGIN_METRES, _MARGIN_PIXELS = 0.6 * LONGEST_SHIP, 64
# A smaller crop would be enlarged as small images are. With its corner on the networks' grid, the
# crop is then seen as it is within the whole scene.
_MIN_CROP_SIDE, _GRID = 1024, 128


class Limits:
    """What a user asks of every scene. The arguments are those of ``ShipDetector``."""

    def __init__(
        self,
        aoi: Any,
        exclude: Any,
        min_length: float | None,
        max_length: float | None,
        water_mask: bool,
    ) -> None:
        self.shortest = min_length or 0
        self.longest = LONGEST_SHIP if max_length is None else max_length
        if not 0 <= self.shortest < self.longest:
            raise PairSegError(f"no length lies from {self.shortest:g} to {self.longest:g} m")
        self.aoi, self.exclude = (None if area is None else Area(area) for area in (aoi, exclude))
        self.water_mask = water_mask
        self.need_places = any(x is not None for x in (aoi, exclude, min_length, max_length))


class Crop:
    """A window of a scene, as a scene.

    Its georeference is still the whole scene's, so it tells the size of pixels but not places.
    """

    water = None

    def __init__(self, scene: Scene, window: Window) -> None:
        self._scene, self.window = scene, window
        x1, y1, x2, y2 = window
        self._corner, self.size = (x1, y1), (x2 - x1, y2 - y1)
        self.georeference, self.description = scene.georeference, scene.description

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray | None:
        (left, top), (x1, y1, x2, y2) = self._corner, window
        in_scene = left + x1, top + y1, left + x2, top + y2
        return self._scene.read(in_scene, size) if self._wants(in_scene) else None

    @property
    def box_offset(self) -> np.ndarray:
        """What to add to a box in this crop, to have it in the whole scene."""
        return np.array([*self._corner, 0, 0, 0])

    def _wants(self, window: Window) -> bool:
        return True


class LimitedScene(Crop):
    """The part of a scene that its limits leave. Windows outside them are never read."""

    def __init__(self, scene: Scene, limits: Limits) -> None:
        if limits.need_places and scene.georeference is None:
            raise PairSegError("areas and lengths in metres need a georeference, and it has none")
        self._limits, self._water = limits, scene.water if limits.water_mask else None
        self._region = _region(scene, limits)
        self.is_empty = self._region is not None and self._region.is_empty
        whole = self._region is None or self.is_empty
        super().__init__(scene, (0, 0, *scene.size) if whole else _window(scene, self._region))
        self.notes = [note for area in (limits.aoi, limits.exclude) if area for note in area.notes]
        if self.is_empty:
            self.notes.append("none of it lies in the area to search")
        if self._water is not None:
            self.notes.append("its own land and cloud mask is applied; see --no-water-mask")

    def select(self, found: Detections) -> tuple[Detections, dict[str, int]]:
        """The crop's ships that count, in the whole scene's pixels, and why others do not."""
        boxes = found.boxes + self.box_offset
        found = Detections(boxes, found.scores, found.labels)
        if self._region is not None:
            found = found[shapely.intersects_xy(self._region, boxes[:, 0], boxes[:, 1])]
        faults = {}
        if self._water is not None and len(found):
            faults["on land or cloud"] = ~self._water.afloat(found.boxes)
        if self.georeference is not None and len(found):
            lengths = self.georeference.measure(found.boxes)[:, 0]
            faults[f"under {self._limits.shortest:g} m"] = lengths < self._limits.shortest
            faults[f"over {self._limits.longest:g} m"] = lengths > self._limits.longest
        kept, left_out = np.ones(len(found), bool), {}
        for reason, faulty in faults.items():
            if count := int((faulty & kept).sum()):
                left_out[reason] = count
            kept &= ~faulty
        return found[kept], left_out

    def _wants(self, window: Window) -> bool:
        if self._region is not None and not self._region.intersects(shapely.box(*window)):
            return False
        return self._water is None or self._water.has_water(window)


def _region(scene: Scene, limits: Limits) -> shapely.Geometry | None:
    """Where in a scene's pixels a ship's centre may lie; None if anywhere."""
    if scene.georeference is None or (limits.aoi is None and limits.exclude is None):
        return None
    region = shapely.box(0, 0, *scene.size)
    if limits.aoi is not None:
        region &= limits.aoi.in_pixels(scene.georeference, scene.size)
    if limits.exclude is not None:
        region -= limits.exclude.in_pixels(scene.georeference, scene.size)
    shapely.prepare(region)
    return region


def _window(scene: Scene, region: shapely.Geometry) -> Window:
    """The part of a scene in which every ship of a region is seen whole."""
    assert scene.georeference is not None
    low, high = np.reshape(region.bounds, (2, 2))
    metres = scene.georeference.pixel_size(*(low + high) / 2)
    margin = np.maximum(_MARGIN_METRES / metres, _MARGIN_PIXELS)
    start = np.minimum(low - margin, np.subtract(scene.size, _MIN_CROP_SIDE)).clip(0)
    start -= start % _GRID
    end = np.minimum(np.maximum(high + margin, start + _MIN_CROP_SIDE), scene.size)
    (x1, y1), (x2, y2) = start.astype(int).tolist(), end.astype(int).tolist()
    return x1, y1, x2, y2
