"""The XML formats of one image: HRSC2016, FAIR1M, the LabelMe web tool's, and VOC's descendants.

Those descendants are SSDD, RSDD-SAR, ShipRSImageNet, DIOR-R, roLabelImg and CVAT's export. Where a
file has both corners and an angle, the corners are used: SSDD rounds its parameters, and
ShipRSImageNet's angle runs the other way.
"""

import math
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element

from ..errors import PairSegError
from .record import (
    LabelledImage,
    Shape,
    flag,
    points,
    reading,
    rectangle,
    score_of,
    size_of,
    stated_path,
    turned,
    turned_rectangle,
)

_NUMBERED = re.compile(r"[xy](\d+)")
_NAMED = [
    f"{a}_{c}" for c in ("left_top", "right_top", "right_bottom", "left_bottom") for a in "xy"
]
_CORNER_FORMATS = {
    "rotated_bndbox": "SSDD",
    "polygon": "ShipRSImageNet",
    "robndbox": "VOC XML",
    "bndbox": "VOC XML",
}
_EXTENT = ("xmin", "ymin", "xmax", "ymax")
_OTHER_GEOMETRY = re.compile(r"^rot|angle|theta|orient|poly|obb|rbox|point|quad|^[xy]\d")


def parse_xml(path: Path) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise PairSegError(f"{path}:{error.lineno}: {error.msg}") from error
    if root.nsmap:
        for element in root.iter("{*}*"):
            element.tag = etree.QName(element).localname
    return root


def read_hrsc(path: Path, root: Element) -> LabelledImage:
    """Every object is a ``ship``, as in the benchmark's published task."""
    name = f"{_text(root, 'Img_FileName')}.{_text(root, 'Img_FileFmt')}"
    size = _size(root, "Img_SizeWidth", "Img_SizeHeight")
    record = LabelledImage(path, "HRSC2016", [], name, size)
    keys = [f"mbox_{key}" for key in ("cx", "cy", "w", "h", "ang")]
    for element in root.iter("HRSC_Object"):
        with reading(f"{path}:{element.sourceline}"):
            corners, difficult = _turned(*_numbers(element, keys)), _text(element, "difficult")
            ship_type = _text(element, "Class_ID") or None
            record.shapes.append(Shape("ship", (corners,), flag(difficult), ship_type=ship_type))
    return record


def read_voc(path: Path, root: Element) -> LabelledImage:
    name = _text(root, "filename") or _text(root, "source/filename")
    record = LabelledImage(path, "VOC XML", [], stated_path(name))
    record.size = _size(root, "size/width", "size/height")
    record.size = record.size or _size(root, "imagesize/ncols", "imagesize/nrows")
    is_rsdd = root.find(".//polarization") is not None
    for element in [*root.iterfind("object"), *root.iterfind("objects/object")]:
        with reading(f"{path}:{element.sourceline}"):
            if not flag(_text(element, "deleted")):
                kind, polygons = _geometry(element, is_rsdd)
                record.format = kind or record.format
                name = _text(element, "name") or _text(element, "possibleresult/name")
                difficult = flag(_text(element, "difficult"))
                score = score_of(_text(element, "score") or _text(element, "confidence"))
                record.shapes.append(Shape(name, tuple(polygons), difficult, score))
    return record


def _geometry(element: Element, is_rsdd: bool) -> tuple[str | None, list[np.ndarray]]:
    """The format that an object gives away, and its polygons."""
    for tag, kind in _CORNER_FORMATS.items():
        if element.find(f"{tag}/x1") is not None:
            return kind, [_numbered_points(polygon) for polygon in element.iterfind(tag)]
    if (box := element.find("robndbox")) is not None:
        if box.find(_NAMED[0]) is not None:
            return "DIOR-R", [points(_numbers(box, _NAMED))]
        cx, cy, w, h, angle = _numbers(box, ("cx", "cy", "w", "h", "angle"))
        if is_rsdd:  # whose angle is the long side's, whichever that is
            return "RSDD-SAR", [_turned(cx, cy, max(w, h), min(w, h), angle)]
        return "roLabelImg", [_turned(cx, cy, w, h, angle)]
    if corners := element.findall("polygon/pt"):
        return "LabelMe XML", [points(_numbers(corner, "xy") for corner in corners)]
    if corners := element.findall("points/point"):
        return "FAIR1M", [points((corner.text or "").split(",") for corner in corners)]
    if (box := element.find("segm/box")) is not None:
        return "LabelMe XML", [rectangle(*_numbers(box, _EXTENT))]
    return None, [_level_box(element)]


def _level_box(element: Element) -> np.ndarray:
    """A ``bndbox``, unless the object has more to its shape than CVAT's rotation."""
    details = {child.tag: "".join(child.itertext()) for child in element.iterdescendants("*")}
    for attribute in element.iterfind("attributes/attribute"):
        details[_text(attribute, "name")] = _text(attribute, "value")
    degrees = element.xpath("attributes/attribute[normalize-space(name)='rotation']/value/text()")
    if degrees:
        del details["rotation"]
    for name, text in details.items():
        if _OTHER_GEOMETRY.search(name.lower()) and re.search("[1-9]", text):
            raise ValueError(f"the object's {name!r} is not understood; give its corners instead")
    if (box := element.find("bndbox")) is None:
        raise ValueError("the object has no box or corners")
    x1, y1, x2, y2 = _numbers(box, _EXTENT)
    return turned_rectangle(x1, y1, x2, y2, float(degrees[0]) if degrees else 0)


def _numbered_points(element: Element) -> np.ndarray:
    """``x1``, ``y1`` and so on, however many, counted from 0 or from 1."""
    matches = [_NUMBERED.fullmatch(child.tag) for child in element.iterchildren("*")]
    numbers = sorted({int(match[1]) for match in matches if match})
    if len(numbers) < 3:
        raise ValueError(f"the {element.tag} has only {len(numbers)} corners")
    return points(_numbers(element, [f"{axis}{k}" for k in numbers for axis in "xy"]))


def _turned(cx: float, cy: float, w: float, h: float, angle: float) -> np.ndarray:
    if abs(angle) > 2 * math.pi + 0.01:
        raise ValueError(f"the angle {angle:g} is more than a full turn; it must be in radians")
    return turned(cx, cy, w, h, angle)


def _text(element: Element, key: str) -> str:
    return (element.findtext(key) or "").strip()


def _numbers(element: Element, keys: Iterable[str]) -> list[float]:
    texts = {child.tag: child.text for child in element if (child.text or "").strip()}
    return [float(texts[key]) for key in keys]


def _size(root: Element, width: str, height: str) -> tuple[int, int] | None:
    try:
        return size_of(_text(root, width), _text(root, height))
    except ValueError:
        return None  # some tools write "Unknown"
