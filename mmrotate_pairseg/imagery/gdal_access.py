"""Opening files with GDAL so that it reaches nothing but what the user named.

GDAL follows whatever a VRT, an overview file or a mask file points at, in any of its formats and
over the network too. So each such file is checked before GDAL comes to read pixels through it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.errors import NotGeoreferencedWarning, RasterioError, RasterioIOError
from rasterio.session import DummySession

from ..errors import PairSegError, out_of_memory
from .addresses import TIMEOUT, Source, public_name, suffix_of
from .photos import muted
from .vrt import vrt_members

# rasterio lets some of GDAL's own through, and in 1.3 its RasterioIOError is no RasterioError.
GDAL_ERRORS = (RasterioError, RasterioIOError, CPLE_BaseError)
CACHE_BYTES = 384 << 20  # the default is a share of the machine's memory

# Formats that hold their own pixels.
_DRIVERS = ["GTiff", "PNG", "JPEG", "JP2OpenJPEG", "BMP", "WEBP", "NITF", "HFA"]
_MAX_DEPTH = 16
_FOLLOWED_ENDINGS = (".ovr", ".OVR", ".msk", ".MSK")
_ALWAYS: dict[str, object] = dict(
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # that shortcut reads a truncated file without complaint
    GDAL_VRT_ENABLE_PYTHON="NO",
    CPL_VSIL_GZIP_WRITE_PROPERTIES="NO",
)
_LOCAL = dict(
    GDAL_DISABLE_READDIR_ON_OPEN="TRUE",  # or each of 10,000 chips lists the other 9,999
    CPL_VSIL_CURL_ALLOWED_FILENAME="none",
)
_ALONE = dict(GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR")  # no side file is looked for
_REMOTE = dict(
    GDAL_HTTP_CONNECTTIMEOUT=TIMEOUT,
    GDAL_HTTP_LOW_SPEED_TIME=TIMEOUT,
    GDAL_HTTP_LOW_SPEED_LIMIT=1,
    GDAL_HTTP_MAX_RETRY=2,
    GDAL_HTTP_RETRY_DELAY=1,
    CPL_AWS_EC2_API_ROOT_URL="none://",  # where GDAL would ask for keys that it does not find
)


class GdalFile:
    """An open data set, with the settings under which it has to be read."""

    def __init__(self, dataset: rasterio.DatasetReader, name: str, settings: dict) -> None:
        self.dataset, self.name, self._settings = dataset, name, settings

    @contextmanager
    def reading(self) -> Iterator[rasterio.DatasetReader]:
        with _access(self.name, self._settings):
            yield self.dataset


@contextmanager
def open_file(source: Source, member: str | None = None) -> Iterator[GdalFile]:
    """A file or an address; or a ``member`` of a zip file."""
    name, settings = public_name(source), _ALWAYS | _LOCAL
    if isinstance(source, str):
        settings = _ALWAYS | _ALONE | _REMOTE | _signing(source)
    elif member:
        name, settings = f"{name}/{member}", settings | _ALONE
    with rasterio.Env(session=DummySession(), GDAL_CACHEMAX=CACHE_BYTES):
        with _access(name, settings):
            if member:
                dataset = _open(f"/vsizip/{{{source}}}/{member}", name, _DRIVERS)
            else:
                dataset = _open_checked(source, set())
        with dataset:
            yield GdalFile(dataset, name, settings)


@contextmanager
def _access(name: str, settings: dict) -> Iterator[None]:
    try:
        with rasterio.Env(session=DummySession(), **settings):
            yield
    except UnicodeEncodeError as error:
        raise PairSegError(
            f"{name}: GDAL cannot open a name that is not UTF-8; rename it"
        ) from error
    except GDAL_ERRORS as error:
        if out_of_memory(error):
            raise
        cause = str(error.__cause__ or error)
        remote = "://" in name
        problem = "cannot be read" if remote else "not an image, or a damaged one"
        cause = " ".join(word.partition("?")[0] for word in cause.split()) if remote else cause
        raise PairSegError(f"{name}: {problem} ({cause})") from error


def _open_checked(source: Source, seen: set[Source], depth: int = 0) -> rasterio.DatasetReader:
    """Open a file, after all that GDAL could open because of it."""
    if depth > _MAX_DEPTH:
        raise PairSegError(f"{public_name(source)}: VRTs are nested over {_MAX_DEPTH} deep")
    seen.add(source)
    is_vrt = suffix_of(source) == ".vrt"
    reached = vrt_members(source) if is_vrt else []
    if isinstance(source, Path):
        beside = [Path(f"{source}{ending}") for ending in _FOLLOWED_ENDINGS]
        reached += [path for path in beside if os.path.exists(path)]
    for other in reached:
        if other not in seen:
            _open_checked(other, seen, depth + 1).close()
    return _open(_gdal_name(source), public_name(source), ["VRT"] if is_vrt else _DRIVERS)


def _open(path: Path | str, name: str, drivers: list[str]) -> rasterio.DatasetReader:
    with muted(NotGeoreferencedWarning):
        dataset = rasterio.DatasetReader(path, driver=drivers)
    if any(key.upper() == "OVERVIEW_FILE" for key in dataset.tags(ns="OVERVIEWS")):
        dataset.close()
        raise PairSegError(f"{name}: its metadata points at an OVERVIEW_FILE; remove that entry")
    return dataset


def _gdal_name(source: Source) -> Path | str:
    if isinstance(source, Path):
        return source.absolute()
    parts = urlsplit(source)
    return f"/vsis3/{parts.netloc}{parts.path}" if parts.scheme == "s3" else f"/vsicurl/{source}"


def _signing(address: str) -> dict:
    """Without keys of the user's, a bucket is taken to be public."""
    keys = os.environ.get("AWS_SHARED_CREDENTIALS_FILE", os.path.expanduser("~/.aws/credentials"))
    if {"AWS_ACCESS_KEY_ID", "AWS_PROFILE", "AWS_NO_SIGN_REQUEST"} & set(os.environ):
        return {}
    if os.path.exists(keys):
        return dict(CPL_AWS_CREDENTIALS_FILE=keys)
    return dict(AWS_NO_SIGN_REQUEST="YES")
