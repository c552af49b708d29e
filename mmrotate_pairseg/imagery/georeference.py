"""From a scene's pixels to places, true lengths and bearings on the WGS 84 ellipsoid."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import rasterio
from pyproj import Geod, Transformer
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.rpc import RPC
from rasterio.transform import AffineTransformer, GCPTransformer, RPCTransformer, TransformerBase

from ..geometry.boxes import rotate

HAS_SPLINES = not rasterio.__version__.startswith("1.3.")
_WGS84, _ELLIPSOID = "EPSG:4326", Geod(ellps="WGS84")


@dataclass(frozen=True, eq=False)
class Georeference:
    """A coordinate system, with an affine transform, ground control points or RPCs."""

    crs: CRS
    transform: rasterio.Affine | list[GroundControlPoint] | RPC

    def locate(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) pixel coordinates as longitudes from -180 to 180 and latitudes."""
        if not points.size:
            return points
        grid, to_earth = _transformers(self)
        columns, rows = points.reshape(-1, 2).T
        mapped = grid.xy(rows, columns, np.zeros(len(rows)), offset="ul")
        longitude, latitude = to_earth.transform(*np.reshape(mapped, (2, -1)).tolist())
        places = np.column_stack([wrap_longitude(np.array(longitude)), latitude])
        return places.reshape(points.shape)

    def to_pixels(self, places: np.ndarray) -> np.ndarray:
        """(..., 2) longitudes and latitudes as pixel coordinates: the inverse of :meth:`locate`."""
        if not places.size:
            return places
        grid, to_earth = _transformers(self)
        longitude, latitude = places.reshape(-1, 2).T.tolist()
        x, y = np.array(to_earth.transform(longitude, latitude, direction="INVERSE"))
        if self.crs.is_geographic and isinstance(self.transform, rasterio.Affine):
            corner = self.transform.c  # a grid in degrees may run on past 180
            x = corner + wrap_longitude(x - corner)
        rows, columns = grid.rowcol(x, y, np.zeros(len(x)), op=np.positive)
        return np.column_stack([columns, rows]).reshape(places.shape)

    def measure(self, boxes: np.ndarray) -> np.ndarray:
        """(N, 3) length and beam in metres, and the long axis's bearing from 0 to 180 degrees."""
        axes = self._axes(boxes)
        sides = np.linalg.norm(axes, axis=2)
        east, north = axes[np.arange(len(boxes)), sides.argmax(axis=1)].T
        length = sides.max(axis=1)
        # Where pixels are not square the sides are not at right angles, so go by the area.
        beam = np.abs(np.linalg.det(axes)) / length
        return np.column_stack([length, beam, np.degrees(np.arctan2(east, north)) % 180])

    def pixel_size(self, x: float, y: float) -> np.ndarray:
        """The true (2,) width and height in metres of the pixel at a place."""
        return np.linalg.norm(self._axes(np.array([[x, y, 1, 1, 0]]))[0], axis=1)

    def _axes(self, boxes: np.ndarray) -> np.ndarray:
        """(N, 2, 2): each box's two sides, as metres east and north at its centre."""
        halves = rotate(np.eye(2) * boxes[:, None, 2:4] / 2, boxes[:, 4:])
        centres = np.broadcast_to(boxes[:, None, :2], halves.shape)
        start, end = (
            self.locate(points).reshape(-1, 2).T for points in (centres, centres + halves)
        )
        azimuth, _, metres = _ELLIPSOID.inv(*start, *end)
        towards = np.column_stack([np.sin(np.radians(azimuth)), np.cos(np.radians(azimuth))])
        return (2 * metres[:, None] * towards).reshape(-1, 2, 2)


def wrap_longitude(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180


@lru_cache(maxsize=16)  # and not kept in the georeference, which has to pickle
def _transformers(georeference: Georeference) -> tuple[TransformerBase, Transformer]:
    """From pixels to a map, and from that map to longitude and latitude."""
    transform, to_earth = georeference.transform, _to_earth(georeference.crs.to_wkt())
    if isinstance(transform, rasterio.Affine):
        return AffineTransformer(transform), to_earth
    if isinstance(transform, RPC):
        return RPCTransformer(transform, RPC_PIXEL_ERROR_THRESHOLD=1e-4), to_earth
    # Degrees jump at 180 and crowd at the poles, so the spline is fitted on a map of the scene.
    longitude, latitude = to_earth.transform([p.x for p in transform], [p.y for p in transform])
    to_earth = _to_earth(f"+proj=stere +datum=WGS84 +lon_0={longitude[0]} +lat_0={latitude[0]}")
    east, north = to_earth.transform(longitude, latitude, direction="INVERSE")
    points = [
        GroundControlPoint(point.row, point.col, x, y, 0)
        for point, x, y in zip(transform, east, north, strict=True)
    ]
    return GCPTransformer(points, tps=True) if HAS_SPLINES else GCPTransformer(points), to_earth


@lru_cache(maxsize=16)  # thousands of chips share one system
def _to_earth(system: str) -> Transformer:
    return Transformer.from_crs(system, _WGS84, always_xy=True)
