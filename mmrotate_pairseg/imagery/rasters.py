"""Opening an image file. Training and detection both come through here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import PairSegError
from .photos import PHOTO_SUFFIXES, decode, open_photo, orientation, upright
from .scenes import ArrayScene, Scene, overview

IMAGE_SUFFIXES = PHOTO_SUFFIXES | {".tif", ".tiff", ".jp2", ".ntf", ".nitf", ".img"}
MAX_SIDE = 200_000
MAX_WHOLE_PIXELS = 1_000_000_000  # of an image that is read at once, as in training
_LARGE_PHOTO = 64_000_000  # pixels; beyond this a photo is read in windows, like a GeoTIFF


@contextmanager
def open_scene(
    image: Any, bands: Sequence[int] | None = None, radiometry: str | None = None
) -> Iterator[Scene]:
    """Open an image; ``bands`` picks its red, green and blue, or one grey, counting from 1."""
    if isinstance(image, np.ndarray):
        yield ArrayScene(image)
        return
    path = Path(image)
    if not path.stat().st_size:
        raise PairSegError(f"{path}: the file is empty")
    turn, pixels = 1, None
    if (photo := open_photo(path)) is not None:
        with photo:
            turn, small = orientation(photo), photo.width * photo.height <= _LARGE_PHOTO
            if small and bands is None and photo.format != "PNG":  # which may be 16 bits deep
                pixels = decode(photo, path)
    if pixels is not None:
        yield ArrayScene(upright(pixels, turn))
        return
    from .gdal_scene import open_gdal  # GDAL takes longer to load than a photo does to search

    with open_gdal(path, bands) as scene:
        if max(scene.size) > MAX_SIDE:
            raise PairSegError(f"{path}: a side is over the limit of {MAX_SIDE:,} pixels")
        yield scene if turn == 1 else ArrayScene(upright(overview(scene, MAX_SIDE)[0], turn))


def read_image(path: Path, bands: Sequence[int] | None = None) -> np.ndarray:
    """A whole image as (H, W, 3) uint8 BGR."""
    with open_scene(path, bands) as scene:
        width, height = scene.size
        if width * height > MAX_WHOLE_PIXELS:
            raise PairSegError(f"{path}: over {MAX_WHOLE_PIXELS:,} pixels; cut it into pieces")
        return overview(scene, MAX_SIDE)[0]


def image_size(path: Path) -> tuple[int, int]:
    """The width and height that :func:`open_scene` would give, from the header alone."""
    if (photo := open_photo(path)) is not None:
        with photo:
            return (photo.height, photo.width) if 5 <= orientation(photo) <= 8 else photo.size
    with open_scene(path) as scene:
        return scene.size
