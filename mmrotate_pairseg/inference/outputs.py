"""Ships as the text of each output format."""

import csv
import io
import json
from collections.abc import Callable

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry import mapping
from shapely.geometry.polygon import orient

from ..labels.dota import format_dota
from ..labels.labelme import format_labelme
from ..labels.record import Shape
from .ships import Ships


def to_json(ships: Ships, image: str) -> str:
    width, height = ships.size
    return json.dumps(dict(image=image, width=width, height=height, ships=ships.rows())) + "\n"


def to_geojson(ships: Ships, image: str) -> str:
    """RFC 7946. With no georeference each geometry is null, and only the pixel fields remain."""
    shapes: list[dict | None] = [None] * len(ships)
    if ships.georeference is not None:
        shapes = [_footprint(ring) for ring in ships.georeference.locate(ships.corners).round(7)]
    features = [
        dict(type="Feature", geometry=shape, properties=row)
        for shape, row in zip(shapes, ships.rows(), strict=True)
    ]
    return json.dumps(dict(type="FeatureCollection", features=features)) + "\n"


def to_csv(ships: Ships, image: str) -> str:
    columns, text = ships.columns(), io.StringIO()
    # A spreadsheet would run a class name that starts like a formula.
    columns["class"] = [f"'{n}" if n[0] in "=+-@\t\r'" else n for n in columns["class"]]
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue()


def to_dota(ships: Ships, image: str) -> str:
    return format_dota(ships.boxes, ships.names, (f"{score:.6f}" for score in ships.scores))


def to_labelme(ships: Ships, image: str) -> str:
    rows = zip(ships.names, ships.corners, ships.scores.round(4).tolist(), strict=True)
    shapes = [Shape(name, (corners,), score=score) for name, corners, score in rows]
    return format_labelme(shapes, image, ships.size)


FORMATS: dict[str, tuple[str, Callable[[Ships, str], str]]] = {
    "geojson": (".geojson", to_geojson),
    "dota": (".txt", to_dota),
    "csv": (".csv", to_csv),
    "json": (".json", to_json),
    "labelme": (".json", to_labelme),
}
"""Each format's extension, and its writer, which takes the image's path as seen from the file."""


def _footprint(ring: np.ndarray) -> dict:
    """An anticlockwise polygon, cut in two where it crosses the antimeridian."""
    if np.ptp(ring[:, 0]) < 180:
        return mapping(orient(shapely.Polygon(ring)))
    whole = shapely.Polygon(np.column_stack([ring[:, 0] % 360, ring[:, 1]]))
    halves = [translate(whole, -shift) & shapely.box(-180, -90, 180, 90) for shift in (0, 360)]
    return mapping(shapely.MultiPolygon([orient(half) for half in halves if half.area]))
