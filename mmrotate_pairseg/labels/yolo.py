"""Ultralytics YOLO text: ``class x1 y1 x2 y2 ... [score]``, divided by the width and the height.

Four corners make an OBB label, and any other number a segmentation label. Some tools write four
corners in pixels instead.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import to_corners
from .record import LabelledImage, Shape, points, reading
from .text_rows import Row
from .yolo_config import YoloConfig

FORMAT = "YOLO"
_MAX_MISFIT = 0.1  # YOLO has true rectangles, where DOTA has any four corners


def in_fractions(fields: list[str]) -> bool:
    """A class number, then only fractions. No DOTA box is so small."""
    try:
        return float(fields[0]).is_integer() and all(abs(float(v)) <= 2 for v in fields[1:])
    except ValueError:
        return False


def class_comes_first(path: Path, rows: list[Row]) -> bool:
    """Whether rows of pixels start with their class number, where DOTA's would end with it.

    Read from the wrong end, the corners slip by one place and no longer make a box.
    """
    try:
        table = np.array([fields[:9] for _, fields in rows], np.float64)
    except ValueError:
        return False
    if table.shape[1] < 9 or not np.isfinite(table).all():
        return False
    may_be_first, may_be_last = ((table[:, k] >= 0) & (table[:, k] % 1 == 0) for k in (0, 8))
    if not may_be_first.all() or not may_be_last.all():
        return bool(may_be_first.all())
    first, last = _misfit(table[:, 1:]), _misfit(table[:, :8])
    if 2 * min(first, last) >= max(first, last) or _MAX_MISFIT < first < last:
        raise PairSegError(
            f"{path}: the rows are all numbers, and the class could be the first or the ninth;"
            " put the class's name after the eight coordinates"
        )
    return first < last


def read_yolo(path: Path, rows: list[Row], config: YoloConfig, scored: bool) -> LabelledImage:
    if config.keypoints:
        raise PairSegError(f"{path}: {config.path} describes keypoints, which make no outline")
    names, fractions = config.names, in_fractions(rows[0].fields)
    record = LabelledImage(path, FORMAT, [], class_ids=names, numbered=not names)
    record.unit = "fractions" if fractions else "pixels"
    for number, fields in rows:
        with reading(f"{path}:{number}"):
            _check_row(fields, fractions, scored)
            index, values = int(float(fields[0])), fields[1:]
            if names and index not in names:
                raise ValueError(f"class {index} is not among the {len(names)} names")
            score = float(values.pop()) if len(values) % 2 else None
            record.shapes.append(
                Shape(names.get(index, str(index)), (points(values),), score=score)
            )
    if all(len(fields) == 7 for _, fields in rows):
        record.notes.append(
            f"{path}: every row is read as a triangle; if the numbers are a centre, sides and an"
            " angle, give four corners instead"
        )
    return record


def scale_to_pixels(record: LabelledImage, size: tuple[int, int] | None) -> None:
    if size is None:
        raise PairSegError(
            f"{record.source}: YOLO labels need their image's size, but no image was found"
        )
    record.shapes = [replace(s, polygons=(s.polygons[0] * size,)) for s in record.shapes]
    record.size, record.unit = size, "pixels"


def format_yolo(
    boxes: np.ndarray, labels: list[int], size: tuple[int, int], scores: list[float] | None = None
) -> str:
    table = (to_corners(boxes) / size).reshape(-1, 8)
    table = table if scores is None else np.column_stack([table, scores])
    rows = zip(labels, table.tolist(), strict=True)
    return "".join(f"{label} {' '.join(f'{v:.7f}' for v in row)}\n" for label, row in rows)


def _check_row(fields: list[str], fractions: bool, scored: bool) -> None:
    if not fractions:
        if len(fields) not in (9, 10):
            raise ValueError("expected a class number and four corners")
        return
    with_score = len(fields) % 2 == 0
    if len(fields) < 7 or not in_fractions(fields):
        hint = "; five make a horizontal box, with no angle" if len(fields) == 5 else ""
        raise ValueError(f"expected a class number and three or more corners as fractions{hint}")
    if with_score and len(fields) != 10 and not scored:
        raise ValueError("the coordinates do not come in x, y pairs")


def _misfit(rows: np.ndarray) -> float:
    """How far (N, 8) corners are from parallelograms, whose diagonals halve each other."""
    a, b, c, d = rows.reshape(-1, 4, 2).transpose(1, 0, 2)
    pairings = np.array([a + c - b - d, a + b - c - d, a + d - b - c])  # in any order
    lengths = np.linalg.norm(pairings, axis=2)
    return float(np.mean(lengths.min(axis=0) / (lengths.max(axis=0) + 1e-9)))
