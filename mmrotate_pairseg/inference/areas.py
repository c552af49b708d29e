"""Areas on the Earth, as users give them, and where they fall in a scene."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from shapely.geometry import shape

from ..errors import PairSegError
from ..labels.vectors import Bounds, read_layers

if TYPE_CHECKING:
    from ..imagery.georeference import Georeference

_LARGE_FILE = 64 << 20  # bytes; of a larger one, only what lies near each scene is read
_EDGE_STEP = 0.01  # degrees; a parallel curves in most projections, so long edges get more points


class Area:
    """Polygons in longitude and latitude.

    Args:
        given: west, south, east and north; a vector file's path; a GeoDataFrame or GeoSeries; or
            a geometry in WGS 84, as shapely or GeoJSON has it.
    """

    def __init__(self, given: Any) -> None:
        self.notes: list[str] = []
        self._name = given if isinstance(given, str | os.PathLike) else "the area"
        self._large_file = None
        if isinstance(given, str | os.PathLike) and os.path.getsize(given) > _LARGE_FILE:
            self._large_file = Path(given)
            return
        parts = _parts(_geometries(given))
        polygons = _polygons(parts)
        if not len(polygons):
            raise PairSegError(f"{self._name} holds no polygons; lines and points enclose nothing")
        if (np.abs(shapely.total_bounds(polygons)) > [360, 90.1, 360, 90.1]).any():
            raise PairSegError(f"{self._name} is not in degrees of longitude and latitude")
        if others := (shapely.get_dimensions(parts) < 2).sum():
            self.notes.append(f"{others} line(s) or point(s) of {self._name} enclose nothing")
        self._index = shapely.STRtree(polygons)

    def in_pixels(self, georeference: "Georeference", size: tuple[int, int]) -> shapely.Geometry:
        """The part of the area that lies in or near a scene, in that scene's pixels."""
        pieces = []
        for bounds in _surroundings(georeference, size):
            near = shapely.clip_by_rect(self._near(bounds), *bounds)
            tenth_of_a_pixel = min(bounds[2] - bounds[0], bounds[3] - bounds[1]) / max(size) / 10
            pieces += list(shapely.simplify(near, tenth_of_a_pixel, preserve_topology=False))
        dense = shapely.segmentize(_polygons(pieces), _EDGE_STEP)
        return shapely.union_all(_polygons(shapely.transform(dense, georeference.to_pixels)))

    def _near(self, bounds: Bounds) -> np.ndarray:
        if self._large_file is not None:
            return _polygons(_read(self._large_file, bounds))
        return self._index.geometries[self._index.query(shapely.box(*bounds))]


def _geometries(given: Any) -> list[shapely.Geometry]:
    if isinstance(given, str | os.PathLike):
        return _read(Path(given))
    if hasattr(given, "to_crs"):
        return list((given.to_crs(4326) if given.crs else given).geometry)
    if isinstance(given, dict) and "features" in given:
        return [shape(feature["geometry"]) for feature in given["features"]]
    if isinstance(given, dict) or hasattr(given, "__geo_interface__"):
        return [shape(given)]
    return _boxes(tuple(given))


def _boxes(bounds: tuple[float, ...]) -> list[shapely.Geometry]:
    """A bounding box; two, if its west lies east of its east, as across the antimeridian."""
    if len(bounds) == 4:
        west, south, east, north = bounds
        if -90 <= south < north <= 90 and abs(west) <= 180 and abs(east) <= 180:
            if west < east:
                return [shapely.box(west, south, east, north)]
            if west - east > 180:
                return [shapely.box(west, south, 180, north), shapely.box(-180, south, east, north)]
    raise PairSegError(f"a bounding box is west, south, east and north in degrees, not {bounds}")


def _read(path: Path, bounds: Bounds | None = None) -> list[shapely.Geometry]:
    return [geometry for layer in read_layers(path, bounds) for geometry in layer.geometries]


def _parts(geometries: Any) -> np.ndarray:
    """Single geometries. Twice, since a collection may hold multiple ones."""
    parts = shapely.get_parts(shapely.get_parts(np.array(geometries, dtype=object)))
    return parts[~shapely.is_empty(parts)]


def _polygons(geometries: Any) -> np.ndarray:
    """Single, valid polygons: one drawn by hand may cross itself."""
    parts = _parts(shapely.make_valid(np.array(geometries, dtype=object)))
    return parts[shapely.get_dimensions(parts) == 2]


def _surroundings(georeference: "Georeference", size: tuple[int, int]) -> list[Bounds]:
    """Bounds round a scene, and the same a turn of the Earth to the west and to the east."""
    grid = np.stack(np.meshgrid(*(np.linspace(0, side, 17) for side in size)), axis=-1)
    longitudes, latitudes = georeference.locate(grid).reshape(-1, 2).T
    middle = longitudes[len(longitudes) // 2]
    places = np.column_stack([middle + (longitudes - middle + 180) % 360 - 180, latitudes])
    slack = 0.05 * np.ptp(places, axis=0)
    (west, south), (east, north) = places.min(axis=0) - slack, places.max(axis=0) + slack
    turns = [turn for turn in (-360, 0, 360) if east + turn > -180 and west + turn < 360]
    return [(west + turn, south, east + turn, north) for turn in turns]
