"""Writing a label set in another format, as a folder that can be used as it is."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

from ..errors import PairSegError
from ..files import write_atomically
from ..imagery.rasters import image_size
from .classes import ClassMap
from .coco import format_coco
from .dataset import LabelSet
from .dota import format_dota
from .labelme import format_labelme
from .record import LabelledImage, Shape
from .yolo import format_yolo

_MAIN_SPLITS = ("train", "val", "test")


def convert(found: LabelSet, target: str, out: Path, classes: ClassMap) -> list[str]:
    """Write labels and copy images into a new folder; returns notes on what was lost."""
    if out.exists() and any(out.iterdir()):
        raise PairSegError(f"{out} is not empty; choose a new folder, so that nothing is lost")
    groups = _by_folder(found)
    texts = dict(file for name in groups for file in _files(name, groups[name], target, classes))
    if target == "yolo":
        splits = {name: f"{name}/images" for name in groups if name} or {"train": "images"}
        content = splits | {"names": dict(enumerate(classes.names))}
        texts[Path("data.yaml")] = yaml.safe_dump(content, allow_unicode=True)
    out.mkdir(parents=True, exist_ok=True)
    # Half a data set would train without complaint, so it is put together out of sight.
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as draft:
        for name, records in groups.items():
            for image in (record.image for record in records if record.image):
                Path(draft, name, "images").mkdir(parents=True, exist_ok=True)
                shutil.copyfile(image, Path(draft, name, "images", image.name))
        for path, text in texts.items():
            write_atomically(draft / path, text)
        for path in list(Path(draft).iterdir()):
            path.rename(out / path.name)
    notes = [f"the split {name} is not kept" for name in found.splits if name not in groups]
    difficult = sum(shape.difficult for record in found.records for shape in record.shapes)
    if target == "yolo" and difficult:
        notes.append(f"YOLO has no difficult flag, so {difficult} objects have lost theirs")
    return notes


def _by_folder(found: LabelSet) -> dict[str, list[LabelledImage]]:
    """Each record under one split, or under "" if it has none."""
    names = sorted(found.splits, key=lambda name: name in _MAIN_SPLITS)
    folders = {record: name for name in names for record in found.splits[name]}
    groups = defaultdict(list)
    for record in found.records:
        groups[folders.get(record, "")].append(record)
    for records in groups.values():
        [(stem, count)] = Counter(record.stem.casefold() for record in records).most_common(1)
        if count > 1:
            raise PairSegError(
                f"{count} images are called {stem}; convert their folders one by one"
            )
    return groups


def _files(
    folder: str, records: list[LabelledImage], target: str, classes: ClassMap
) -> Iterator[tuple[Path, str]]:
    entries = []
    for record in records:
        rows, labels = classes.select(record)
        shapes = _shapes(record, rows, [classes.names[label] for label in labels])
        name = record.image.name if record.image else record.image_name or f"{record.stem}.png"
        size = image_size(record.image) if record.image and target != "dota" else record.size
        if target == "dota":
            flags = [int(shape.difficult) for shape in shapes]
            text = format_dota(record.boxes[rows], [shape.name for shape in shapes], flags)
            yield Path(folder, "labelTxt", f"{record.stem}.txt"), text
        elif target == "labelme":
            yield Path(folder, "images", f"{record.stem}.json"), format_labelme(shapes, name, size)
        elif size is None:
            raise PairSegError(f"{record.source}: {target} needs the image's size; no image found")
        elif target == "yolo":
            text = format_yolo(record.boxes[rows], labels.tolist(), size)
            yield Path(folder, "labels", f"{record.stem}.txt"), text
        else:
            entries.append((name, size, shapes))
    if entries:
        yield Path(folder, "annotations.json"), format_coco(entries, classes.names)


def _shapes(record: LabelledImage, rows: np.ndarray, names: list[str]) -> list[Shape]:
    return [replace(record.shapes[row], name=name) for row, name in zip(rows, names, strict=True)]
