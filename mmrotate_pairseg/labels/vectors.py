"""Vector files of any format and coordinate system, as geometries in degrees with their fields."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ..errors import PairSegError, import_extra
from .record import read_json, reading
from .results import CORNER_FIELDS, MEASURE_FIELDS
from .tables import read_table

Bounds = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""

# GDAL goes by content, not by name, and some of its formats point at other files or addresses.
_SIGNATURES = {
    ".gpkg": rb"SQLite format 3",
    ".shp": rb"\x00\x00\x27\x0a",
    ".fgb": rb"fgb",
    ".kml": rb"(\xef\xbb\xbf)?\s*(<\?[^>]*>\s*|<!--[^>]*>\s*)*<(\w+:)?kml",
    ".kmz": rb"PK",
}
VECTOR_SUFFIXES = {*_SIGNATURES, ".geojson", ".parquet", ".geoparquet", ".csv"}
_WKT_COLUMNS = ("wkt", "geometry", "geom", "wkt_geom", "the_geom")


class NotALayerError(PairSegError):
    """A sound file that holds no features, such as a table of something else."""


@dataclass(frozen=True, eq=False)
class Layer:
    """Features.

    Attributes:
        geometries: (N,) shapely geometries or None, in WGS 84 longitude and latitude.
        fields: N values under each lower-case name; None where a feature has none.
        name: the layer's name, if its file has several.
        image: the image that a GeoJSON file of ``pairseg detect`` is about.
    """

    geometries: np.ndarray
    fields: dict[str, list]
    name: str | None = None
    image: str | None = None


def read_layers(path: Path, bounds: Bounds | None = None) -> list[Layer]:
    """The layers of a local file. Features outside ``bounds`` may be left unread."""
    suffix = path.suffix.lower()
    with reading(path):
        try:
            if suffix in (".geojson", ".json"):
                return [_read_geojson(path)]
            if suffix == ".csv":
                return [_read_csv(path)]
            if suffix in (".parquet", ".geoparquet"):
                return [_read_parquet(path)]
            if suffix in _SIGNATURES:
                return _read_with_gdal(path, bounds)
        except (ShapelyError, RuntimeError) as error:  # the second is pyogrio's and pyproj's
            raise PairSegError(f"{path}: {error}") from error
    raise PairSegError(f"{path}: a vector file must be one of {', '.join(sorted(VECTOR_SUFFIXES))}")


def _read_geojson(path: Path) -> Layer:
    content = read_json(path)
    if not isinstance(content, dict) or not {"features", "geometry", "coordinates"} & set(content):
        raise NotALayerError(f"{path}: not GeoJSON")
    lone = content if "geometry" in content else {"geometry": content}
    geometries, rows = [], []
    for number, feature in enumerate(content.get("features", [lone]), start=1):
        with reading(f"{path}: feature {number}"):
            geometries.append(shape(feature["geometry"]) if feature.get("geometry") else None)
            rows.append(feature.get("properties") or {})
    names = dict.fromkeys(name for row in rows for name in row)
    fields = {name: [row.get(name) for row in rows] for name in names}
    crs = content["crs"]["properties"]["name"] if content.get("crs") else None
    image = content["image"] if isinstance(content.get("image"), str) else None
    return Layer(_in_degrees(geometries, crs), _tidy(fields), image=image)


def _read_csv(path: Path) -> Layer:
    numeric = [*CORNER_FIELDS, *MEASURE_FIELDS, "score"]
    columns = read_table(path, [*_WKT_COLUMNS, *CORNER_FIELDS], numeric)
    if columns is None:
        raise NotALayerError(f"{path}: no column is called WKT, or x1 to y4")
    for name in {"class", "source"} & columns.keys():  # the quote keeps it from being a formula
        columns[name] = [cell.removeprefix("'") for cell in columns[name]]
    fields = _tidy(columns)
    count = len(next(iter(fields.values())))
    texts = next((fields.pop(name) for name in _WKT_COLUMNS if name in fields), [None] * count)
    projection = path.with_suffix(".prj")
    crs = projection.read_text("utf-8-sig") if any(texts) and projection.exists() else None
    geometries = shapely.from_wkt(np.array(texts, object), on_invalid="ignore")
    for number, (text, geometry) in enumerate(zip(texts, geometries, strict=True), start=1):
        if text and geometry is None:
            raise ValueError(f"feature {number}: {text[:40]!r} is not WKT, or is cut short")
    return Layer(_in_degrees(geometries, crs), fields)


def _read_parquet(path: Path) -> Layer:
    """GeoParquet, for which pyogrio's GDAL has no driver."""
    table = import_extra("pyarrow.parquet", f"reading {path}").ParquetFile(path).read()
    if b"geo" not in (metadata := table.schema.metadata or {}):
        raise NotALayerError(f"{path}: not GeoParquet")
    geo, fields = json.loads(metadata[b"geo"]), table.to_pydict()
    column = geo["columns"][geo["primary_column"]]
    if column["encoding"] != "WKB":
        raise ValueError("the geometries are not encoded as WKB; save them so")
    geometries = shapely.from_wkb(np.array(fields.pop(geo["primary_column"]), object))
    return Layer(_in_degrees(geometries, column.get("crs")), _tidy(fields))


def _read_with_gdal(path: Path, bounds: Bounds | None) -> list[Layer]:
    suffix, file = path.suffix.lower(), path.absolute()
    with path.open("rb") as stream:
        if not re.match(_SIGNATURES[suffix], stream.read(4096)):
            raise ValueError(f"not a {suffix} file, or a damaged one")
    pyogrio = import_extra("pyogrio", f"reading {path}")
    names = [name for name, kind in pyogrio.list_layers(file) if kind]  # styles have no geometry
    layers = []
    for name in names:
        box = _box_in(pyogrio.read_info(file, name)["crs"], bounds) if bounds else None
        meta, _, shapes, columns = pyogrio.raw.read(file, name, bbox=box, datetime_as_string=True)
        fields = {key: values.tolist() for key, values in zip(meta["fields"], columns, strict=True)}
        geometries = _in_degrees(shapely.from_wkb(shapes), meta["crs"])
        layers.append(Layer(geometries, _tidy(fields), name if len(names) > 1 else None))
    return [_joined(layers)] if suffix in (".kml", ".kmz") and len(layers) > 1 else layers


def _joined(folders: list[Layer]) -> Layer:
    """GDAL makes a layer of each folder of a KML file."""
    fields: dict[str, list] = {name: [] for folder in folders for name in folder.fields}
    for folder in folders:
        for name, values in fields.items():
            values += folder.fields.get(name, [None] * len(folder.geometries))
    return Layer(np.concatenate([folder.geometries for folder in folders]), fields)


def _tidy(fields: dict[str, list]) -> dict[str, list]:
    """Lower-case names, and None for each way of leaving a field empty."""

    def tidy(value: object) -> object:
        if isinstance(value, str):
            return None if value.strip() in ("", "NULL") else value.strip()
        return None if isinstance(value, float) and math.isnan(value) else value

    return {name.strip().lower(): list(map(tidy, values)) for name, values in fields.items()}


def _in_degrees(given: Any, crs: str | dict | None) -> np.ndarray:
    geometries = np.array(given, object)
    geometries[shapely.is_empty(geometries)] = None
    if crs is not None:
        transform = _to_degrees(crs).transform
        geometries = shapely.transform(geometries, lambda xy: np.column_stack(transform(*xy.T)))
    places = shapely.get_coordinates(geometries)
    if len(strays := places[~(np.abs(places) <= (360, 90.001)).all(axis=1)]):
        raise ValueError(
            f"({strays[0, 0]:.7g}, {strays[0, 1]:.7g}) is no longitude and latitude; the file's"
            " coordinate system is missing or wrong (.shp and .csv keep it in a .prj file)"
        )
    return geometries


def _box_in(crs: str | None, bounds: Bounds) -> Bounds | None:
    """``bounds`` in a layer's own coordinates, if they make a plain box there."""
    box = _to_degrees(crs).transform_bounds(*bounds, direction="INVERSE") if crs else bounds
    return box if np.isfinite(box).all() and box[0] < box[2] and bounds[0] < bounds[2] else None


def _to_degrees(crs: str | dict) -> Any:
    from pyproj import Transformer  # slow to import, and most label sets have no layers

    return Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
