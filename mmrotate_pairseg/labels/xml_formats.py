"""The XML formats: HRSC2016, the LabelMe web tool's, and the descendants of PASCAL VOC.

Those descendants are SSDD, ShipRSImageNet, DIOR-R and roLabelImg. Where a file has both corners
and an angle, the corners are used: SSDD rounds its parameters, and ShipRSImageNet's angle runs
the other way.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element

from ..errors import PairSegError
from ..geometry.boxes import to_corners
from .record import LabelledImage, Shape, base_name, points, reading, rectangle

_NUMBERED = [f"{axis}{k}" for k in range(1, 5) for axis in "xy"]
_NAMED = [
    f"{a}_{c}" for c in ("left_top", "right_top", "right_bottom", "left_bottom") for a in "xy"
]
_CORNER_FORMATS = (
    ("SSDD", "rotated_bndbox", _NUMBERED),
    ("ShipRSImageNet", "polygon", _NUMBERED),
    ("DIOR-R", "robndbox", _NAMED),
)
_EXTENT = ("xmin", "ymin", "xmax", "ymax")


def read_xml(path: Path) -> LabelledImage | None:
    """None if the file is well-formed XML of some other kind."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise PairSegError(f"{path}:{error.lineno}: {error.msg}") from error
    if root.tag == "HRSC_Image":
        return _read_hrsc(path, root)
    if root.tag != "annotation":
        return None
    if root.find("objects/object") is not None:
        raise PairSegError(f"{path}: FAIR1M's XML is not supported; convert it to DOTA text")
    record = LabelledImage(path, "VOC XML", [], base_name(_text(root, "filename")))
    record.size = _size(root, "size/width", "size/height")
    record.size = record.size or _size(root, "imagesize/ncols", "imagesize/nrows")
    for element in root.iterfind("object"):
        with reading(f"{path}:{element.sourceline}"):
            if not _flag(element, "deleted"):
                kind, polygon = _geometry(element)
                record.format = kind or record.format
                name, difficult = _text(element, "name"), _flag(element, "difficult")
                record.shapes.append(Shape(name, (polygon,), difficult))
    return record


def _read_hrsc(path: Path, root: Element) -> LabelledImage:
    """Every object is a ``ship``, as in the benchmark's published task."""
    shapes = []
    for element in root.iter("HRSC_Object"):
        with reading(f"{path}:{element.sourceline}"):
            corners = _turned(element, [f"mbox_{key}" for key in ("cx", "cy", "w", "h", "ang")])
            shapes.append(Shape("ship", (corners,), _flag(element, "difficult")))
    name = f"{_text(root, 'Img_FileName')}.{_text(root, 'Img_FileFmt')}"
    return LabelledImage(
        path, "HRSC2016", shapes, name, _size(root, "Img_SizeWidth", "Img_SizeHeight")
    )


def _geometry(element: Element) -> tuple[str | None, np.ndarray]:
    """The format that an object gives away, and its points."""
    for kind, tag, keys in _CORNER_FORMATS:
        if element.find(f"{tag}/{keys[0]}") is not None:
            return kind, points(_numbers(element.find(tag), keys))
    if (box := element.find("robndbox")) is not None:
        return "roLabelImg", _turned(box, ("cx", "cy", "w", "h", "angle"))
    if corners := element.findall("polygon/pt"):
        return "LabelMe XML", points(_numbers(corner, "xy") for corner in corners)
    if (box := element.find("segm/box")) is not None:
        return "LabelMe XML", rectangle(*_numbers(box, _EXTENT))
    others = [
        child.tag for child in element if child.tag in ("rotated_bndbox", "rotated_box", "polygon")
    ]
    if (box := element.find("bndbox")) is not None and not others:
        return None, rectangle(*_numbers(box, _EXTENT))
    raise ValueError("the object has no box or corners")


def _turned(element: Element, keys: Iterable[str]) -> np.ndarray:
    box = np.array([_numbers(element, keys)])
    if not np.isfinite(box).all():
        raise ValueError("the box holds a value that is not a finite number")
    return to_corners(box)[0]


def _text(element: Element, key: str) -> str:
    return (element.findtext(key) or "").strip()


def _flag(element: Element, key: str) -> bool:
    return _text(element, key).lower() in ("1", "true", "yes")


def _numbers(element: Element, keys: Iterable[str]) -> list[float]:
    texts = {key: _text(element, key) for key in keys}
    for key, text in texts.items():
        if not text:
            raise KeyError(key)
    return [float(text) for text in texts.values()]


def _size(root: Element, *keys: str) -> tuple[int, int] | None:
    width, height = (int(text) if (text := _text(root, key)).isdecimal() else 0 for key in keys)
    return (width, height) if width and height else None
