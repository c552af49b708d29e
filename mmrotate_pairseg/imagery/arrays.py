"""Images that are already in Python: NumPy arrays, PIL images and xarray's arrays."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ..errors import PairSegError
from .bands import COLOURS, Band, Planes, Raster
from .scenes import Window
from .times import parse_time

if TYPE_CHECKING:
    from .georeference import Georeference

_Y_NAMES, _X_NAMES = ("y", "lat", "latitude"), ("x", "lon", "longitude")


class ArrayRaster(Raster):
    """(H, W) planes that can be sliced. Those that load lazily are loaded a window at a time."""

    name = "the array"

    def __init__(self, planes: Sequence[Any], bands: Sequence[Band]) -> None:
        self._planes, self.bands = planes, bands
        self.size = planes[0].shape[1], planes[0].shape[0]

    def read(self, indexes: Sequence[int], window: Window, size: tuple[int, int]) -> Planes:
        x1, y1, x2, y2 = window
        return Planes([np.asarray(self._planes[index][y1:y2, x1:x2]) for index in indexes])


def from_numpy(pixels: np.ndarray, colours: Sequence[str] = COLOURS[::-1]) -> ArrayRaster:
    """(H, W) grey or (H, W, 1, 3 or 4) pixels, blue first by default."""
    channels = np.atleast_3d(pixels)
    shaped = pixels.ndim in (2, 3) and channels.shape[2] in (1, 3, 4) and pixels.size > 0
    if not shaped or pixels.dtype.kind not in "uif":
        raise PairSegError(
            "an image array must hold numbers in the shape (height, width) or (height, width,"
            f" 3), not {pixels.dtype} in the shape {pixels.shape}"
        )
    planes = list(channels.transpose(2, 0, 1))
    tags = [""] if len(planes) == 1 else [*colours, ""][: len(planes)]
    return ArrayRaster(planes, [Band(pixels.dtype.name, tag=tag) for tag in tags])


def from_pillow(picture: Image.Image) -> ArrayRaster:
    deep = picture.mode.startswith(("I", "F"))
    return from_numpy(np.asarray(picture if deep else picture.convert("RGB")), COLOURS)


def from_xarray(array: Any) -> ArrayRaster:
    """A ``DataArray`` with at most one dimension beside y and x, or a ``Dataset`` of bands."""
    array = array.squeeze()
    if hasattr(array, "data_vars"):
        layers = {str(name): layer for name, layer in array.data_vars.items() if layer.ndim > 1}
    else:
        layers = {str(array.name or ""): array}
    if not layers:
        raise PairSegError("the data set has no variable of two dimensions")
    planes, bands = [], []
    for name, layer in layers.items():
        y, x = _spatial_dimensions(layer)
        layer = layer.transpose(..., y, x)
        names = _band_names(layer) if layer.ndim == 3 else [name]
        planes += list(layer) if layer.ndim == 3 else [layer]
        bands += [_described(layer, band_name) for band_name in names]
    if len({plane.shape for plane in planes}) > 1:
        raise PairSegError("the data set's variables differ in size; select those of one grid")
    raster = ArrayRaster(planes, bands)
    raster.georeference, raster.notes = _locate(planes[0], array.attrs)
    if "time" in array.coords:
        raster.time = parse_time(str(array.coords["time"].values))
    return raster


def _spatial_dimensions(layer: Any) -> tuple[str, str]:
    if layer.ndim not in (2, 3) or layer.sizes.get("time") or layer.dtype.kind not in "uif":
        raise PairSegError(
            "an xarray image must hold numbers by y, x and at most a band; select one image from"
            f" this one of {layer.dtype} by {', '.join(map(str, layer.dims))}"
        )
    for y, x in zip(_Y_NAMES, _X_NAMES, strict=True):
        if y in layer.dims and x in layer.dims:
            return y, x
    band = min(layer.dims, key=layer.sizes.get) if layer.ndim == 3 else None
    y, x = (dimension for dimension in layer.dims if dimension != band)
    return y, x


def _band_names(layer: Any) -> list[str]:
    labels = layer[layer.dims[0]].values.tolist()
    if isinstance(labels[0], str):
        return labels
    # rioxarray numbers the bands, and keeps all of the file's names even after a selection.
    names = layer.attrs.get("long_name")
    if isinstance(names, tuple | list) and set(labels) <= set(range(1, len(names) + 1)):
        return [names[int(label) - 1] or "" for label in labels]
    return [""] * len(labels)


def _described(layer: Any, name: str) -> Band:
    attributes = layer.attrs
    return Band(
        layer.dtype.name,
        name,
        nodata=attributes.get("_FillValue", attributes.get("nodata")),
        scale=attributes.get("scale_factor", 1),
        offset=attributes.get("add_offset", 0),
        unit=str(attributes.get("units", "")),
    )


def _locate(plane: Any, attributes: dict) -> tuple["Georeference | None", tuple[str, ...]]:
    """From the coordinates of the pixels' centres, which stay right when an array is sliced."""
    systems = [coordinate.attrs.get("crs_wkt") for coordinate in plane.coords.values()]
    system = next(filter(None, [*systems, attributes.get("crs")]), None)
    if system is None or not set(plane.dims) <= set(plane.coords):
        return None, ()
    from .placing import place_on_grid

    y, x = (plane[dimension].values for dimension in plane.dims)
    return place_on_grid(system, x, y, (plane.shape[1], plane.shape[0]))
