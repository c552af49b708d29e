"""CVAT's own XML, "CVAT for images 1.1": boxes and ellipses with a rotation, polygons and masks.

Polygons and masks with one label and one ``group_id`` are one object.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
from lxml.etree import _Element as Element

from .layout import split_named
from .masks import from_runs, trace
from .record import (
    LabelledImage,
    Shape,
    ellipse,
    flag,
    no_area,
    points,
    reading,
    score_of,
    size_of,
    stated_path,
    turned_rectangle,
)

_NO_AREA = {"points": "point", "polyline": "line", "skeleton": "skeleton"}


def read_cvat(path: Path, root: Element) -> list[LabelledImage]:
    if root.find("track") is not None:
        raise ValueError('it has the tracks of a video; export it as "CVAT for images"')
    return [_image(path, element) for element in root.iterfind("image")]


def _image(path: Path, image: Element) -> LabelledImage:
    with reading(f"{path}:{image.sourceline}"):
        name, size = image.attrib["name"], size_of(image.get("width"), image.get("height"))
    record = LabelledImage(path, "CVAT XML", [], stated_path(name), size, shares_file=True)
    record.split = split_named(image.get("subset", ""))
    objects: dict[object, Shape] = {}
    for number, element in enumerate(image.iterchildren("*")):
        place = f"{path}:{element.sourceline}"
        if element.tag in _NO_AREA:
            record.notes.append(no_area(place, _NO_AREA[element.tag]))
        elif element.tag != "tag":  # which describes the whole image
            with reading(place):
                shape = _shape(element)
            group = element.get("group_id", "0") if element.tag in ("polygon", "mask") else "0"
            key = number if group == "0" else (shape.name, group)
            if key in objects:
                shape = replace(shape, polygons=objects[key].polygons + shape.polygons)
            objects[key] = shape
    record.shapes = list(objects.values())
    return record


def _shape(element: Element) -> Shape:
    attributes = {child.get("name"): child.text for child in element.iterfind("attribute")}
    difficult, score = flag(attributes.get("difficult")), score_of(attributes.get("score"))
    return Shape(element.attrib["label"].strip(), _polygons(element), difficult, score)


def _polygons(element: Element) -> tuple[np.ndarray, ...]:
    def numbers(*keys: str) -> list[float]:
        return [float(element.attrib[key]) for key in keys]

    degrees = float(element.get("rotation", 0))
    if element.tag == "box":
        x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
        return (turned_rectangle(x1, y1, x2, y2, degrees),)
    if element.tag == "ellipse":
        cx, cy, rx, ry = numbers("cx", "cy", "rx", "ry")
        return (ellipse(cx, cy, rx, ry, degrees),)
    if element.tag == "polygon":
        return (points(pair.split(",") for pair in element.attrib["points"].split(";")),)
    if element.tag == "mask":
        left, top, width, height = map(int, numbers("left", "top", "width", "height"))
        mask = from_runs([int(run) for run in element.attrib["rle"].split(",")], height, width)
        return tuple(polygon + np.array([left, top]) for polygon in trace(mask))
    raise ValueError(f"the shape type {element.tag!r} is unknown")
