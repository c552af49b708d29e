"""What a detector returns."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry import mapping
from shapely.geometry.polygon import orient

from ..errors import PairSegError, import_extra
from ..geometry.boxes import rescale, to_corners
from ..geometry.detections import Detections
from ..imagery.drawing import draw_detections, encode_picture
from ..imagery.scenes import Scene, Window, overview
from ..labels.results import CORNER_FIELDS, MEASURE_FIELDS
from .decisions import Search
from .limits import Crop

if TYPE_CHECKING:
    from ..imagery.georeference import Georeference

PIXEL_FIELDS = ("cx", "cy", "length_px", "beam_px", "angle_deg", *CORNER_FIELDS)


@dataclass(frozen=True, eq=False)
class Ships(Detections):
    """The ships in one image, best first, in that image's own pixels.

    Attributes:
        boxes: (N, 5) ``cx, cy, length, beam, angle``; radians, clockwise on screen.
        scores, labels: (N,) each; a label is an index into ``classes``.
        size: the image's width and height.
        georeference: where the image lies, if that is known.
        search: what was decided in searching it.
        open_image: opens the image again, for pictures.
    """

    classes: tuple[str, ...] = ()
    size: tuple[int, int] = (0, 0)
    georeference: "Georeference | None" = None
    search: Search | None = None
    open_image: Callable[[], AbstractContextManager[Scene]] | None = field(default=None, repr=False)

    @property
    def corners(self) -> np.ndarray:
        """(N, 4, 2), clockwise on screen."""
        return to_corners(self.boxes)

    @property
    def names(self) -> list[str]:
        return [self.classes[label] for label in self.labels]

    def columns(self) -> dict[str, list]:
        """Everything known of each ship, by field. Places and metres need a georeference."""
        columns = {"class": self.names, "score": self.scores.round(4).tolist()}
        if self.georeference is not None:
            places = self.georeference.locate(self.boxes[:, :2]).round(7)
            measures = self.georeference.measure(self.boxes).round(2)
            measures[:, 2] %= 180  # rounding can reach it
            values = np.hstack([places, measures]).T.tolist()
            columns.update(zip(MEASURE_FIELDS, values, strict=True))
        pixels = [self.boxes[:, :4], np.degrees(self.boxes[:, 4:]), self.corners.reshape(-1, 8)]
        values = np.hstack(pixels).round(2).T.tolist()
        return columns | dict(zip(PIXEL_FIELDS, values, strict=True))

    def rows(self) -> list[dict]:
        """:meth:`columns`, as one dictionary per ship."""
        columns = self.columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    @property
    def __geo_interface__(self) -> dict:
        """A GeoJSON feature collection. With no georeference, each geometry is None."""
        shapes: list[dict | None] = [None] * len(self)
        if self.georeference is not None:
            shapes = list(_footprints(self.georeference.locate(self.corners).round(7)))
        features = [
            dict(type="Feature", geometry=shape, properties=row)
            for shape, row in zip(shapes, self.rows(), strict=True)
        ]
        return dict(type="FeatureCollection", features=features)

    def to_geopandas(self) -> Any:
        """A GeoDataFrame of :meth:`columns`, in WGS 84; with no georeference, in pixels."""
        frame = import_extra("geopandas", "to_geopandas()").GeoDataFrame
        if self.georeference is None:
            return frame(self.columns(), geometry=shapely.polygons(self.corners))
        features = self.__geo_interface__["features"]
        shapes = [shapely.geometry.shape(feature["geometry"]) for feature in features]
        return frame(self.columns(), geometry=shapes, crs=4326)

    def draw(self, scene: Scene, longest: int) -> np.ndarray:
        """The searched part of the open image, at most ``longest`` px long, as BGR with boxes."""
        part = Crop(scene, self._window)
        picture, scales = overview(part, longest)
        boxes = rescale(self.boxes - part.box_offset, *scales)
        draw_detections(picture, Detections(boxes, self.scores, self.labels), self.classes)
        return picture

    def picture(self, longest: int = 2048) -> np.ndarray:
        """What :meth:`draw` gives, from the image read again."""
        if self.open_image is None:
            raise PairSegError("these ships do not know their image")
        with self.open_image() as scene:
            return self.draw(scene, longest)

    def plot(self, ax: Any = None) -> Any:
        """Show :meth:`picture` on matplotlib axes, in the image's pixels, and return the axes."""
        if ax is None:
            _, ax = import_extra("matplotlib.pyplot", "plot()").subplots()
        left, top, right, bottom = self._window
        ax.imshow(self.picture()[..., ::-1], extent=(left, right, bottom, top))
        ax.set_title(f"{len(self)} ship(s)")
        return ax

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows."""
        return None if self.open_image is None else encode_picture(self.picture(1024), ".png")

    @property
    def _window(self) -> Window:
        x1, y1, x2, y2 = (self.search and self.search.window) or (0, 0, *self.size)
        return x1, y1, x2, y2


def _footprints(corners: np.ndarray) -> Iterator[dict]:
    """(N, 4, 2) corners in degrees as anticlockwise polygons, cut in two at the antimeridian."""
    rings = corners[:, [0, 1, 2, 3, 0]]
    clockwise = ~shapely.is_ccw(shapely.linearrings(rings))
    rings[clockwise] = rings[clockwise, ::-1]
    for ring, span in zip(rings, np.ptp(rings[..., 0], axis=1), strict=True):
        yield dict(type="Polygon", coordinates=[ring.tolist()]) if span < 180 else _halves(ring)


def _halves(ring: np.ndarray) -> dict:
    whole = shapely.Polygon(np.column_stack([ring[:, 0] % 360, ring[:, 1]]))
    halves = [translate(whole, -shift) & shapely.box(-180, -90, 180, 90) for shift in (0, 360)]
    return mapping(shapely.MultiPolygon([orient(half) for half in halves if half.area]))
