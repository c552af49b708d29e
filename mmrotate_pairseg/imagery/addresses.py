"""Paths and addresses, and the rule for what a file may point at."""

import os
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from ..errors import PairSegError

Source = Path | str
"""A local file or product folder as a ``Path``, or an address as a ``str``."""

TIMEOUT = 30  # seconds without an answer
MAX_DOCUMENT_BYTES = 64 << 20  # of a VRT, a STAC item or a product's metadata
_SCHEMES = ("https://", "http://", "s3://")


def as_source(name: str | os.PathLike) -> Source:
    """What a user typed, as an address or an absolute path."""
    if isinstance(name, str) and name.startswith(_SCHEMES):
        return name
    return Path(os.path.abspath(name))


def public_name(source: Source) -> str:
    """A source as it may be printed and stored: without an address's password or signature."""
    if isinstance(source, Path):
        return str(source)
    parts = urlsplit(source)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def suffix_of(source: Source) -> str:
    return PurePosixPath(public_name(source)).suffix.lower()


def follow(document: Source, link: str) -> Source:
    """Where a link leads. Local files may lead to local files, and addresses to addresses."""
    if isinstance(document, str):
        if (address := urljoin(document, link)).startswith(_SCHEMES):
            return address
    elif link.startswith("file:///"):
        return follow(document, unquote(link.removeprefix("file://")))
    elif "://" not in link and not link.startswith(("//", "\\\\")):
        path = document.absolute().parent / link
        if not os.path.normpath(path).startswith("/vsi"):
            return path
    remedy = "; download what it needs, or give its address" if isinstance(document, Path) else ""
    raise PairSegError(
        f"{public_name(document)}: points at {link.partition('?')[0]}, but a local file may point"
        f" only at local files, and an address only at addresses{remedy}"
    )


def read_document(source: Source) -> bytes:
    if isinstance(source, Path):
        with source.open("rb") as file:
            content = file.read(MAX_DOCUMENT_BYTES + 1)
    else:
        content = _download(source)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise PairSegError(
            f"{public_name(source)}: over the limit of {MAX_DOCUMENT_BYTES >> 20} MB"
        )
    return content


def _download(address: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    name = public_name(address)
    if address.startswith("s3://"):
        raise PairSegError(f"{name}: only rasters are read by s3://; give its https:// address")
    try:
        with urlopen(address, timeout=TIMEOUT) as answer:
            return answer.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise PairSegError(f"{name}: cannot be read ({error})") from error
    except HTTPException as error:  # whose text may repeat the address's secrets
        raise PairSegError(f"{name}: cannot be read ({type(error).__name__})") from None
