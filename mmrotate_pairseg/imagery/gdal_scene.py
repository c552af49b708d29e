"""GeoTIFF and everything else that GDAL reads, in windows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from ..errors import PairSegError
from .georeference import Georeference
from .photos import muted
from .scenes import SAMPLE_SIDE, Description, Stretch, Window, resample

_GDAL_SETTINGS = dict(
    GDAL_CACHEMAX=384 << 20,  # the default is a share of the machine's memory
    GDAL_DISABLE_READDIR_ON_OPEN="TRUE",  # or each of 10,000 chips lists the other 9,999
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # that shortcut reads a truncated file without complaint
)
# Formats that hold their own pixels. Others, such as VRT, can point at any file or address.
_DRIVERS = ["GTiff", "PNG", "JPEG", "JP2OpenJPEG", "BMP", "WEBP", "NITF", "HFA"]
_BAND_NAMES = (("red", "green", "blue"), ("b04", "b03", "b02"))


@contextmanager
def open_gdal(path: Path, bands: Sequence[int] | None) -> Iterator["GdalScene"]:
    try:
        with rasterio.Env(**_GDAL_SETTINGS):
            with muted(NotGeoreferencedWarning):
                dataset = rasterio.DatasetReader(path.absolute(), driver=_DRIVERS)
            with dataset:
                yield GdalScene(dataset, bands)
    except RasterioError as error:
        cause = error.__cause__ or error
        raise PairSegError(f"{path}: not an image, or a damaged one ({cause})") from error


class GdalScene:
    """``bands`` are 1-based: red, green and blue, or one band to show as grey."""

    water = None
    description = Description()

    def __init__(self, dataset: rasterio.DatasetReader, bands: Sequence[int] | None) -> None:
        self._dataset, self.size = dataset, (dataset.width, dataset.height)
        self._bands = list(bands or _default_bands(dataset))[::-1]
        if len(self._bands) not in (1, 3) or not set(self._bands) <= set(dataset.indexes):
            raise PairSegError(
                f"{dataset.name}: choose one or three of bands 1 to {dataset.count}, not {bands}"
            )
        flags = dataset.mask_flag_enums
        self._masked = any(MaskFlags.all_valid not in flags[band - 1] for band in self._bands)

    @cached_property
    def georeference(self) -> Georeference | None:
        return Georeference.of(self._dataset)

    def read(self, window: Window, size: tuple[int, int]) -> np.ndarray | None:
        x1, y1, x2, y2 = window
        values, valid = self._values(
            window=((y1, y2), (x1, x2)),
            out_shape=(len(self._bands), min(size[1], y2 - y1), min(size[0], x2 - x1)),
            resampling=Resampling.average if self._palette is None else Resampling.nearest,
        )
        if valid is not None and not valid.any():
            return None
        if self._palette is not None:
            planes = self._palette[:, values[0]]
        else:
            planes = values if values.dtype == np.uint8 else self._stretch(values)
        if valid is not None:
            planes *= valid
        return resample(cv2.merge(list(planes) * (3 // len(planes))), size)

    def _values(self, **where: object) -> tuple[np.ndarray, np.ndarray | None]:
        """(bands, H, W) values, and where any of them has data if some may not."""
        values = self._dataset.read(self._bands, **where)
        valid = self._dataset.read_masks(self._bands, **where).any(axis=0) if self._masked else None
        if values.dtype.kind == "c":
            values = np.abs(values)
        if values.dtype.kind == "f":
            finite = np.isfinite(values).all(axis=0)
            valid = finite if valid is None else valid & finite
            values[:, ~valid] = np.nan  # nodata is often -3e38, which would overflow the stretch
        return values, valid

    @cached_property
    def _stretch(self) -> Stretch:
        shape = [min(side, SAMPLE_SIDE) for side in self._dataset.shape]
        values, valid = self._values(out_shape=(len(self._bands), *shape))
        return Stretch.fit(values if valid is None else values[:, valid])

    @cached_property
    def _palette(self) -> np.ndarray | None:
        """(3, entries) BGR colours of an indexed image."""
        band = self._bands[0]
        if self._dataset.colorinterp[band - 1] != ColorInterp.palette:
            return None
        return np.array(list(self._dataset.colormap(band).values()), np.uint8).T[2::-1]


def _default_bands(dataset: rasterio.DatasetReader) -> Sequence[int]:
    """The bands named or tagged red, green and blue; or else the first three, or the first."""
    described = [(text or "").lower() for text in dataset.descriptions]
    for labels in (described, [colour.name for colour in dataset.colorinterp]):
        for names in _BAND_NAMES:
            if set(names) <= set(labels):
                return [labels.index(name) + 1 for name in names]
    return (1, 2, 3) if dataset.count >= 3 else (1,)
