"""Vector layers of ships, such as those of ``pairseg detect`` after a review in a GIS.

The polygon is the truth. Pixel fields serve only for ships that have none.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ..errors import PairSegError
from .record import (
    LabelledImage,
    Shape,
    Unit,
    flag,
    no_area,
    points,
    reading,
    score_of,
    stated_path,
)
from .results import CORNER_FIELDS, MEASURE_FIELDS
from .vectors import Layer

FORMAT = "vector layer"
_CLASS_FIELDS = ("class", "label", "class_name", "category")
_SCORE_FIELDS = ("score", "confidence")
_METRES_PER_DEGREE = 111_200
_MAX_SHIP = 1000  # metres
_KINDS = {0: "point", 1: "line", 2: "polygon"}  # by dimension


class _Feature(NamedTuple):
    """A row of a layer. ``kind`` is None if it has no geometry; ``corners`` are pixel fields."""

    kind: str | None
    outline: list[np.ndarray]
    corners: tuple
    unedited: bool
    source: str | None
    name: str | None
    score: object
    difficult: object

    def shape(self, classes: set[str]) -> Shape:
        if self.outline:
            name, polygons = self.name or _default_class(classes), tuple(self.outline)
        elif None in self.corners:
            raise ValueError(f"it has no polygon, and no {CORNER_FIELDS[self.corners.index(None)]}")
        else:
            name, polygons = self.name or "", (points(self.corners),)
        return Shape(name, polygons, flag(self.difficult), score_of(self.score))


def has_ship_fields(layer: Layer) -> bool:
    return any(name in layer.fields for name in (*_CLASS_FIELDS, *_SCORE_FIELDS))


def could_be_ships(layer: Layer) -> bool:
    """Whether a layer has polygons, and none of the size of a port or an island."""
    if not (shapely.get_dimensions(layer.geometries) == 2).any():
        return not len(layer.geometries)
    return not _count_too_large(layer)


def layer_name(path: Path, layer: Layer) -> str:
    return f"{path} ({layer.name})" if layer.name else str(path)


def read_ships(path: Path, layer: Layer) -> list[LabelledImage]:
    """The parts of a layer: one for each image that it names, and the first for the other ships."""
    name = layer_name(path, layer)
    first = LabelledImage(path, FORMAT, [], stated_path(layer.image), layer=name, unit="degrees")
    first.shares_file, first.trusts_name = "source" in layer.fields, layer.image is not None
    features = _features(layer)
    classes = {feature.name for feature in features if feature.name}
    groups: dict[tuple[str | None, Unit], list[tuple[_Feature, Shape]]] = defaultdict(list)
    for number, feature in enumerate(features, start=1):
        place = f"{name}: feature {number}"
        if feature.kind and not feature.outline:
            first.notes.append(no_area(place, feature.kind))
        elif not feature.kind and not any(feature.corners) and path.suffix.lower() != ".csv":
            first.notes.append(f"{place} has no geometry, and is left out")
        else:
            with reading(place):
                unit: Unit = "degrees" if feature.outline else "pixels"
                groups[feature.source, unit].append((feature, feature.shape(classes)))
    if features and not groups:
        raise PairSegError(f"{name}: none of its features is a polygon; draw ships as polygons")
    if classes and (blank := sum(bool(f.outline) and not f.name for f in features)):
        default = _default_class(classes)
        first.notes.append(f"{name}: {blank} polygons have no class, and count as {default}")
    if large := _count_too_large(layer):
        first.notes.append(f"{name}: {large} polygons are over {_MAX_SHIP} m, yet count as ships")

    parts = [first]
    for (source, unit), members in groups.items():
        part = first
        if source or unit == "pixels":
            part = replace(
                first, notes=[], image_name=source or first.image_name, pixel_shapes=None
            )
            parts.append(part)
        part.unit, part.shapes = unit, [shape for _, shape in members]
        if all(feature.unedited and None not in feature.corners for feature, _ in members):
            with reading(name):
                part.pixel_shapes = [replace(s, polygons=(points(f.corners),)) for f, s in members]
    return parts


def _count_too_large(layer: Layer) -> int:
    """The number of polygons that no ship could fill."""
    polygons = shapely.get_parts(layer.geometries[shapely.get_dimensions(layer.geometries) == 2])
    west, south, east, north = shapely.bounds(polygons).T
    width = np.minimum(east - west, 360 - (east - west)) * np.cos(np.radians(south))
    return int((np.maximum(width, north - south) * _METRES_PER_DEGREE >= _MAX_SHIP).sum())


def _features(layer: Layer) -> list[_Feature]:
    columns = zip(
        [_KINDS.get(code) for code in shapely.get_dimensions(layer.geometries).tolist()],
        _outlines(layer.geometries),
        zip(*(_column(layer, [key]) for key in CORNER_FIELDS), strict=True),
        _unedited(layer).tolist(),
        map(stated_path, map(_text, _column(layer, ["source"]))),
        map(_text, _column(layer, _CLASS_FIELDS)),
        _column(layer, _SCORE_FIELDS),
        _column(layer, ["difficult"]),
        strict=True,
    )
    return [_Feature(*row) for row in columns]


def _column(layer: Layer, names: Sequence[str]) -> list:
    """The values of the first of these fields that the layer has."""
    present = [layer.fields[name] for name in names if name in layer.fields]
    return present[0] if present else [None] * len(layer.geometries)


def _text(value: object) -> str | None:
    """GDAL turns a field of whole numbers into floats once one is empty."""
    if value is None:
        return None
    return f"{value:g}" if isinstance(value, float) else str(value)


def _default_class(classes: set[str]) -> str:
    """The class of a polygon that was drawn by hand and given none."""
    if len(classes) == 1:
        return min(classes)
    if classes and "ship" not in classes:
        raise ValueError("it has no class, and the layer has several; fill it in")
    return "ship"


def _outlines(geometries: np.ndarray) -> list[list[np.ndarray]]:
    """The (P, 2) outer rings of each geometry's polygons."""
    members, owners = shapely.get_parts(geometries, return_index=True)
    pieces, parents = shapely.get_parts(members, return_index=True)  # a collection's may have parts
    rings = shapely.get_exterior_ring(pieces)
    places = shapely.get_coordinates(rings)
    counts = shapely.get_num_coordinates(rings)
    outlines: list[list[np.ndarray]] = [[] for _ in geometries]
    for owner, end, count in zip(owners[parents], counts.cumsum(), counts, strict=True):
        if count:
            outlines[owner].append(places[end - count : end - 1])
    return outlines


def _unedited(layer: Layer) -> np.ndarray:
    """(N,) flags of the polygons that still have the place, size and bearing in their fields."""
    boxes = shapely.get_num_coordinates(layer.geometries) == 5
    try:
        fields = np.array([layer.fields[name] for name in MEASURE_FIELDS], np.float64)[:, boxes]
    except (KeyError, ValueError, TypeError):
        return np.zeros_like(boxes)
    longitude, latitude, length, beam, bearing = fields
    corners = shapely.get_coordinates(layer.geometries[boxes]).reshape(-1, 5, 2)[:, :4]
    east = (corners[..., 0].T - longitude) * np.cos(np.radians(latitude))
    a, b, c, d = (east + 1j * (corners[..., 1].T - latitude)) * _METRES_PER_DEGREE
    sides = np.array([b - a + c - d, d - a + c - b]) / 2
    keel = length * np.exp(1j * np.radians(90 - bearing))
    errors = [
        np.abs(a + b + c + d) / 4,
        np.abs([sides - keel, sides + keel]).min(axis=(0, 1)),
        np.abs(np.abs((sides[0].conj() * sides[1]).imag) / length.clip(0.01) - beam),
    ]
    boxes[boxes] = np.max(errors, axis=0) < 0.01 * length + 0.05  # the sphere is 0.7% off at most
    return boxes
