"""The JSON, GeoJSON and CSV files of ``pairseg detect``, read back for scoring."""

import csv
from collections.abc import Iterable
from pathlib import Path

from .record import LabelledImage, Shape, points, reading

FORMAT = "pairseg results"
CORNER_FIELDS = [f"{axis}{k}" for k in range(1, 5) for axis in "xy"]


def read_results(path: Path, ships: Iterable[dict]) -> LabelledImage:
    shapes = []
    for number, ship in enumerate(ships, start=1):
        with reading(f"{path}: ship {number}"):
            corners = points(ship[key] for key in CORNER_FIELDS)
            shapes.append(Shape(ship["class"], (corners,), score=float(ship["score"])))
    return LabelledImage(path, FORMAT, shapes)


def read_results_csv(path: Path) -> LabelledImage:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return read_results(path, (row | {"class": row["class"].removeprefix("'")} for row in rows))
