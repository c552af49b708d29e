"""GeoTIFF and everything else that GDAL reads, in windows."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling

from ..errors import PairSegError
from .addresses import Source, as_source, public_name
from .bands import COLOURS, POLARISATIONS, Band, Planes, Raster, name_words
from .gdal_access import CACHE_BYTES, GdalFile, open_file
from .scenes import Window
from .tiled_copy import TiledCopy
from .times import parse_time

if TYPE_CHECKING:
    from .georeference import Georeference

# TIFF's own DateTime tag is left out, since it tells when the file was last saved.
_TIME_TAGS = ("ACQUISITIONDATETIME", "ACQUISITION_START_TIME", "PRODUCT_START_TIME", "NITF_IDATIM")
_NAMES_IN_FILE_NAMES = {*POLARISATIONS, "b02", "b03", "b04"}


@contextmanager
def open_raster(source: Source, member: str | None = None) -> Iterator["GdalRaster"]:
    with open_file(source, member) as file, GdalRaster(file) as raster:
        yield raster


def adopt_dataset(dataset: rasterio.DatasetReader) -> "GdalRaster":
    """A data set that the caller opened, and will close."""
    name = public_name(as_source(dataset.name))
    if dataset.closed:
        raise PairSegError(f"{name}: the data set is closed")
    return GdalRaster(GdalFile(dataset, name, {}))


class GdalRaster(Raster, ExitStack):
    """Palettes, white-is-zero and depths under 8 bits come out as plain values."""

    def __init__(self, file: GdalFile) -> None:
        super().__init__()
        self._file, self.name = file, file.name
        self._copies: dict[tuple[int, ...], TiledCopy] = {}
        with file.reading() as dataset:
            self.size = dataset.width, dataset.height
            self.block = dataset.block_shapes[0][::-1]
            self.bands = _describe_bands(dataset, PurePosixPath(self.name).stem)
            self._masked = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
            self._table = _lookup_table(dataset)
        if self._table is not None and self._table.ndim == 2:
            self.bands = [Band("uint8", tag=colour) for colour in COLOURS]
        elif self._table is not None:
            self.bands = [replace(band, nodata=None) for band in self.bands]

    @property
    def georeference(self) -> "Georeference | None":  # type: ignore[override]
        return self._placing[0]

    @property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        return self._placing[1]

    @cached_property
    def time(self) -> datetime | None:  # type: ignore[override]
        with self._file.reading() as dataset:
            tags = dataset.tags() | dataset.tags(ns="IMAGERY")
        texts = [tags.get(key) for key in _TIME_TAGS]
        if PurePosixPath(self.name).name.upper().startswith(("S1", "S2", "T")):
            texts.append(PurePosixPath(self.name).name)  # as Sentinel's files are named
        return next(filter(None, map(parse_time, texts)), None)

    def read(self, indexes: Sequence[int], window: Window, size: tuple[int, int]) -> Planes:
        if self._table is None:
            return self._read_stored([index + 1 for index in indexes], window, size)
        paletted = self._table.ndim == 2
        stored, valid = self._read_stored(
            [1] if paletted else [i + 1 for i in indexes], window, size
        )
        if (nodata := self._file.dataset.nodata) is not None:
            valid = np.any([plane != nodata for plane in stored], axis=0)
        if paletted:
            return Planes([self._table[index].take(stored[0]) for index in indexes], valid)
        return Planes([self._table.take(plane) for plane in stored], valid)

    def _read_stored(self, numbers: list[int], window: Window, size: tuple[int, int]) -> Planes:
        x1, y1, x2, y2 = window
        # Colour numbers cannot be averaged, and GDAL would weigh by an alpha band that may be none.
        averaged = self._table is None and self.bands[-1].tag != "alpha"
        width, height = size if averaged else (2 * size[0], 2 * size[1])
        shape = min(height, y2 - y1), min(width, x2 - x1)
        where = dict(
            window=((y1, y2), (x1, x2)),
            resampling=Resampling.average if averaged else Resampling.nearest,
        )
        with self._file.reading() as dataset:
            valid = dataset.read_masks(1, out_shape=shape, **where) > 0 if self._masked else None
            if self._overflows_cache(window):
                dataset, numbers = (
                    self._copy(numbers).rows(y1, y2),
                    list(range(1, len(numbers) + 1)),
                )
            if len({dataset.dtypes[number - 1] for number in numbers}) == 1:
                values = dataset.read(numbers, out_shape=(len(numbers), *shape), **where)
            else:
                values = [dataset.read(number, out_shape=shape, **where) for number in numbers]
        return Planes(
            [np.abs(plane) if plane.dtype.kind == "c" else plane for plane in values], valid
        )

    def _overflows_cache(self, window: Window) -> bool:
        """Whether the strips that a window crosses would be decoded again for the next one."""
        x1, y1, x2, y2 = window
        dataset, width = self._file.dataset, self.size[0]
        depth = sum(np.dtype(band.dtype).itemsize for band in self.bands[: dataset.count])
        striped = self.block[0] == width > x2 - x1
        return striped and width * (y2 - y1) * depth > CACHE_BYTES / 2

    def _copy(self, numbers: list[int]) -> TiledCopy:
        key = tuple(numbers)
        if key not in self._copies:
            self._copies[key] = self.enter_context(TiledCopy(self._file.dataset, numbers))
        return self._copies[key]

    @cached_property
    def _placing(self) -> tuple["Georeference | None", tuple[str, ...]]:
        with self._file.reading() as dataset:
            if dataset.transform.is_identity and not dataset.gcps[0] and not dataset.rpcs:
                return None, ()
            from .placing import place_dataset  # pyproj is slow to load

            return place_dataset(dataset)


def _describe_bands(dataset: rasterio.DatasetReader, stem: str) -> list[Band]:
    bands = []
    for index, dtype in enumerate(dataset.dtypes):
        tags, is_complex = dataset.tags(index + 1), dtype.startswith("complex")
        name = dataset.descriptions[index] or tags.get("POLARIZATION") or tags.get("BANDNAME")
        band = Band(
            "float32" if is_complex else dtype,
            name or "",
            dataset.colorinterp[index].name,
            dataset.nodatavals[index],
            dataset.scales[index],
            dataset.offsets[index],
            "amplitude" if is_complex else dataset.units[index] or "",
        )
        bands.append(band)
    named = name_words(stem) & _NAMES_IN_FILE_NAMES
    if len(bands) == len(named) == 1 and not bands[0].name:
        return [replace(bands[0], name=named.pop().upper())]
    return bands


def _lookup_table(dataset: rasterio.DatasetReader) -> np.ndarray | None:
    """What each stored value means: (3, N) colours, or (N,) plain values; None if itself."""
    dtype = dataset.dtypes[0]
    if dtype not in ("uint8", "uint16"):
        return None
    stored = np.arange(np.iinfo(dtype).max + 1)
    structure = dataset.tags(ns="IMAGE_STRUCTURE") | dataset.tags(1, ns="IMAGE_STRUCTURE")
    top = min(2 ** int(structure.get("NBITS", 16)) - 1, stored[-1])
    if structure.get("MINISWHITE") == "YES":
        stored = (top - stored).clip(0)
    elif dataset.colorinterp[0] == ColorInterp.palette:
        colours = np.array(list(dataset.colormap(1).values()), np.uint8)[: len(stored), :3]
        return np.pad(colours, ((0, len(stored) - len(colours)), (0, 0))).T
    elif top >= 255:
        return None
    return (stored * max(255 / top, 1)).round().clip(max=np.iinfo(dtype).max).astype(dtype)
