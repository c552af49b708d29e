"""COCO JSON (Lin et al., ECCV 2014): polygons, RLE masks, or a ``bbox`` with CVAT's rotation.

CVAT sets ``iscrowd`` on every mask, so only a flagged mask in several pieces is taken for a
crowd, and marked difficult.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from pycocotools import mask as rle

from ..geometry.boxes import to_corners
from .masks import MAX_MASK_PIXELS, trace
from .record import LabelledImage, Shape, base_name, points, reading


def read_coco(path: Path, content: dict) -> list[LabelledImage]:
    names = {entry["id"]: str(entry["name"]).strip() for entry in content["categories"]}
    records = {}
    for entry in content["images"]:
        record = LabelledImage(path, "COCO", [], base_name(entry["file_name"]), shares_file=True)
        if entry.get("width") and entry.get("height"):
            record.size = int(entry["width"]), int(entry["height"])
        if entry["id"] in records:
            raise ValueError(f"two images have the id {entry['id']!r}")
        records[entry["id"]] = record
    for number, entry in enumerate(content["annotations"], start=1):
        with reading(f"{path}: annotation {number}"):
            for key, known in (("image_id", records), ("category_id", names)):
                if entry[key] not in known:
                    raise ValueError(f"its {key} {entry[key]!r} is not listed")
            polygons = _polygons(entry)
            difficult = entry.get("ignore") or (entry.get("iscrowd") and len(polygons) > 1)
            score = None if entry.get("score") is None else float(entry["score"])
            shape = Shape(names[entry["category_id"]], polygons, bool(difficult), score)
            records[entry["image_id"]].shapes.append(shape)
    return list(records.values())


def format_coco(
    images: Sequence[tuple[str, tuple[int, int] | None, Sequence[Shape]]], classes: Sequence[str]
) -> str:
    """The text of a file, from each image's file name, size and shapes."""
    entries, annotations = [], []
    for image_id, (name, size, shapes) in enumerate(images, start=1):
        width, height = size or (None, None)
        entries.append(dict(id=image_id, file_name=name, width=width, height=height))
        annotations += [_annotation(shape, classes) | dict(image_id=image_id) for shape in shapes]
    return json.dumps(
        dict(
            images=entries,
            annotations=[dict(entry, id=k) for k, entry in enumerate(annotations, start=1)],
            categories=[dict(id=k, name=name) for k, name in enumerate(classes, start=1)],
        )
    )


def _annotation(shape: Shape, classes: Sequence[str]) -> dict:
    every = np.concatenate(shape.polygons)
    return dict(
        category_id=classes.index(shape.name) + 1,
        segmentation=[polygon.ravel().round(2).tolist() for polygon in shape.polygons],
        bbox=np.r_[every.min(axis=0), np.ptp(every, axis=0)].round(2).tolist(),
        area=sum(shapely.Polygon(polygon).area for polygon in shape.polygons if len(polygon) > 2),
        iscrowd=0,
        ignore=int(shape.difficult),
    )


def _polygons(entry: dict) -> tuple[np.ndarray, ...]:
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict):
        return trace(_decode(segmentation))
    if segmentation and any(segmentation):
        nested = isinstance(segmentation[0], list)
        return tuple(points(polygon) for polygon in (segmentation if nested else [segmentation]))
    if len(entry["bbox"]) != 4:
        raise ValueError("its bbox is not x, y, width, height, and it has no segmentation")
    (x, y), (w, h) = points(entry["bbox"])
    angle = np.radians(float((entry.get("attributes") or {}).get("rotation", 0)))
    return (to_corners(np.array([[x + w / 2, y + h / 2, w, h, angle]]))[0],)


def _decode(segmentation: dict) -> np.ndarray:
    height, width = map(int, segmentation["size"])
    if min(height, width) < 1 or height * width > MAX_MASK_PIXELS:
        raise ValueError(f"a mask must have 1 to {MAX_MASK_PIXELS:,} pixels")
    counts = segmentation["counts"]
    if isinstance(counts, str):
        return rle.decode(dict(size=[height, width], counts=counts))
    if sum(counts) != height * width:
        raise ValueError("the mask's runs do not add up to its size")
    return np.repeat((np.arange(len(counts)) % 2).astype(np.uint8), counts).reshape(width, height).T
