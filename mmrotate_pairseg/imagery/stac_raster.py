"""A STAC item as a raster."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from ..errors import PairSegError
from .addresses import Source, follow, public_name
from .bands import COLOURS, Band, Raster, colour_bands, radar_bands
from .classification import Classification
from .gdal_raster import open_raster
from .stac import Asset, Item
from .stack import BandFile, Stack

_GLANCE = 512  # pixels across the overview that an offset is checked on


@contextmanager
def open_item(source: Source) -> Iterator[Raster]:
    """The assets of the colours or the polarisations, or else the one asset that is the image."""
    item = Item(source)

    def open_asset(asset: Asset) -> AbstractContextManager[Raster]:
        return open_raster(follow(source, asset.link))

    singles = [asset for asset in item.assets if len(asset.bands) == 1]
    bands = [asset.bands[0] for asset in singles]
    indexes = radar_bands(bands) or colour_bands(bands)
    opened: AbstractContextManager[Raster]
    if indexes:
        files = [BandFile(bands[index], partial(open_asset, singles[index])) for index in indexes]
        opened = Stack(public_name(source), files, 0)
    else:
        image = _only_image(source, item)
        opened = open_asset(image)
    with opened as raster:
        if isinstance(raster, Stack):
            stored = [raster.raster(index).bands[0] for index in range(len(raster.bands))]
            raster.bands = list(map(_merge, raster.bands, stored))
        elif len(image.bands) == len(raster.bands):
            raster.bands = list(map(_merge, image.bands, raster.bands))
        _drop_false_offset(raster)
        raster.time = item.time or raster.time
        classes = [asset for asset in singles if asset.key.lower().startswith("scl")]
        if not classes:
            yield raster
            return
        with open_asset(classes[0]) as classification:
            raster.water = Classification(classification, raster.size)
            yield raster


def _only_image(source: Source, item: Item) -> Asset:
    coloured = [asset for asset in item.assets if colour_bands(asset.bands)]
    visual = [asset for asset in item.assets if asset.key.lower() == "visual"]
    if coloured or visual or len(item.assets) == 1:
        return (coloured or visual or item.assets)[0]
    keys = ", ".join(asset.key for asset in item.assets) or "none"
    raise PairSegError(
        f"{public_name(source)}: no asset is marked as colours or a polarisation (its rasters:"
        f" {keys}); give the file to search"
    )


def _merge(declared: Band, stored: Band) -> Band:
    """The item overrules the file. Colours stored in ten-thousandths or so are reflectance."""
    band = replace(
        stored,
        name=declared.name if declared.role or not stored.role else stored.name,
        nodata=stored.nodata if declared.nodata is None else declared.nodata,
        unit=declared.unit or stored.unit,
    )
    if declared.scale != 1:
        band = replace(band, scale=declared.scale, offset=declared.offset)
    reflectance = band.role in COLOURS and 2e-5 <= band.scale <= 1e-4 * 1.01
    return replace(band, unit="reflectance") if reflectance else band


def _drop_false_offset(raster: Raster) -> None:
    """Catalogues often declare Sentinel-2's offset for files from which it is already taken off.

    The water would then reflect less than nothing.
    """
    index, *_ = colour_bands(raster.bands) or [0]
    red = raster.bands[index]
    if red.unit == "reflectance" and red.offset < 0:
        [stored] = raster.read([index], (0, 0, *raster.size), (_GLANCE, _GLANCE)).values
        values = red.in_units(stored[stored != (red.nodata or 0)])
        if np.count_nonzero(values < red.offset / 2) > 0.02 * values.size:
            raster.bands = [replace(band, offset=0) for band in raster.bands]
