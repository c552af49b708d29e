"""Opening an image of any kind. Training and detection both come through here."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from ..errors import PairSegError
from .addresses import Source, as_source, public_name, suffix_of
from .arrays import from_numpy, from_pillow, from_xarray
from .bands import Raster
from .photos import decode, is_plain, open_photo, orientation, upright
from .raster_scene import RasterScene
from .safe import MARKERS
from .scenes import ArrayScene, Scene, overview
from .sources import ITEM_SUFFIXES, RASTER_SUFFIXES, side_files

IMAGE_SUFFIXES = RASTER_SUFFIXES
MAX_SIDE = 200_000
MAX_WHOLE_PIXELS = 1_000_000_000  # of an image that is read at once, as in training
_LARGE_PHOTO = 64_000_000  # pixels; beyond this a photo is read in windows, like a GeoTIFF


@contextmanager
def open_scene(
    image: Any, bands: Sequence[int] | None = None, radiometry: str | None = None
) -> Iterator[Scene]:
    """Open a path, an address, a BGR array, a PIL image, a rasterio data set or an xarray array.

    ``bands`` picks its red, green and blue, or one grey, counting from 1. ``radiometry`` is what
    its values are: optical, amplitude, power or decibels.
    """
    if isinstance(image, str | os.PathLike):
        image = image if isinstance(image, Path) else as_source(image)
    turn, pixels = 1, None
    if (photo := _open_photo(image)) is not None:
        with photo:
            turn, small = orientation(photo), photo.width * photo.height <= _LARGE_PHOTO
            if small and bands is None and is_plain(photo):
                pixels = decode(photo, image)
    elif isinstance(image, np.ndarray) and image.size and not (bands or radiometry):
        pixels = image if image.dtype == np.uint8 and image.shape[2:] == (3,) else None
    if pixels is not None:
        yield ArrayScene(upright(pixels, turn))
        return
    with _open_raster(image) as raster:
        if max(raster.size) > MAX_SIDE:
            raise PairSegError(f"{raster.name}: a side is over the limit of {MAX_SIDE:,} pixels")
        scene = RasterScene(raster, bands, radiometry)
        yield scene if turn == 1 else ArrayScene(upright(overview(scene, MAX_SIDE)[0], turn))


def read_image(path: Path, bands: Sequence[int] | None = None) -> np.ndarray:
    """A whole image as (H, W, 3) uint8 BGR."""
    with open_scene(path, bands) as scene:
        width, height = scene.size
        if width * height > MAX_WHOLE_PIXELS:
            raise PairSegError(f"{path}: over {MAX_WHOLE_PIXELS:,} pixels; cut it into pieces")
        return overview(scene, MAX_SIDE)[0]


def image_size(source: Source) -> tuple[int, int]:
    """The width and height that :func:`open_scene` would give, from the header alone."""
    if (photo := _open_photo(source)) is not None:
        with photo:
            return (photo.height, photo.width) if 5 <= orientation(photo) <= 8 else photo.size
    with open_scene(source) as scene:
        return scene.size


def _open_photo(image: Any) -> ImageFile.ImageFile | None:
    """The header of a picture that no side file goes with."""
    if not isinstance(image, Path) or (photo := open_photo(image)) is None:
        return None
    if side_files(image):
        photo.close()
        return None
    return photo


def _open_raster(image: Any) -> AbstractContextManager[Raster]:
    if isinstance(image, Path | str):
        return _open_source(image)
    if isinstance(image, np.ndarray):
        return nullcontext(from_numpy(image))
    if isinstance(image, Image.Image):
        return nullcontext(from_pillow(image))
    if hasattr(image, "coords") and hasattr(image, "dims"):
        return nullcontext(from_xarray(image))
    if hasattr(image, "read_masks"):
        from .gdal_raster import adopt_dataset

        return adopt_dataset(image)
    raise PairSegError(
        "an image must be a path, an address, an array, a PIL image or a rasterio data set,"
        f" not {type(image).__name__}"
    )


def _open_source(source: Source) -> AbstractContextManager[Raster]:
    """GDAL takes longer to load than a photo does to search, so it is imported only here."""
    suffix = suffix_of(source)
    if isinstance(source, Path):
        if source.name in MARKERS:
            source = source.parent
        if not source.is_dir() and not source.stat().st_size:
            raise PairSegError(f"{source}: the file is empty")
        if source.is_dir() or suffix == ".zip":
            from .sentinel import open_product

            return open_product(source)
    elif suffix in (".zip", ".safe"):
        raise PairSegError(f"{public_name(source)}: a product has to be downloaded first")
    # A catalogue's address for an item has no ending, or one that is part of the item's id.
    in_catalogue = isinstance(source, str) and public_name(source).split("/")[-2] == "items"
    if suffix in ITEM_SUFFIXES or (in_catalogue and suffix not in RASTER_SUFFIXES):
        from .stac_raster import open_item

        return open_item(source)
    from .gdal_raster import open_raster

    return open_raster(source)
