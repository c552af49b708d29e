"""What a VRT points at, found without letting GDAL follow it."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from ..errors import PairSegError
from .addresses import Source, follow, public_name, read_document

_LINKS = {"sourcefilename", "sourcedataset"}
_PLAIN_CLASSES = {"vrtsourcedrasterband", "vrtderivedrasterband", "vrtwarpedrasterband"}
_PLAIN_CLASSES |= {"vrtwarpeddataset"}
# Parts that run code, or that open further files in ways of their own.
_REFUSED = {"pixelfunctioncode", "pixelfunctionlanguage", "dempath", "geoloctransformer"}
_REFUSED |= {"destinationdataset", "verticalshiftgrids", "arraysource", "group", "ooi"}
_ADDRESS = re.compile(r"\s*(\w+://|/vsi)")
_DRIVER_SYNTAX = re.compile(r"^\w{2,}:|[<?]|^\s|\s$")  # such as WMS:... or a VRT inside the name


def vrt_members(vrt: Source) -> list[Source]:
    """The files of a plain or warped VRT. Any other kind is refused."""
    if isinstance(vrt, Path) and vrt.is_symlink():
        vrt = vrt.resolve()  # as GDAL does, to find the files beside it
    members = []
    for element in _parse(vrt).iter():
        for key, value in _entries(element):
            if key in _REFUSED:
                raise _refusal(vrt, key)
            if key == "subclass" and value.lower() not in _PLAIN_CLASSES:
                raise _refusal(vrt, value)
            if key == "domain" and "vrt_sources" in value.lower():
                raise _refusal(vrt, "sources in its metadata")
            if key in _LINKS:
                members.append(_member(vrt, element, value))
            elif key != "mdi" and _ADDRESS.match(value):
                raise _refusal(vrt, f"an address in {key}")
    return list(dict.fromkeys(members))


def _parse(vrt: Source) -> etree._Element:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
    try:
        root = etree.fromstring(read_document(vrt), parser)
    except etree.XMLSyntaxError as error:
        raise PairSegError(f"{public_name(vrt)}: a damaged VRT ({error.msg})") from error
    # GDAL's own parser reads these in another way, and so would see another file.
    if root.getroottree().docinfo.doctype or root.xpath("//processing-instruction()"):
        raise _refusal(vrt, "a DOCTYPE or a processing instruction")
    return root


def _entries(element: etree._Element) -> Iterator[tuple[str, str]]:
    """Names and values. GDAL takes an attribute for an element of that name, in any case."""
    if isinstance(element.tag, str):  # and not a comment
        for key, value in [(element.tag, element.text or ""), *element.items()]:
            yield key.rpartition("}")[2].lower(), value


def _member(vrt: Source, element: etree._Element, link: str) -> Source:
    address = link.removeprefix("/vsicurl/") if isinstance(vrt, str) else link
    member = follow(vrt, address)
    if len(element) or (isinstance(vrt, Path) and _DRIVER_SYNTAX.search(link)):
        raise _refusal(vrt, f"the source {link!r}")
    flags = [value for key, value in _entries(element) if key == "relativetovrt"]
    if flags not in ([], ["0"], ["1"]):
        raise _refusal(vrt, f"relativeToVRT={flags[0]!r}")
    if isinstance(vrt, Path):
        return member if flags == ["1"] else Path(link).absolute()
    if member != address and (flags != ["1"] or link.startswith("/")):
        raise _refusal(vrt, f"the local file {link!r}")
    return member


def _refusal(vrt: Source, part: str) -> PairSegError:
    return PairSegError(
        f"{public_name(vrt)}: a VRT with {part} is not read;"
        " if you trust it, turn it into a GeoTIFF with gdal_translate"
    )
