"""Writing a label set in another format, as a folder that can be used as it is."""

import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import yaml

from ..errors import PairSegError
from ..files import write_atomically
from ..imagery.rasters import IMAGE_SUFFIXES, image_size
from ..imagery.sources import source_files, source_stem
from .classes import ClassMap
from .coco import format_coco
from .dataset import LabelSet
from .dota import format_dota
from .identity import file_name
from .labelme import format_labelme
from .layout import SCORES_FOLDER, common_folder, folders_under
from .record import LabelledImage, Shape
from .yolo import format_yolo

_MAIN_SPLITS = ("train", "val", "test")
_TEXT_FOLDERS = {"dota": "labelTxt", "yolo": "labels"}


@dataclass(frozen=True)
class _Entry:
    """An image, with its path under ``images`` and the objects that are kept."""

    record: LabelledImage
    path: Path
    shapes: list[Shape]
    boxes: np.ndarray
    labels: list[int]

    def size(self, needed_by: str | None = None) -> tuple[int, int] | None:
        size = image_size(self.record.image) if self.record.image else self.record.size
        if size is None and needed_by:
            raise PairSegError(
                f"{self.record.source}: {needed_by} needs the image's size; no image found"
            )
        return size

    def label_path(self, suffix: str) -> Path:
        return self.path.with_name(source_stem(self.path) + suffix)


def convert(found: LabelSet, target: str, out: Path, classes: ClassMap) -> list[str]:
    """Write labels and copy images into a new folder; returns notes on what was lost."""
    if out.exists() and any(out.iterdir()):
        raise PairSegError(f"{out} is not empty; choose a new folder, so that nothing is lost")
    groups = {split: _entries(records, classes) for split, records in _by_split(found).items()}
    texts: dict[Path, str] = {}
    for split, entries in groups.items():
        texts.update(_files(split, entries, target, classes))
    notes = [f"the split {name} is not kept" for name in found.splits if name not in groups]
    shapes = [shape for entries in groups.values() for entry in entries for shape in entry.shapes]
    if target in _TEXT_FOLDERS and any(shape.score is not None for shape in shapes):
        for split, entries in groups.items():
            texts.update(_scored_files(split, entries, target))
        notes.append(f"{target} labels have no scores, so a copy with them is in {SCORES_FOLDER}")
    if target == "yolo":
        texts[Path("data.yaml")] = _data_yaml(groups, classes)
        if not {"train", "val"} <= groups.keys():
            notes.append("data.yaml names one folder for train and val, as the set lacks a split")
        if difficult := sum(shape.difficult for shape in shapes):
            notes.append(f"YOLO has no difficult flag, so {difficult} objects have lost theirs")
    out.mkdir(parents=True, exist_ok=True)
    # Half a data set would train without complaint, so it is put together out of sight.
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as draft:
        for split, entries in groups.items():
            for entry in entries:
                if entry.record.image:
                    _copy_image(entry.record.image, Path(draft, split, "images", entry.path))
        for path, text in texts.items():
            if (draft / path).exists():
                raise PairSegError(f"the labels would replace {path}; convert to another format")
            write_atomically(draft / path, text)
        for path in list(Path(draft).iterdir()):
            path.rename(out / path.name)
    return notes


def _by_split(found: LabelSet) -> dict[str, list[LabelledImage]]:
    """Each record under one split, or under "" if it has none."""
    names = sorted(found.splits, key=lambda name: name in _MAIN_SPLITS)
    folders = {record: name for name in names for record in found.splits[name]}
    groups = defaultdict(list)
    for record in found.records:
        groups[folders.get(record, "")].append(record)
    return groups


def _entries(records: list[LabelledImage], classes: ClassMap) -> list[_Entry]:
    """Images go into one folder, unless some share a name: then all keep their own."""
    flat = max(Counter(record.stem.casefold() for record in records).values()) == 1
    root = common_folder([record.location for record in records])
    entries = []
    for record in records:
        folders = () if flat else folders_under(root, record.location)
        name = record.image.name if record.image else file_name(record) or f"{record.stem}.png"
        if source_stem(Path(name)) != record.stem:  # a stale name inside the labels
            name = record.stem + (Path(name).suffix or ".png")
        # Ultralytics takes the last folder called images for the one that matches labels.
        path = Path(*(folder for folder in folders if folder != "images"), name)
        rows, labels = classes.select(record)
        shapes = [
            replace(record.shapes[row], name=classes.names[label])
            for row, label in zip(rows, labels, strict=True)
        ]
        entries.append(_Entry(record, path, shapes, record.boxes[rows], labels.tolist()))
    places: dict[str, _Entry] = {}
    for entry in entries:
        if (other := places.setdefault(str(entry.label_path("")).casefold(), entry)) is not entry:
            raise PairSegError(
                f"{other.record.location} and {entry.record.location} would share a label file;"
                " rename one"
            )
    return entries


def _files(
    split: str, entries: list[_Entry], target: str, classes: ClassMap
) -> Iterator[tuple[Path, str]]:
    if target == "coco":
        images = [(entry.path.as_posix(), entry.size(target), entry.shapes) for entry in entries]
        yield Path(split, "annotations.json"), format_coco(images, classes.names)
        return
    for entry in entries:
        if target == "labelme":
            text = format_labelme(entry.shapes, entry.path.name, entry.size())
            yield Path(split, "images", entry.label_path(".json")), text
        else:
            path = Path(split, _TEXT_FOLDERS[target], entry.label_path(".txt"))
            yield path, _text(entry, target, scores=None)


def _scored_files(split: str, entries: list[_Entry], target: str) -> Iterator[tuple[Path, str]]:
    """The same objects as predictions. One that was added by hand is certain."""
    for entry in entries:
        scores = [1.0 if shape.score is None else shape.score for shape in entry.shapes]
        yield Path(SCORES_FOLDER, split, entry.label_path(".txt")), _text(entry, target, scores)


def _text(entry: _Entry, target: str, scores: list[float] | None) -> str:
    if target == "yolo" and (size := entry.size(target)):
        return format_yolo(entry.boxes, entry.labels, size, scores)
    flags = [int(shape.difficult) for shape in entry.shapes]
    return format_dota(entry.boxes, [shape.name for shape in entry.shapes], scores or flags)


def _data_yaml(splits: Collection[str], classes: ClassMap) -> str:
    """Ultralytics demands both train and val. A test split stands in only for want of any other."""
    folders = {split: Path(split, "images").as_posix() for split in splits}
    choices = [split for split in ("train", "trainval", "", "val", *splits) if split in folders]
    train = folders[choices[0]]
    content = {"train": train, "val": train} | {key: path for key, path in folders.items() if key}
    return yaml.safe_dump(content | {"names": dict(enumerate(classes.names))}, allow_unicode=True)


def _copy_image(image: Path, copy: Path) -> None:
    """With the files that go with it, such as a world file or the bands of a VRT."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if image.is_dir():
        shutil.copytree(image, copy, copy_function=shutil.copyfile)
        return
    for file in source_files(image):
        relative = Path(os.path.relpath(file, image.parent))
        if ".." in relative.parts and image.suffix.lower() not in IMAGE_SUFFIXES:
            raise PairSegError(
                f"{image} is made of {file}, outside its folder; save it as one file"
            )
        if ".." not in relative.parts:
            (copy.parent / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy.parent / relative)
