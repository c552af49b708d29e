"""What is in a labelled folder, and what is wrong with it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import envelopes, rescale
from ..imagery import drawing
from ..imagery.rasters import image_size, open_scene
from ..imagery.scenes import overview, resample
from ..labels.dataset import LabelSet
from ..labels.record import LabelledImage

_CELL, _COLUMNS, _ROWS = 400, 5, 4
_COMPARED_SIDE = 4096  # larger scenes are compared in a shrunken copy


def describe(found: LabelSet) -> str:
    """Formats, counts and histograms."""
    shapes = [shape for record in found.records for shape in record.shapes]
    boxes = np.concatenate([np.zeros((0, 5)), *(record.boxes for record in found.records)])
    formats = Counter(record.format for record in found.records if record.shapes)
    splits = {name: len(records) for name, records in found.splits.items()}
    empty = sum(not record.shapes for record in found.records)
    lines = [
        f"Format:  {_counts(formats)}",
        f"Images:  {len(found.records)} labelled, of which {empty} with no object",
        f"Splits:  {_counts(splits)}",
        f"Objects: {len(shapes)}, of which {sum(shape.difficult for shape in shapes)} difficult",
        f"Classes: {_counts(Counter(shape.name for shape in shapes))}",
        "Length in pixels:",
        *_histogram(boxes[:, 2], [0, *2 ** np.arange(3, 11), np.inf]),
        "Angle in degrees, clockwise:",
        *_histogram(np.degrees(boxes[:, 4]).clip(-90), range(-90, 91, 30)),
    ]
    return "\n".join(lines)


def inspect_images(found: LabelSet) -> tuple[list[str], list[str]]:
    """The errors and warnings that only the images can reveal."""
    errors, warnings, sizes = [], [], {}
    for record in found.records:
        if record.image is None:
            warnings.append(f"{record.source}: no image named {record.stem}")
            continue
        try:
            size = sizes[record] = image_size(record.image)
        except (PairSegError, OSError) as error:
            errors.append(str(error))
            continue
        extents = envelopes(record.boxes)
        if outside := ((extents[:, :2] >= size) | (extents[:, 2:] <= 0)).any(axis=1).sum():
            warnings.append(f"{record.source}: {outside} boxes lie outside {record.image.name}")
    return errors, warnings + _twins(found, sizes, errors)


def contact_sheet(records: Sequence[LabelledImage]) -> np.ndarray | None:
    """Evenly chosen images with their labels: green, or yellow if difficult."""
    pictured = [(record, record.image) for record in records if record.image and record.shapes]
    cells = []
    for record, path in pictured[:: max(len(pictured) // (_COLUMNS * _ROWS), 1)][
        : _COLUMNS * _ROWS
    ]:
        try:
            with open_scene(path) as scene:
                picture, scale = overview(scene, _CELL)[0], _CELL / max(scene.size)
        except PairSegError:
            continue  # named among the errors
        width, height = (max(round(side * scale), 1) for side in scene.size)
        cell = np.zeros((_CELL + 20, _CELL + 4, 3), np.uint8)
        cell[:height, :width] = resample(picture, (width, height))
        boxes = rescale(record.boxes, scale, scale)
        difficult = np.array([shape.difficult for shape in record.shapes])
        drawing.draw_boxes(cell, boxes[~difficult], drawing.GREEN, 1)
        drawing.draw_boxes(cell, boxes[difficult], drawing.YELLOW, 1)
        name = record.name[-40:].encode("ascii", "replace").decode()  # all that OpenCV's font has
        cv2.putText(cell, name, (2, _CELL + 14), cv2.FONT_HERSHEY_PLAIN, 1, (255, 255, 255))
        cells.append(cell)
    if not cells:
        return None
    columns = min(len(cells), _COLUMNS)
    cells += [np.zeros_like(cells[0])] * (-len(cells) % columns)
    return np.vstack([np.hstack(cells[k : k + columns]) for k in range(0, len(cells), columns)])


def _twins(found: LabelSet, sizes: dict[LabelledImage, tuple], errors: list[str]) -> list[str]:
    """Images with the same pixels in different splits. Only images of one size are decoded."""
    splits = defaultdict(set)
    for name, records in found.splits.items():
        for record in records:
            splits[record].add(name)

    def straddling(keys: dict) -> list[list[LabelledImage]]:
        groups = defaultdict(list)
        for record, key in keys.items():
            groups[key].append(record)
        return [g for g in groups.values() if not set.intersection(*(splits[r] for r in g))]

    def digest(record: LabelledImage) -> object:
        try:
            with open_scene(Path(record.image or "")) as scene:
                return sizes[record], hashlib.sha256(
                    overview(scene, _COMPARED_SIDE)[0].data
                ).digest()
        except PairSegError as error:
            errors.append(str(error))
            return record

    same_size = straddling({record: size for record, size in sizes.items() if splits[record]})
    suspects = [record for group in same_size for record in group]
    with ThreadPoolExecutor() as pool:
        digests = dict(zip(suspects, pool.map(digest, suspects), strict=True))
    return [
        "the same pixels in different splits: "
        + ", ".join(f"{record.name} ({min(splits[record])})" for record in group)
        for group in straddling(digests)
    ]


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in sorted(counts.items())) or "none"


def _histogram(values: np.ndarray, edges: Sequence[float]) -> list[str]:
    counts = np.histogram(values, edges)[0]
    bars = np.ceil(40 * counts / max(counts.max(), 1)).astype(int)
    rows = zip(pairwise(edges), counts, bars, strict=True)
    return [
        f"  {low:5.0f} to {high:<5.0f}{count:7} {'#' * bar}" for (low, high), count, bar in rows
    ]
