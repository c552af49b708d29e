"""Where images come from: which files are images, and which files each is made of."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath

from ..errors import PairSegError
from .addresses import Source, as_source, follow, public_name, suffix_of
from .photos import PHOTO_SUFFIXES
from .safe import Product, is_product
from .stac import Item

__all__ = ["Source", "as_source", "is_product", "public_name"]

RASTER_SUFFIXES = PHOTO_SUFFIXES | {".tif", ".tiff", ".jp2", ".ntf", ".nitf", ".img", ".vrt"}
ITEM_SUFFIXES = {".json", ".geojson"}
_MAX_ITEM_BYTES = 2 << 20  # in a folder; a larger JSON file is labels or results
_ADDED_ENDINGS = (".aux.xml", ".ovr", ".msk", ".prj")
_REPLACED_ENDINGS = (".wld", ".prj", ".tab", ".rpb", "_rpc.txt", ".imd")


def source_stem(source: Source) -> str:
    """A name for a source's results."""
    return PurePosixPath(public_name(source)).stem.removesuffix(".SAFE")


def images_among(files: Iterable[Path]) -> list[Path]:
    """The images that some files make up. A product, VRT or STAC item stands for all its files."""

    @cache
    def product_of(folder: Path) -> Path | None:
        if is_product(folder):
            return folder
        return None if folder == folder.parent else product_of(folder.parent)

    images = [product_of(file.parent) or file for file in files]
    images = [path for path in dict.fromkeys(images) if _is_image(path)]
    parts = {os.path.abspath(part) for image in images for part in _members(image) if part != image}
    return [image for image in images if os.path.abspath(image) not in parts]


def source_files(source: Source) -> list[Path]:
    """The existing local files that decide a source's pixels and places, its own first."""
    if isinstance(source, str):
        return []
    if source.is_dir():
        return [source, *(source / name for name in Product(source).names)]
    files, seen = [source], {os.path.realpath(source)}
    for file in files:  # which grows, with VRTs in VRTs
        for member in _members(file):
            if os.path.isfile(member) and os.path.realpath(member) not in seen:
                seen.add(os.path.realpath(member))
                files.append(member)
    return files + [side for file in files for side in side_files(file)]


def side_files(path: Path) -> list[Path]:
    """The files beside a raster that hold its position, metadata, mask or overviews."""
    stem, suffix = os.path.splitext(path)
    worlds = (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w")  # .jgw and .jpgw
    names = []
    for start, endings in ((path, _ADDED_ENDINGS), (stem, (*worlds, *_REPLACED_ENDINGS))):
        for ending in endings:
            cases = (f"{start}{ending.lower()}", f"{start}{ending.upper()}")
            names += [name for name in cases if os.path.isfile(name)][:1]
    return list(map(Path, dict.fromkeys(names)))


def _is_image(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in ITEM_SUFFIXES:
        if not path.is_file() or path.stat().st_size > _MAX_ITEM_BYTES:
            return False
        content = path.read_bytes()
        return b'"stac_version"' in content and b'"Feature"' in content and b'"assets"' in content
    return suffix in RASTER_SUFFIXES or ((suffix == ".zip" or path.is_dir()) and is_product(path))


def _members(path: Path) -> list[Path]:
    """The local files that a VRT or a STAC item points at."""
    try:
        if suffix_of(path) in ITEM_SUFFIXES:
            links = [link for link in Item(path).links if "://" not in link.removeprefix("file://")]
            return [Path(follow(path, link)) for link in links]
        if suffix_of(path) == ".vrt":
            from .vrt import vrt_members  # which loads lxml

            return list(map(Path, vrt_members(path)))
    except (PairSegError, OSError):
        pass  # reported when the image is opened
    return []
