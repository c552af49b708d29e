"""Which reader a label file needs."""

from pathlib import Path

from ..errors import PairSegError
from . import coco, cvat, dota, label_studio, labelme, results, xml_formats, yolo
from .record import LabelledImage, read_json, reading
from .text_rows import is_prose, read_rows
from .yolo_config import YoloConfigs

LABEL_SUFFIXES = {".txt", ".xml", ".json"}
MAX_BYTES = 1 << 30


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise PairSegError(f"{path}: a label file may be {MAX_BYTES >> 20:,} MB at most")


def read_label_file(
    path: Path, configs: YoloConfigs, scored: bool, expected: bool
) -> list[LabelledImage] | None:
    """The records in a file, or None if it holds something else.

    Args:
        configs: gives YOLO's class names.
        scored: the file holds predictions.
        expected: the file has an image's name, so text that is no label is a broken label.
    """
    check_size(path)
    with reading(path):
        if path.suffix.lower() == ".xml":
            return _read_xml(path)
        if path.suffix.lower() == ".json":
            return _read_json(path, scored)
    rows = read_rows(path)
    if scored and path.name.startswith(dota.SUBMISSION_PREFIX):
        return dota.read_submission(path, rows)
    if not expected and is_prose(rows):
        return None
    if rows and (yolo.in_fractions(rows[0].fields) or yolo.class_comes_first(path, rows)):
        return [yolo.read_yolo(path, rows, configs.for_folder(path.parent), scored)]
    return [dota.read_dota(path, rows, scored)]


def _read_xml(path: Path) -> list[LabelledImage] | None:
    root = xml_formats.parse_xml(path)
    if root.tag == "HRSC_Image":
        return [xml_formats.read_hrsc(path, root)]
    if root.tag == "annotation":
        return [xml_formats.read_voc(path, root)]
    return cvat.read_cvat(path, root) if root.tag == "annotations" else None


def _read_json(path: Path, scored: bool) -> list[LabelledImage] | None:
    content = read_json(path)
    entries = content if isinstance(content, list) else [content]
    if not entries:
        return [] if scored else None
    if not isinstance(first := entries[0], dict):
        return None
    if label_studio.is_task(first):
        return label_studio.read_label_studio(path, entries, scored)
    if isinstance(content, list):
        return coco.read_result_list(path, content) if scored and "image_id" in first else None
    if "shapes" in content:
        return [labelme.read_labelme(path, content)]
    if "annotations" in content:
        return coco.read_coco(path, content)
    return [results.read_results(path, content)] if "ships" in content else None
