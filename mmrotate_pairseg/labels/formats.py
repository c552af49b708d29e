"""Which reader a label file needs."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from ..errors import PairSegError
from ..imagery.rasters import image_size
from . import coco, dota, labelme, results, xml_formats, yolo
from .record import LabelledImage, reading
from .text_rows import read_rows

LABEL_SUFFIXES = {".txt", ".xml", ".json"}
PREDICTION_SUFFIXES = LABEL_SUFFIXES | {".geojson", ".csv"}
MAX_BYTES = 1 << 30


def read_label_file(
    path: Path,
    image: Path | None = None,
    scored: bool = False,
    find_names: Callable[[Path], Mapping[int, str]] = yolo.find_names,
) -> list[LabelledImage] | None:
    """The records in a file, or None if it is JSON or XML that holds something else.

    Args:
        image: the file's image, which only YOLO labels need.
        scored: the file holds predictions.
        find_names: gives YOLO's class names for a folder.
    """
    if path.stat().st_size > MAX_BYTES:
        raise PairSegError(f"{path}: a label file may be {MAX_BYTES >> 20:,} MB at most")
    suffix = path.suffix.lower()
    with reading(path):
        if suffix == ".xml":
            record = xml_formats.read_xml(path)
            return None if record is None else [record]
        if suffix in (".json", ".geojson"):
            return _read_json(path)
        if suffix == ".csv":
            return [results.read_results_csv(path)]
    rows = read_rows(path)
    if scored and path.name.startswith(dota.SUBMISSION_PREFIX):
        return dota.read_submission(path, rows)
    if rows and yolo.looks_like_yolo(rows[0][1]):
        size = image_size(image) if image else None
        return [yolo.read_yolo(path, rows, size, find_names(path.parent))]
    return [dota.read_dota(path, rows, scored)]


def _read_json(path: Path) -> list[LabelledImage] | None:
    try:
        content = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise PairSegError(f"{path}:{error.lineno}: not valid JSON ({error.msg})") from error
    except RecursionError as error:
        raise PairSegError(f"{path}: the JSON is nested too deeply") from error
    if not isinstance(content, dict):
        return None
    if "shapes" in content:
        return [labelme.read_labelme(path, content)]
    if "annotations" in content:
        return coco.read_coco(path, content)
    if "ships" in content:
        return [results.read_results(path, content["ships"])]
    if "features" in content and path.suffix.lower() == ".geojson":
        return [results.read_results(path, (ship["properties"] for ship in content["features"]))]
    return None
