"""Plain pictures through Pillow, which is quick to load, and their EXIF rotation."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps

from ..errors import PairSegError

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".bmp", ".webp", ".png"}
_FILTERS = threading.Lock()  # threads would restore each other's warning filters


@contextmanager
def muted(category: type[Warning]) -> Iterator[None]:
    with _FILTERS, warnings.catch_warnings():
        warnings.simplefilter("ignore", category)
        yield


def open_photo(path: Path) -> ImageFile.ImageFile | None:
    """The header of a picture, if Pillow reads it."""
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        return None
    try:
        with muted(Image.DecompressionBombWarning):  # large ones are read in windows
            return Image.open(path, formats=("JPEG", "BMP", "WEBP", "PNG"))
    except (OSError, Image.DecompressionBombError):
        return None  # misnamed or huge: GDAL reads it, or names the fault


def is_plain(photo: ImageFile.ImageFile) -> bool:
    """Whether Pillow gives all that a file holds. A PNG may be 16 bits deep, or transparent."""
    if photo.format != "PNG":
        return True
    return photo.tile[0][3] in ("RGB", "L") and "transparency" not in photo.info


def orientation(photo: Image.Image) -> int:
    """EXIF's code: 1 is upright, and 5 to 8 swap the sides. ``getexif`` would decode a PNG."""
    return Image.Image.getexif(photo).get(ExifTags.Base.Orientation, 1)


def decode(photo: Image.Image, path: Path) -> np.ndarray:
    """BGR pixels, as they are stored."""
    try:
        rgb = np.asarray(photo if photo.mode == "RGB" else photo.convert("RGB"))
    except OSError as error:
        raise PairSegError(f"{path}: a damaged image ({error})") from error
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)


def upright(pixels: np.ndarray, code: int) -> np.ndarray:
    if code == 1:
        return pixels
    picture = Image.fromarray(pixels)
    picture.getexif()[ExifTags.Base.Orientation] = code
    return np.array(ImageOps.exif_transpose(picture))
