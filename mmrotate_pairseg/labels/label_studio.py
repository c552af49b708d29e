"""Label Studio's JSON and JSON-MIN exports: rectangles, polygons and ellipses.

Coordinates are percentages of the image's sides. A rectangle turns about its first corner.
"""

import math
from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from ..geometry.boxes import rotate
from ..imagery.rasters import IMAGE_SUFFIXES
from .record import (
    LabelledImage,
    Shape,
    ellipse,
    no_area,
    points,
    reading,
    rectangle,
    score_of,
    size_of,
    stated_path,
)


def is_task(entry: dict) -> bool:
    return "annotation_id" in entry or (
        isinstance(entry.get("data"), dict) and bool({"annotations", "predictions"} & set(entry))
    )


def read_label_studio(path: Path, tasks: list[dict], scored: bool) -> list[LabelledImage]:
    """A task that nobody has finished is left out, as its image is not known to be empty."""
    records = []
    for number, task in enumerate(tasks, start=1):
        place = f"{path}: task {task.get('id', number)}"
        with reading(place):
            name = _image_name(task.get("data", task))
            record = LabelledImage(path, "Label Studio JSON", [], name, shares_file=True)
            if not (versions := _versions(task, scored)):
                continue
            if len(versions) > 1:
                record.notes.append(f"{place} is annotated {len(versions)} times; the last is used")
            for region in versions[-1]:
                _add_region(record, region, place)
            records.append(record)
    return records


def _image_name(data: dict) -> str | None:
    for value in data.values():
        if isinstance(value, str):
            address = urlsplit(value)  # a local file's is /data/local-files/?d=FOLDER/NAME
            for name in [*parse_qs(address.query).get("d", []), unquote(address.path)]:
                if Path(name).suffix.lower() in IMAGE_SUFFIXES:
                    return stated_path(name)
    raise ValueError("it names no image")


def _versions(task: dict, scored: bool) -> list[list[dict]]:
    """The regions of each of a task's annotations, with the ground truth or the latest last."""
    if "data" not in task:  # JSON-MIN has the regions under the name of each labelling tool
        entries = [entry for value in task.values() if isinstance(value, list) for entry in value]
        regions = [entry for entry in entries if isinstance(entry, dict)]
        return [regions] if task["annotation_id"] else []
    given = (task.get("predictions") if scored else None) or task.get("annotations") or []
    finished = [version for version in given if not version.get("was_cancelled")]
    finished.sort(key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or ""))
    return [_regions(version["result"]) for version in finished]


def _regions(results: list[dict]) -> list[dict]:
    """Results with one id, such as a rectangle and its label, describe one region."""
    regions: dict[object, dict] = defaultdict(dict)
    for number, result in enumerate(results):
        regions[result.get("id") or number].update(result | (result.get("value") or {}))
    return list(regions.values())


def _add_region(record: LabelledImage, region: dict, place: str) -> None:
    if "rle" in region or "vertices" in region or "imageDataURL" in region:
        raise ValueError("brush and vector regions are not understood; export them as COCO")
    if "x" not in region and "points" not in region:
        return  # a relation, or a choice about the whole image
    if not {"height", "radiusX", "points"} & set(region):
        record.notes.append(no_area(f"{place}: a region", "point"))
        return
    record.size = size_of(region["original_width"], region["original_height"])
    if record.size is None:
        raise ValueError("a region does not give its image's size")
    if float(region.get("image_rotation") or 0):
        record.notes.append(f"{place} was labelled on a turned image; check it on the sheet")
    names = [name for key in region if key.endswith("labels") for name in region[key]]
    polygon = _polygon(region, np.array(record.size) / 100)
    name = str(names[0]).strip() if names else ""
    record.shapes.append(Shape(name, (polygon,), score=score_of(region.get("score"))))


def _polygon(region: dict, percent: np.ndarray) -> np.ndarray:
    if "points" in region:
        return points(region["points"]) * percent
    x, y = origin = points([region["x"], region["y"]])[0] * percent
    degrees = float(region.get("rotation") or 0)
    if "radiusX" in region:
        rx, ry = points([region["radiusX"], region["radiusY"]])[0] * percent
        return ellipse(x, y, rx, ry, degrees)
    level = rectangle(0, 0, region["width"], region["height"]) * percent
    return origin + rotate(level, math.radians(degrees))
