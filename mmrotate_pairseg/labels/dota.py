"""DOTA text (Xia et al., CVPR 2018).

A label line is ``x1 y1 x2 y2 x3 y3 x4 y4 class [difficult]``. A prediction has its score in the
last place. A Task 1 submission has a ``Task1_CLASS.txt`` per class, of ``image score x1 ... y4``.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import to_corners
from .layout import as_file_name
from .record import LabelledImage, Shape, points, reading
from .text_rows import Row

SUBMISSION_PREFIX = "Task1_"
_SCORE = re.compile(r"\d*\.\d+")
_LETTER = re.compile(r"[^\W\d_eE]")  # an e can belong to a number


def read_dota(path: Path, rows: list[Row], scored: bool) -> LabelledImage:
    shapes = []
    for number, fields in rows:
        with reading(f"{path}:{number}"):
            shapes.append(_shape(fields, scored))
    if shapes and all(0 < np.abs(shape.polygons[0]).max() <= 2 for shape in shapes):
        raise PairSegError(f"{path}: the corners are fractions, but DOTA's must be pixels")
    return LabelledImage(path, "DOTA", shapes)


def read_submission(path: Path, rows: list[Row]) -> list[LabelledImage]:
    name, shapes = path.stem.removeprefix(SUBMISSION_PREFIX), defaultdict(list)
    for number, fields in rows:
        with reading(f"{path}:{number}"):
            if len(fields) < 10:
                raise ValueError("expected an image's name, a score and eight coordinates")
            shape = Shape(name, (points(fields[-8:]),), score=float(fields[-9]))
            shapes[" ".join(fields[:-9])].append(shape)
    return [
        LabelledImage(path, "DOTA Task 1", found, as_file_name(image), shares_file=True)
        for image, found in shapes.items()
    ]


def format_dota(boxes: np.ndarray, names: Iterable[str], lasts: Iterable[object]) -> str:
    """The text of a file; ``lasts`` are difficult flags as 0 and 1, or scores."""
    rows = zip(format_corners(boxes), names, lasts, strict=True)
    return "".join(f"{corners} {one_word(name)} {last}\n" for corners, name, last in rows)


def format_corners(boxes: np.ndarray) -> list[str]:
    return [" ".join(f"{v:.2f}" for v in row) for row in to_corners(boxes).reshape(-1, 8).tolist()]


def one_word(name: str) -> str:
    """A class name as DOTA spells them, with hyphens for spaces."""
    return "-".join(name.split())


def _shape(fields: list[str], scored: bool) -> Shape:
    if len(fields) < 9:
        hint = "; separate them by spaces" if any("," in text for text in fields) else ""
        raise ValueError(f"expected eight coordinates and a class, not {len(fields)} fields{hint}")
    corners, words, last = (points(fields[:8]),), fields[8:], None
    if len(words) > 1 and not _LETTER.search(words[-1]):
        last = float(words.pop())
    if len(words) > 1 and words[0].replace(".", "").isdigit():
        raise ValueError("expected a class after eight coordinates, but the numbers go on")
    if len(words) > 1 and _SCORE.fullmatch(words[-1]):
        raise ValueError("expected one number after the class: a difficult flag or a score")
    if scored:
        return Shape(" ".join(words), corners, score=last)
    if last not in (None, 0, 1, 2):  # tiling tools write 2 for an object that they cut
        raise ValueError(f"the difficult flag is {last:g}, not 0 or 1; is this a prediction?")
    return Shape(" ".join(words), corners, difficult=bool(last))
