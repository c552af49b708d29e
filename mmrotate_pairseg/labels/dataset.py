"""A folder of images and labels, in any supported format, read as a whole."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ..errors import PairSegError
from ..geometry.overlaps import best_match
from . import layout, results, yolo
from .formats import LABEL_SUFFIXES, PREDICTION_SUFFIXES, read_label_file
from .record import LabelledImage


@dataclass
class LabelSet:
    """What :func:`scan` found: ``errors`` are the broken labels, one message each."""

    root: Path
    records: list[LabelledImage] = field(default_factory=list)
    splits: dict[str, list[LabelledImage]] = field(default_factory=dict)
    unlabelled: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        return sorted({shape.name for record in self.records for shape in record.shapes})

    def select(self, split: str | None) -> list[LabelledImage]:
        """One split's records, or with None all of them."""
        if split is not None and split not in self.splits:
            known = ", ".join(self.splits) or "none"
            raise PairSegError(f"{self.root} has no split named {split!r}; its splits: {known}")
        return self.records if split is None else self.splits[split]

    def warnings(self) -> list[str]:
        """What is left out, although nothing is broken."""
        messages = [f"{path}: no label file, so it is left out" for path in self.unlabelled]
        for record in self.records:
            messages += record.notes
            if count := record.degenerate.sum():
                messages.append(f"{record.source}: {count} boxes of {record.stem} have no area")
        return messages


def read_labels(path: Path, scored: bool = False, images: Sequence[Path] = ()) -> LabelSet:
    """:func:`scan`, but raising if any label is broken or there is none."""
    found = scan(path, scored, images)
    if found.errors:
        raise PairSegError(abridge(found.errors))
    if not found.records:
        raise PairSegError(f"{path}: no label files; docs/data.md lists the formats and layouts")
    return found


def scan(path: Path, scored: bool = False, images: Sequence[Path] = ()) -> LabelSet:
    """Read a folder or one label file. Predictions are ``scored``, and may need ``images``."""
    if not path.exists():
        raise PairSegError(f"{path.absolute()}: no such file or folder; check the data's path")
    root = path if path.is_dir() else path.parent
    files = list(layout.walk(root)) if path.is_dir() else [path]
    index = layout.ImageIndex(images or (files if path.is_dir() else _files_near(path)))
    found, lists, find_names = LabelSet(root), [], cache(yolo.find_names)
    claimed = set()
    for file in files:
        if file.suffix.lower() not in (PREDICTION_SUFFIXES if scored else LABEL_SUFFIXES):
            continue
        if file != path and file.stem not in index:
            if layout.is_split_list(file):
                lists.append(file)
            if layout.is_split_list(file) or layout.is_aside(file):
                continue
        try:
            image = index.find(file, file.stem) if file.suffix.lower() == ".txt" else None
            records = read_label_file(file, image, scored, find_names)
            if records is None and (file == path or file.stem in index):
                raise PairSegError(f"{file}: not in any known label format")
            for record in records or []:
                if record.format == results.FORMAT and not scored:
                    continue
                record.image = index.find(file, record.stem, record.image_name)
                found.records.append(record)
        except PairSegError as error:
            found.errors.append(str(error))
            claimed.add(file.stem)
    if not scored:
        found.records = _one_per_image(found)
    labelled = {record.image for record in found.records}
    if path.is_dir():
        found.unlabelled = [p for p in index.images if p not in labelled and p.stem not in claimed]
    found.splits = layout.assign_splits(root, found.records, lists)
    return found


def abridge(messages: Sequence[str], most: int = 10) -> str:
    rest = [f"and {len(messages) - most} more"] if len(messages) > most else []
    return "\n".join([*messages[:most], *rest])


def _files_near(label: Path) -> list[Path]:
    """The files beside a lone label file, and in the ``images`` folders that go with its own."""
    folder = label.absolute().parent
    twin = Path(*("images" if part == "labels" else part for part in folder.parts))
    others = [base / name for base in (folder, folder.parent) for name in ("images", "JPEGImages")]
    return [file for place in {folder, twin, *others} if place.is_dir() for file in place.iterdir()]


def _one_per_image(found: LabelSet) -> list[LabelledImage]:
    """Where a COCO file covers images that have their own labels, it lends them its outlines."""
    groups = defaultdict(list)
    for record in found.records:
        groups[record.image or id(record)].append(record)
    kept = []
    for image, group in groups.items():
        first, *others = sorted(group, key=lambda record: record.shares_file)
        kept.append(first)
        for other in others:
            if first.shares_file or not other.shares_file:
                found.errors.append(f"{image}: labelled by both {first.source} and {other.source}")
                continue
            match, iou = best_match(first.boxes, other.boxes)
            for k in (iou > 0.5).nonzero()[0].tolist():
                first.outlines[k] = other.shapes[match[k]].polygons
    return kept
