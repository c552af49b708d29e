"""What ``pairseg detect`` writes, read back: its JSON files, and the journals that it keeps."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from .record import LabelledImage, Shape, points, reading, score_of, size_of, stated_path

FORMAT = "pairseg results"
JOURNAL = ".pairseg-journal"
CORNER_FIELDS = [f"{axis}{k}" for k in range(1, 5) for axis in "xy"]
MEASURE_FIELDS = ["longitude", "latitude", "length_m", "beam_m", "bearing_deg"]


def read_results(path: Path, content: dict) -> LabelledImage:
    record = LabelledImage(path, FORMAT, [], stated_path(content.get("image")), trusts_name=True)
    record.size = size_of(content.get("width"), content.get("height"))
    for number, ship in enumerate(content["ships"], start=1):
        with reading(f"{path}: ship {number}"):
            corners = points(ship[key] for key in CORNER_FIELDS)
            name = str(ship["class"] or "").strip()
            record.shapes.append(Shape(name, (corners,), score=score_of(ship["score"])))
    return record


class Journals:
    """Which image each result file is of. DOTA text and CSV have no room to say so themselves."""

    def __init__(self) -> None:
        self._folders: dict[str, Mapping[str, str]] = {}

    def name_image(self, record: LabelledImage) -> None:
        """Give a record the image that a journal in or above its folder has for its file."""
        path = os.path.abspath(record.source)
        if not record.shares_file and (image := self._images(os.path.dirname(path)).get(path)):
            record.image_name, record.trusts_name = record.image_name or stated_path(image), True

    def _images(self, folder: str) -> Mapping[str, str]:
        if folder not in self._folders:
            images: dict[str, str] = {}
            parent = os.path.dirname(folder)
            for entry in _entries(Path(folder, JOURNAL)):
                with suppress(KeyError, TypeError):
                    image = entry["image"]
                    image = image if "://" in image else os.path.join(folder, image)
                    images |= {os.path.join(folder, name): image for name in entry["files"]}
            self._folders[folder] = images or (self._images(parent) if parent != folder else {})
        return self._folders[folder]


def searched_images(layer: Path) -> list[str] | None:
    """The images of the batch that made a layer, with or without ships, if its record is there."""
    try:
        record = json.loads((_records_of(layer) / "layer.json").read_bytes())
        return [str(image) for image in record["images"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None


def searched_windows(layer: Path) -> dict[str, list[int] | None]:
    """The pixels ``x1, y1, x2, y2`` that a layer's batch searched, by each image's absolute path.

    They are None for an image that lay outside the area of interest.
    """
    folder, windows = _records_of(layer), {}
    for entry in _entries(folder / JOURNAL):
        with suppress(KeyError, TypeError):
            windows[os.path.abspath(folder / entry["image"])] = entry["search"]["window"]
    return windows


def _records_of(layer: Path) -> Path:
    return layer.with_name(f".{layer.name}.pairseg")


def _entries(journal: Path) -> Iterator[dict]:
    if os.access(journal, os.R_OK):
        for line in journal.read_bytes().splitlines():
            with suppress(ValueError):  # a line that a crash cut short
                if isinstance(entry := json.loads(line), dict):
                    yield entry
