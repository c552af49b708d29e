"""A layer's features as the files of each vector format, always in WGS 84."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shapely.geometry import shape

from ..errors import import_extra
from ..labels.results import MEASURE_FIELDS
from .outputs import format_csv
from .ships import PIXEL_FIELDS

TEXT_FIELDS = ("id", "source", "time", "class")
NUMBER_FIELDS = ("score", *MEASURE_FIELDS, *PIXEL_FIELDS)
FIELDS = TEXT_FIELDS + NUMBER_FIELDS

# Esri's form, with the code that GDAL needs of a CSV: ships.csv and ships.shp share ships.prj.
_WGS_84 = (
    'GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],'
    'PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]'
)


@dataclass(frozen=True)
class Layer:
    """GeoJSON features whose properties are ``FIELDS``, and each source's ``Search`` fields."""

    features: Sequence[dict]
    searches: dict[str, dict]


@dataclass(frozen=True)
class LayerFormat:
    """``write`` gives each file's content by its suffix, with the help of ``modules``."""

    write: Callable[[Layer], dict[str, bytes]]
    modules: tuple[str, ...] = ()


def _geojson(layer: Layer) -> dict[str, bytes]:
    content = dict(type="FeatureCollection", searches=layer.searches, features=layer.features)
    return {".geojson": (json.dumps(content) + "\n").encode()}


def _csv(layer: Layer) -> dict[str, bytes]:
    """GeoCSV: the polygon as text, with the columns' types and the system in side files."""
    rows = [
        [ship["geometry"] and shape(ship["geometry"]).wkt, *ship["properties"].values()]
        for ship in layer.features
    ]
    types = ["WKT", *("DateTime" if name == "time" else "String" for name in TEXT_FIELDS)]
    return {
        ".csv": format_csv([["WKT", *FIELDS], *rows]).encode(),
        ".csvt": format_csv([types + ["Real"] * len(NUMBER_FIELDS)]).encode(),
        ".prj": _WGS_84.encode(),
    }


def _geopackage(layer: Layer) -> dict[str, bytes]:
    options = dict(
        layer_metadata={"searches": json.dumps(layer.searches)},
        dataset_options={"VERSION": "1.2"},  # older programs warn of a later one
    )
    return _through_gdal(_frame(layer, dated=True), ".gpkg", "GPKG", **options)


def _shapefile(layer: Layer) -> dict[str, bytes]:
    frame = _frame(layer, dated=False).rename(columns={"bearing_deg": "bearing"})  # ten letters
    return _through_gdal(frame, ".shp", "ESRI Shapefile") | {".prj": _WGS_84.encode()}


def _kml(layer: Layer) -> dict[str, bytes]:
    """The id is also each placemark's name, since some readers have an ``id`` of their own."""
    frame = _frame(layer, dated=False)
    return _through_gdal(frame.assign(Name=frame["id"]), ".kml", "KML")


def _parquet(layer: Layer) -> dict[str, bytes]:
    frame = _frame(layer, dated=True)
    frame.attrs["searches"] = layer.searches
    return _files(".parquet", frame.to_parquet)


LAYER_FORMATS = {
    ".gpkg": LayerFormat(_geopackage, ("geopandas", "pyogrio")),
    ".geojson": LayerFormat(_geojson),
    ".parquet": LayerFormat(_parquet, ("geopandas", "pyarrow")),
    ".shp": LayerFormat(_shapefile, ("geopandas", "pyogrio")),
    ".kml": LayerFormat(_kml, ("geopandas", "pyogrio")),
    ".csv": LayerFormat(_csv),
}


def _frame(layer: Layer, dated: bool) -> Any:
    """A GeoDataFrame. Unless ``dated``, times stay text, for formats that have no such type."""
    frames = import_extra("geopandas", "writing a layer").GeoDataFrame
    shapes = [ship["geometry"] and shape(ship["geometry"]) for ship in layer.features]
    rows = [ship["properties"] for ship in layer.features]
    frame = frames(rows, columns=list(FIELDS), geometry=shapes, crs=4326)
    types = dict.fromkeys(TEXT_FIELDS, "string") | dict.fromkeys(NUMBER_FIELDS, "float64")
    return frame.astype(types | ({"time": "datetime64[ms, UTC]"} if dated else {}))


def _through_gdal(frame: Any, suffix: str, driver: str, **options: Any) -> dict[str, bytes]:
    multiple = bool((frame.geom_type == "MultiPolygon").any())  # a ship on the antimeridian
    options |= dict(geometry_type="MultiPolygon" if multiple else "Polygon")
    options |= dict(driver=driver, engine="pyogrio", promote_to_multi=multiple)
    return _files(suffix, lambda path: frame.to_file(path, **options))


def _files(suffix: str, write: Callable[[Path], object]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as draft:
        write(Path(draft, f"ships{suffix}"))
        return {path.suffix: path.read_bytes() for path in Path(draft).iterdir()}
