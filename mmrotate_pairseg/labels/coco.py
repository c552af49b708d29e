"""COCO JSON (Lin et al., ECCV 2014): polygons, RLE masks, or a ``bbox`` with CVAT's rotation.

CVAT sets ``iscrowd`` on every mask, so only a flagged mask in several pieces is taken for a
crowd, and marked difficult. Results are a bare list of annotations, to which Ultralytics adds
``poly``, ``rbox`` and ``file_name``.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from pycocotools import mask as rle

from .masks import check_size, from_runs, trace
from .record import (
    LabelledImage,
    Shape,
    flag,
    points,
    reading,
    score_of,
    size_of,
    stated_path,
    turned,
    turned_rectangle,
)

RESULT_LIST = "COCO results"
_OTHER_GEOMETRY = re.compile(r"angle|theta|rotat.*|r_?b+ox|ro?bndbox|obb|poly.*|points|quad.*")


def read_coco(path: Path, content: dict) -> list[LabelledImage]:
    names = {int(entry["id"]): str(entry["name"] or "").strip() for entry in content["categories"]}
    records = {}
    for entry in content["images"]:
        record = LabelledImage(path, "COCO", [], stated_path(entry["file_name"]), shares_file=True)
        record.size = size_of(entry.get("width"), entry.get("height"))
        record.image_id, record.class_ids = _id(entry["id"]), names
        if not record.image_name:
            raise ValueError(f"image {record.image_id} has no file name")
        if record.image_id in records:
            raise ValueError(f"two images have the id {entry['id']!r}")
        records[record.image_id] = record
    for number, entry in enumerate(content["annotations"], start=1):
        with reading(f"{path}: annotation {number}"):
            image, category = _id(entry["image_id"]), int(entry["category_id"])
            if image not in records:
                raise ValueError(f"its image_id {image} is not listed")
            if category not in names:
                raise ValueError(f"its category_id {category} is not listed")
            records[image].shapes.append(_shape(entry, names[category]))
    return list(records.values())


def read_result_list(path: Path, entries: list[dict]) -> list[LabelledImage]:
    """Images and classes are numbered here, and only the labels can name them."""
    records: dict[tuple[str, str | None], LabelledImage] = {}
    for number, entry in enumerate(entries, start=1):
        with reading(f"{path}: result {number}"):
            image_id, name = key = _id(entry["image_id"]), stated_path(entry.get("file_name"))
            if key not in records:
                # Ultralytics' id is the image's stem, and never the one in a COCO file.
                stated_id = None if name or "rbox" in entry else image_id
                records[key] = LabelledImage(
                    path,
                    RESULT_LIST,
                    [],
                    name or f"{image_id}.image",
                    shares_file=True,
                    image_id=stated_id,
                    numbered=True,
                )
            records[key].shapes.append(_shape(entry, str(int(entry["category_id"]))))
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
        **({} if shape.score is None else {"score": shape.score}),
    )


def _id(value: object) -> str:
    """7, 7.0 and "7" are one id."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _shape(entry: dict, name: str) -> Shape:
    polygons, attributes = _polygons(entry), entry.get("attributes") or {}
    marks = entry.get("ignore"), entry.get("difficult"), attributes.get("difficult")
    difficult = any(map(flag, marks)) or (flag(entry.get("iscrowd")) and len(polygons) > 1)
    return Shape(name, polygons, difficult, score_of(entry.get("score")))


def _polygons(entry: dict) -> tuple[np.ndarray, ...]:
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict):
        return trace(_decode(segmentation))
    if segmentation and any(segmentation):
        nested = isinstance(segmentation[0], list)
        return tuple(points(polygon) for polygon in (segmentation if nested else [segmentation]))
    if entry.get("poly"):
        return (points(entry["poly"]),)
    if len(entry.get("rbox") or ()) == 5 and "bbox" not in entry:
        return (turned(*entry["rbox"]),)
    attributes = dict(entry.get("attributes") or {})
    degrees = float(attributes.pop("rotation", 0) or 0)
    for key, value in (entry | attributes).items():
        if value and _OTHER_GEOMETRY.fullmatch(key.lower()):
            raise ValueError(f"its {key!r} is not understood; give the corners as its segmentation")
    if len(entry["bbox"]) != 4:
        raise ValueError("its bbox is not x, y, width, height, and it has no segmentation")
    (x, y), (width, height) = points(entry["bbox"])
    return (turned_rectangle(x, y, x + width, y + height, degrees),)


def _decode(segmentation: dict) -> np.ndarray:
    height, width = map(int, segmentation["size"])
    counts = segmentation["counts"]
    if isinstance(counts, str):
        check_size(width, height)
        return rle.decode(dict(size=[height, width], counts=counts))
    return from_runs([int(count) for count in counts], width, height).T  # runs go down the columns
