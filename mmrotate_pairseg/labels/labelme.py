"""LabelMe JSON, and X-AnyLabeling's dialect of it.

A ``rectangle`` has two points or four. The points of a ``rotation`` are already turned, so its
``direction`` is not applied again. Shapes with one label and one ``group_id`` are one object.
"""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from .masks import trace
from .record import (
    LabelledImage,
    Shape,
    ellipse,
    flag,
    no_area,
    points,
    reading,
    rectangle,
    score_of,
    size_of,
    stated_path,
)

_NO_AREA = ("point", "points", "line", "linestrip")


def read_labelme(path: Path, content: dict) -> LabelledImage:
    record = LabelledImage(path, "LabelMe JSON", [], stated_path(content.get("imagePath")))
    record.size = size_of(content.get("imageWidth"), content.get("imageHeight"))
    objects: dict[object, Shape] = {}
    for number, entry in enumerate(content["shapes"], start=1):
        place = f"{path}: shape {number}"
        with reading(place):
            kind = entry.get("shape_type") or "polygon"
            if kind in _NO_AREA:
                record.notes.append(no_area(place, kind))
                continue
            flags = entry.get("flags") or {}
            difficult = flag(entry.get("difficult")) or flag(flags.get("difficult"))
            name = str(entry["label"] or "").strip()
            shape = Shape(name, _polygons(kind, entry), difficult, score_of(entry.get("score")))
            key = number if entry.get("group_id") in (None, "") else (name, str(entry["group_id"]))
            if key in objects:
                shape = replace(shape, polygons=objects[key].polygons + shape.polygons)
            objects[key] = shape
    record.shapes = list(objects.values())
    return record


def format_labelme(shapes: Sequence[Shape], image_path: str, size: tuple[int, int] | None) -> str:
    entries = [
        dict(
            label=shape.name,
            points=polygon.round(2).tolist(),
            group_id=number if len(shape.polygons) > 1 else None,
            shape_type="polygon",
            flags={"difficult": True} if shape.difficult else {},
            **({} if shape.score is None else {"score": shape.score}),
        )
        for number, shape in enumerate(shapes)
        for polygon in shape.polygons
    ]
    width, height = size or (None, None)
    image = dict(imagePath=image_path, imageData=None, imageHeight=height, imageWidth=width)
    return json.dumps(dict(version="5.0.1", flags={}, shapes=entries, **image), indent=1)


def _polygons(kind: str, entry: dict) -> tuple[np.ndarray, ...]:
    given = points(entry["points"])
    if kind == "circle":
        (x, y), radius = given[0], np.hypot(*(given[1] - given[0]))
        return (ellipse(x, y, radius, radius),)
    if kind == "mask":
        try:
            mask = np.asarray(Image.open(io.BytesIO(base64.b64decode(entry["mask"]))).convert("L"))
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise ValueError("the mask is not a readable picture") from error
        return tuple(polygon + given[0].astype(int) for polygon in trace(mask))
    if kind == "rectangle" and len(given) == 2:
        return (rectangle(*given.ravel()),)
    if kind in ("polygon", "rectangle", "rotation", "oriented_rectangle", "quadrilateral"):
        return (given,)
    raise ValueError(f"the shape type {kind!r} is unknown")
