"""Opening an image file. Training and detection both come through here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from ..errors import PairSegError
from .scenes import ArrayScene, Scene, overview

_PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".bmp", ".webp"}
IMAGE_SUFFIXES = _PHOTO_SUFFIXES | {".png", ".tif", ".tiff", ".jp2", ".ntf", ".nitf", ".img"}
MAX_SIDE = 200_000
MAX_WHOLE_PIXELS = 1_000_000_000  # of an image that is read at once, as in training
_LARGE_PHOTO = 20 << 20  # bytes; beyond this a photo is read in windows, like a GeoTIFF


@contextmanager
def open_scene(path: Path, bands: Sequence[int] | None = None) -> Iterator[Scene]:
    """Open an image; ``bands`` picks its red, green and blue, or one grey, counting from 1."""
    if not path.stat().st_size:
        raise PairSegError(f"{path}: the file is empty")
    if bands is None and (photo := _open_photo(path)) is not None:
        yield ArrayScene(_decode(photo, path))
        return
    from .gdal_scene import open_gdal  # GDAL takes longer to load than a photo does to search

    with open_gdal(path, bands) as scene:
        if max(scene.size) > MAX_SIDE:
            raise PairSegError(f"{path}: a side is over the limit of {MAX_SIDE:,} pixels")
        yield scene


def read_image(path: Path) -> np.ndarray:
    """A whole image as (H, W, 3) uint8 BGR."""
    with open_scene(path) as scene:
        width, height = scene.size
        if width * height > MAX_WHOLE_PIXELS:
            raise PairSegError(f"{path}: over {MAX_WHOLE_PIXELS:,} pixels; cut it into pieces")
        return overview(scene, MAX_SIDE)[0]


def image_size(path: Path) -> tuple[int, int]:
    """The width and height that :func:`open_scene` would give, from the header alone."""
    if (photo := _open_photo(path)) is not None:
        with photo:
            turned = photo.getexif().get(ExifTags.Base.Orientation, 1) > 4
            return (photo.height, photo.width) if turned else photo.size
    with open_scene(path) as scene:
        return scene.size


def _open_photo(path: Path) -> Image.Image | None:
    """Open a plain 8-bit picture for Pillow, which is quick and honours EXIF rotation."""
    if path.suffix.lower() not in _PHOTO_SUFFIXES or path.stat().st_size > _LARGE_PHOTO:
        return None
    if Path(f"{path}.aux.xml").exists():  # where GDAL keeps a JPEG's coordinate system
        return None
    try:
        return Image.open(path, formats=("JPEG", "BMP", "WEBP"))
    except (OSError, Image.DecompressionBombError):
        return None  # misnamed or huge: GDAL reads it, or says what is wrong


def _decode(photo: Image.Image, path: Path) -> np.ndarray:
    try:
        with photo:
            ImageOps.exif_transpose(photo, in_place=True)
            rgb = np.asarray(photo if photo.mode == "RGB" else photo.convert("RGB"))
    except OSError as error:
        raise PairSegError(f"{path}: a damaged image ({error})") from error
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
