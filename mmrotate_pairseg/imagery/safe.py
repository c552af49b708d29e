"""A SAFE product's files, whether it is a folder or a zip."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..errors import PairSegError
from .addresses import MAX_DOCUMENT_BYTES, read_document

if TYPE_CHECKING:
    from lxml import etree

    from .bands import Raster

MARKERS = ("manifest.safe", "MTD_MSIL2A.xml", "MTD_MSIL1C.xml")
_MAX_UNPACKED_BYTES = 512 << 20  # a Sentinel-2 band has under 200 MB
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def is_product(path: Path) -> bool:
    """Whether a folder or a zip is one image."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        return any((path / marker).is_file() for marker in MARKERS)
    try:
        return any(name.endswith(MARKERS) for name in Product(path).names)
    except (PairSegError, OSError):
        return bool(re.match(r"S[12][A-D]_", path.name))  # so that a broken download is reported


class Product:
    """Files are found by their names, so no link inside the product is ever followed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir():
            names = [
                file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()
            ]
        else:
            with self._zip() as archive:
                names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        self.names = sorted(name for name in names if "/." not in f"/{name}")

    def find(self, pattern: str) -> str | None:
        """The file whose path ends in a regular expression."""
        found = [name for name in self.names if re.search(f"({pattern})$", name, re.IGNORECASE)]
        if len(found) > 1:
            raise PairSegError(
                f"{self.path}: holds several images, such as {found[0]} and {found[1]};"
                " unpack it and give one product, or one band file"
            )
        return found[0] if found else None

    def xml(self, name: str) -> "etree._Element":
        from lxml import etree

        if self.path.is_dir():
            content = read_document(self.path / name)
        else:
            with self._zip() as archive, archive.open(name) as file:
                content = file.read(MAX_DOCUMENT_BYTES)
        try:
            return etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise PairSegError(f"{self.path}: {name} is damaged ({error.msg})") from error

    @contextmanager
    def open(self, name: str | None, what: str) -> Iterator["Raster"]:
        from .gdal_raster import open_raster

        if name is None:
            raise PairSegError(f"{self.path}: the product has no file for {what}")
        with ExitStack() as stack:
            file = self.path / name if self.path.is_dir() else self._unpacked(name, stack)
            yield stack.enter_context(open_raster(file) if file else open_raster(self.path, name))

    def _unpacked(self, name: str, cleanup: ExitStack) -> Path | None:
        """A temporary copy of a deflated JPEG 2000 file. Anything else is read within the zip.

        GDAL opens such a file anew in each thread of each read, and would inflate it each time.
        """
        with self._zip() as archive:
            entry = archive.getinfo(name)
            deflated = entry.compress_type != zipfile.ZIP_STORED
            if not (deflated and name.endswith(".jp2") and entry.file_size <= _MAX_UNPACKED_BYTES):
                return None
            folder = cleanup.enter_context(TemporaryDirectory(prefix="pairseg-"))
            return Path(archive.extract(entry, folder))

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except _ZIP_ERRORS as error:
            raise PairSegError(
                f"{self.path}: a damaged zip, perhaps an unfinished download ({error})"
            ) from error
