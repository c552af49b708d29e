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

from ..geometry.boxes import rotate
from .masks import trace
from .record import LabelledImage, Shape, base_name, points, reading, rectangle

_NO_AREA = ("point", "points", "line", "linestrip")
_CIRCLE = rotate(np.array([1.0, 0.0]), np.linspace(0, 2 * np.pi, 32, endpoint=False))


def read_labelme(path: Path, content: dict) -> LabelledImage:
    record = LabelledImage(path, "LabelMe JSON", [], base_name(content.get("imagePath")))
    if content.get("imageWidth") and content.get("imageHeight"):
        record.size = int(content["imageWidth"]), int(content["imageHeight"])
    objects: dict[object, Shape] = {}
    for number, entry in enumerate(content["shapes"], start=1):
        place = f"{path}: shape {number}"
        with reading(place):
            kind = entry.get("shape_type") or "polygon"
            if kind in _NO_AREA:
                record.notes.append(f"{place} is a {kind}, which has no area, and is left out")
                continue
            difficult = entry.get("difficult") or (entry.get("flags") or {}).get("difficult")
            score = None if entry.get("score") is None else float(entry["score"])
            name = str(entry["label"] or "").strip()
            shape = Shape(name, _polygons(kind, entry), bool(difficult), score)
            key = number if entry.get("group_id") is None else (name, entry["group_id"])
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
        return (given[0] + _CIRCLE * np.hypot(*(given[1] - given[0])),)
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
