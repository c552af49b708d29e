"""A STAC item's assets, and their bands as it declares them."""

import json
from dataclasses import replace
from typing import NamedTuple

from ..errors import PairSegError
from .addresses import Source, public_name, read_document, suffix_of
from .bands import Band
from .times import parse_time

_RASTER_TYPES = ("image/tiff", "image/jp2", "image/vnd.stac.geotiff", "image/x.geotiff")
_RASTER_SUFFIXES = (".tif", ".tiff", ".jp2", ".vrt")


class Asset(NamedTuple):
    """``bands`` are as the item gives them: their types are known only from the file."""

    key: str
    link: str
    bands: list[Band]


class Item:
    """``assets`` are the rasters, finest first; ``links`` are those of all assets."""

    def __init__(self, source: Source) -> None:
        content = read_document(source)
        try:
            item = json.loads(content)
            properties, assets = item["properties"], item["assets"]
            self.time = parse_time(properties.get("datetime") or properties.get("start_datetime"))
            self.links = [str(asset["href"]) for asset in assets.values()]
            keys = sorted(assets, key=lambda key: assets[key].get("gsd") or 0)
            self.assets = [
                Asset(key, str(assets[key]["href"]), _bands(key, assets[key], properties))
                for key in keys
                if _is_raster(assets[key])
            ]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise PairSegError(
                f"{public_name(source)}: neither an image nor one STAC item ({error!r})"
            ) from error


def _is_raster(asset: dict) -> bool:
    if {"thumbnail", "overview"} & set(asset.get("roles") or ()):
        return False
    typed = str(asset.get("type")).startswith(_RASTER_TYPES)
    return typed or suffix_of(f"file://{asset['href']}") in _RASTER_SUFFIXES


def _bands(key: str, asset: dict, properties: dict) -> list[Band]:
    """STAC 1.0 has ``eo:bands`` and ``raster:bands``. 1.1 has ``bands``, with prefixes."""
    lists = [asset.get(name) or [] for name in ("eo:bands", "raster:bands", "bands")]
    bands = []
    for index in range(max(1, *map(len, lists))):
        fields: dict = {}
        for entry in [asset, *(entries[index] for entries in lists if index < len(entries))]:
            fields |= {name.rpartition(":")[2]: value for name, value in entry.items()}
        nodata = fields.get("nodata")
        band = Band(
            "",
            str(fields.get("common_name") or fields.get("name") or ""),
            nodata=None if nodata is None else float(nodata),
            scale=float(fields.get("scale") or 1),
            offset=float(fields.get("offset") or 0),
            unit=str(fields.get("unit") or ""),
        )
        if properties.get("earthsearch:boa_offset_applied"):
            band = replace(band, offset=0)
        bands.append(band)
    if len(bands) == 1 and bands[0].role is None:
        return [replace(bands[0], name=key)]
    return bands
