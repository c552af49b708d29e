"""Where images come from: how each is named, and which files it is made of."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from .rasters import IMAGE_SUFFIXES

Source = Path | str
"""A local file or product folder as a ``Path``, or an address as a ``str``."""


def as_source(name: str | os.PathLike) -> Source:
    """What a user typed, as an address or an absolute path."""
    if isinstance(name, str) and name.startswith(("https://", "http://", "s3://")):
        return name
    return Path(os.path.abspath(name))


def public_name(source: Source) -> str:
    """A source as it may be printed and stored: without an address's password or signature."""
    if isinstance(source, Path):
        return str(source)
    parts = urlsplit(source)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def source_stem(source: Source) -> str:
    """A name for a source's results."""
    return PurePosixPath(public_name(source)).stem.removesuffix(".SAFE")


def is_product(folder: Path) -> bool:
    """Whether a folder is one image."""
    return (folder / "manifest.safe").is_file()


def images_among(files: Iterable[Path]) -> list[Path]:
    """The images that some files make up. A product stands for all of its files."""
    return [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]


def source_files(source: Source) -> list[Path]:
    """The existing local files that decide a source's pixels and places, its own first."""
    if isinstance(source, str):
        return []
    return [source, *filter(Path.exists, [Path(f"{source}.aux.xml")])]
