"""Finding a raster's georeference, or the reason why it has none that can be used."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
from pyproj.exceptions import ProjError
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.errors import CRSError

from .gdal_access import GDAL_ERRORS
from .georeference import HAS_SPLINES, Georeference
from .sources import side_files

_MAX_POINTS = 1000  # a spline takes time as the cube of their number
_SMALLEST_PIXEL = 0.001  # metres


class Placing(NamedTuple):
    georeference: Georeference | None
    notes: tuple[str, ...] = ()


def place_dataset(dataset: rasterio.DatasetReader) -> Placing:
    size, gridded = (dataset.width, dataset.height), not dataset.transform.is_identity
    points, system = dataset.gcps
    if gridded and (crs := dataset.crs or _system_beside(Path(dataset.name))):
        return place(crs, dataset.transform, size)
    if points:
        return place_by_points(system, points, size)
    if dataset.rpcs:
        return place(CRS.from_epsg(4326), dataset.rpcs, size)
    if gridded:
        return _unplaced("it names no coordinate system; put one in a .prj file beside it")
    return Placing(None)


def place_by_points(
    crs: CRS | None, points: Sequence[GroundControlPoint], size: tuple[int, int]
) -> Placing:
    if not crs:
        return _unplaced("its control points name no coordinate system")
    distinct = list({(point.col, point.row): point for point in points}.values())
    if len(distinct) > _MAX_POINTS:  # at random, since every nth of a grid can be one column
        rows = np.random.default_rng(0).permutation(len(distinct))[:_MAX_POINTS]
        distinct = [distinct[row] for row in rows]
    pixels = np.array([(point.col, point.row) for point in distinct])
    if np.linalg.matrix_rank(pixels - pixels[0], tol=0.5) < 2:
        return _unplaced("it has fewer than three control points that are not in a line")
    placing = place(crs, distinct, size)
    if HAS_SPLINES:
        return placing
    note = "rasterio 1.3 fits control points poorly (100 m off, or not at all); upgrade it"
    return placing._replace(notes=(note, *placing.notes))


def place_on_grid(system: Any, x: np.ndarray, y: np.ndarray, size: tuple[int, int]) -> Placing:
    """From the coordinates of the columns' and rows' centres."""
    width, height = (float(axis[-1] - axis[0]) / (len(axis) - 1) for axis in (x, y))
    if not (np.allclose(np.diff(x), width, 0.1, 0) and np.allclose(np.diff(y), height, 0.1, 0)):
        return _unplaced("its coordinates are not evenly spaced")
    transform = rasterio.Affine(width, 0, x[0] - width / 2, 0, height, y[0] - height / 2)
    return place(CRS.from_user_input(system), transform, size)


def place(crs: CRS, transform: Any, size: tuple[int, int]) -> Placing:
    """A georeference, if it puts the raster somewhere on Earth."""
    georeference, (width, height) = Georeference(crs, transform), size
    try:
        with np.errstate(invalid="ignore"):
            _, latitude = georeference.locate(np.array([width / 2, height / 2]))
            metres = georeference.pixel_size(width / 2, height / 2).min()
    except (ProjError, *GDAL_ERRORS):
        latitude = metres = math.nan
    if abs(latitude) <= 90 and metres >= _SMALLEST_PIXEL:
        return Placing(georeference)
    name = crs.to_string() if crs.to_authority() else crs.to_wkt().split('"')[1]
    return _unplaced(
        f"its coordinates give no place on Earth in its coordinate system, {name};"
        " correct that with gdal_edit -a_srs"
    )


def _system_beside(path: Path) -> CRS | None:
    """GDAL reads a picture's world file, but not the ``.prj`` that goes with it."""
    for file in side_files(path):
        if file.suffix.lower() == ".prj":
            try:
                return CRS.from_wkt(file.read_text(encoding="utf-8-sig", errors="replace"))
            except CRSError:
                return None
    return None


def _unplaced(reason: str) -> Placing:
    return Placing(None, (f"pixels only, because {reason}",))
