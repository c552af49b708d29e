"""Ultralytics YOLO-OBB: ``class x1 y1 ... y4 [score]``, divided by the width and the height.

Class names come from ``names`` in the nearest YAML file, or from the nearest ``classes.txt``.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import yaml

from ..errors import PairSegError
from ..geometry.boxes import to_corners
from .record import LabelledImage, Shape, points, reading
from .text_rows import Row

_FOLDERS_UP = 3  # from labels/train/ or train/labels/ to the data set's root


def looks_like_yolo(fields: list[str]) -> bool:
    """A class number, then only fractions. No DOTA box is so small."""
    try:
        return float(fields[0]).is_integer() and all(abs(float(v)) <= 2 for v in fields[1:9])
    except ValueError:
        return False


def read_yolo(
    path: Path, rows: list[Row], size: tuple[int, int] | None, names: Mapping[int, str]
) -> LabelledImage:
    if size is None:
        raise PairSegError(f"{path}: YOLO labels need their image's size, but no image was found")
    shapes = []
    for number, fields in rows:
        with reading(f"{path}:{number}"):
            if len(fields) not in (9, 10) or not looks_like_yolo(fields):
                hint = "; five make a horizontal box, with no angle" if len(fields) == 5 else ""
                raise ValueError(f"expected a class number and eight fractions{hint}")
            index = int(float(fields[0]))
            if names and index not in names:
                raise ValueError(f"class {index} is not among the {len(names)} names")
            score = float(fields[9]) if len(fields) == 10 else None
            shapes.append(
                Shape(names.get(index, str(index)), (points(fields[1:9]) * size,), score=score)
            )
    return LabelledImage(path, "YOLO-OBB", shapes, size=size)


def find_names(folder: Path) -> dict[int, str]:
    """The class names for the label files in a folder; none if no file lists them."""
    for place in [folder.absolute(), *folder.absolute().parents][:_FOLDERS_UP]:
        for path in sorted([*place.glob("*.yaml"), *place.glob("*.yml")]):
            try:
                content = yaml.safe_load(path.read_bytes())
            except yaml.YAMLError as error:
                raise PairSegError(f"{path}: {error}") from error
            if isinstance(content, dict) and "names" in content:
                with reading(path):
                    return _numbered(content["names"])
        if (path := place / "classes.txt").exists():
            with reading(path):
                return _numbered(path.read_text(encoding="utf-8-sig").strip().splitlines())
    return {}


def format_yolo(boxes: np.ndarray, labels: list[int], size: tuple[int, int]) -> str:
    rows = zip(labels, (to_corners(boxes) / size).reshape(-1, 8).tolist(), strict=True)
    return "".join(f"{label} {' '.join(f'{v:.7f}' for v in row)}\n" for label, row in rows)


def _numbered(names: str | list | dict) -> dict[int, str]:
    names = [names] if isinstance(names, str) else names
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return {int(index): str(name).strip() for index, name in pairs}
