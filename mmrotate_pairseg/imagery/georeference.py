"""From a scene's pixels to places, true lengths and bearings on the WGS 84 ellipsoid."""

from dataclasses import dataclass

import numpy as np
import rasterio
from rasterio import warp
from rasterio.crs import CRS
from rasterio.transform import rowcol, xy

from ..geometry.boxes import rotate

_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 6.69437999014e-3


@dataclass(frozen=True, eq=False)
class Georeference:
    """A coordinate system, with an affine transform or ground control points."""

    crs: CRS
    transform: rasterio.Affine | list

    @classmethod
    def of(cls, dataset: rasterio.DatasetReader) -> "Georeference | None":
        """None unless the file says both where its pixels lie and in which system on Earth."""
        points, crs = dataset.gcps
        if dataset.crs and not dataset.transform.is_identity:
            points, crs = dataset.transform, dataset.crs
        return cls(crs, points) if crs and (crs.is_projected or crs.is_geographic) else None

    def locate(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) pixel coordinates as longitudes from -180 to 180 and latitudes."""
        if not points.size:
            return points
        columns, rows = points.reshape(-1, 2).T
        mapped = xy(self.transform, rows, columns, offset="ul")
        longitude, latitude = np.array(warp.transform(self.crs, "EPSG:4326", *mapped))
        return np.column_stack([wrap_longitude(longitude), latitude]).reshape(points.shape)

    def to_pixels(self, places: np.ndarray) -> np.ndarray:
        """(..., 2) longitudes and latitudes as pixel coordinates: the inverse of :meth:`locate`."""
        if not places.size:
            return places
        mapped = warp.transform("EPSG:4326", self.crs, *places.reshape(-1, 2).T)
        rows, columns = rowcol(self.transform, *mapped, op=float)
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
        """(N, 2, 2): each box's two sides, as metres east and north."""
        halves = rotate(np.eye(2) * boxes[:, None, 2:4] / 2, boxes[:, 4:])
        start, end = (self.locate(boxes[:, None, :2] + sign * halves) for sign in (-1, 1))
        # Over a ship's length the ellipsoid is flat, with these two radii of curvature.
        latitude = np.radians(start[..., 1] + end[..., 1]) / 2
        squeeze = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
        east = np.radians(wrap_longitude(end[..., 0] - start[..., 0])) * np.cos(latitude)
        north = np.radians(end[..., 1] - start[..., 1]) * (1 - _ECCENTRICITY_SQUARED) / squeeze
        return np.stack([east, north], axis=2) * (_RADIUS / np.sqrt(squeeze))[..., None]


def wrap_longitude(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180
