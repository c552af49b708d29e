"""Vector layers of ships, such as those of ``pairseg detect`` after a review in a GIS.

The polygon is the truth. Pixel fields serve only for ships that have none.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from .record import LabelledImage, Shape, flag, no_area, points, reading, score_of, stated_path
from .results import CORNER_FIELDS, MEASURE_FIELDS
from .vectors import Layer

FORMAT = "vector layer"
_CLASS_FIELDS = ("class", "label", "class_name", "category")
_SCORE_FIELDS = ("score", "confidence")
_METRES_PER_DEGREE = 111_200
_MAX_SHIP = 1000  # metres


def has_ship_fields(layer: Layer) -> bool:
    return any(name in layer.fields for name in (*_CLASS_FIELDS, *_SCORE_FIELDS))


def could_be_ships(layer: Layer) -> bool:
    """Whether a layer has polygons, and none of the size of a port or an island."""
    polygons = shapely.get_parts(layer.geometries[shapely.get_dimensions(layer.geometries) == 2])
    if not len(polygons):
        return not len(layer.geometries)
    west, south, east, north = shapely.bounds(polygons).T
    width = np.minimum(east - west, 360 - (east - west)) * np.cos(np.radians(south))
    return bool(np.maximum(width, north - south).max() * _METRES_PER_DEGREE < _MAX_SHIP)


def layer_name(path: Path, layer: Layer) -> str:
    return f"{path} ({layer.name})" if layer.name else str(path)


def read_ships(path: Path, layer: Layer) -> list[LabelledImage]:
    """The parts of a layer: one for each image that it names, and the first for the other ships."""
    name, has_sources = layer_name(path, layer), "source" in layer.fields
    blank = LabelledImage(path, FORMAT, [], stated_path(layer.image), layer=name, unit="degrees")
    blank.shares_file, blank.trusts_name = has_sources, layer.image is not None
    parts: dict[tuple[str | None, bool], LabelledImage] = {(None, True): blank}
    classes, scores = _column(layer, _CLASS_FIELDS), _column(layer, _SCORE_FIELDS)
    sources, flags = _column(layer, ["source"]), _column(layer, ["difficult"])
    default_class = _default_class(classes)
    outlines, unedited = _outlines(layer.geometries), _unedited(layer)
    corners = list(zip(*(_column(layer, [key]) for key in CORNER_FIELDS), strict=True))
    as_written: dict[LabelledImage, list[Shape]] = {}
    for row, geometry in enumerate(layer.geometries):
        place = f"{name}: feature {row + 1}"
        with reading(place):
            if geometry is not None and not outlines[row]:
                blank.notes.append(no_area(place, geometry.geom_type))
                continue
            if geometry is None and not any(corners[row]):
                blank.notes.append(f"{place} has no geometry, and is left out")
                continue
            if geometry is None and None in corners[row]:
                raise KeyError(CORNER_FIELDS[corners[row].index(None)])
            if classes[row] is None and default_class is None:
                raise ValueError("it has no class, and the layer has several; fill it in")
            shape = Shape(
                default_class or "" if classes[row] is None else _class_name(classes[row]),
                tuple(outlines[row]) or (points(corners[row]),),
                flag(flags[row]),
                score_of(scores[row]),
            )
            key = stated_path(sources[row] and str(sources[row])), geometry is not None
            if key not in parts:
                parts[key] = replace(blank, shapes=[], notes=[])
                parts[key].image_name = key[0] or blank.image_name
                parts[key].unit = "pixels" if geometry is None else "degrees"
            parts[key].shapes.append(shape)
            if unedited[row] and None not in corners[row]:
                in_pixels = replace(shape, polygons=(points(corners[row]),))
                as_written.setdefault(parts[key], []).append(in_pixels)
    for part, shapes in as_written.items():
        part.pixel_shapes = shapes if len(shapes) == len(part.shapes) else None
    return list(parts.values())


def _column(layer: Layer, names: Sequence[str]) -> list:
    """The values of the first of these fields that the layer has."""
    present = [layer.fields[name] for name in names if name in layer.fields]
    return present[0] if present else [None] * len(layer.geometries)


def _class_name(value: object) -> str:
    """GDAL turns a field of whole numbers into floats once one is empty."""
    return f"{value:g}" if isinstance(value, float) else str(value)


def _default_class(classes: Sequence[object]) -> str | None:
    """The class of a polygon that was drawn by hand and given none."""
    names = {_class_name(value) for value in classes if value is not None}
    if len(names) == 1:
        return names.pop()
    return "ship" if "ship" in names or not names else None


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
