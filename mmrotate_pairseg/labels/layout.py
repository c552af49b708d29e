"""How data sets are laid out: which files are what, which image is whose, and the splits."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import PairSegError
from ..imagery.rasters import IMAGE_SUFFIXES
from .record import LabelledImage, base_name, reading

# Folders of published data sets that repeat the images' names without being images or labels.
_OTHER_FOLDERS = {"__macosx", "segmentations", "landmask", "masks", "horizontal bounding boxes"}
_OTHER_FOLDERS |= {"work_dirs", "vis_data"}  # and those of training runs
_OTHER_TEXT = re.compile(r"(readme|licen[cs]e|notes).*|_?classes|labels|class_names", re.IGNORECASE)
_SPLIT = re.compile(r"(?:^|[\W_])(trainval|train|val|test)(?:ing|id|idation)?\d*$", re.IGNORECASE)


def walk(root: Path) -> Iterator[Path]:
    """The files under a folder, in order, less hidden ones. Links are followed once."""
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        if "FullDataSet" in subfolders:  # HRSC2016 repeats all of it under Train and Test
            subfolders[:] = set(subfolders) - {"Train", "Test"}
        subfolders[:] = sorted(
            s for s in subfolders if s[0] != "." and s.lower() not in _OTHER_FOLDERS
        )
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def is_split_list(path: Path) -> bool:
    """Whether a file lists a split's images, as ``ImageSets/Main/test_inshore.txt`` does."""
    listed = "ImageSets" in path.parts[-3:] or path.stem in (
        "train",
        "val",
        "valid",
        "test",
        "trainval",
    )
    return listed and path.suffix.lower() == ".txt"


def is_aside(path: Path) -> bool:
    """Whether a file with a label's extension is known to be something else."""
    return path.name.endswith(".aux.xml") or bool(_OTHER_TEXT.fullmatch(path.stem))


class ImageIndex:
    """Finds the image that a label file means."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.images = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
        self._by_stem = defaultdict(list)
        for path in self.images:
            self._by_stem[path.stem].append(path)

    def __contains__(self, stem: str) -> bool:
        return stem in self._by_stem

    def find(self, label: Path, stem: str, name: str | None = None) -> Path | None:
        """The image of that stem whose folders are most like the label's, or else of that name."""
        candidates = self._by_stem.get(stem) or self._by_stem.get(Path(name or "").stem, [])
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        own = {*label.parent.parts, _split_named(label.stem)}
        ranks = [
            (
                len(own & {*path.parent.parts, _split_named(path.parent.name) or ""}),
                -len(path.parts),
                path.name == name,
            )
            for path in candidates
        ]
        best = [path for path, rank in zip(candidates, ranks, strict=True) if rank == max(ranks)]
        if len(best) > 1:
            raise PairSegError(f"{label}: could belong to {best[0]} or {best[1]}; rename one")
        return best[0]


def assign_splits(
    root: Path, records: Iterable[LabelledImage], lists: Iterable[Path]
) -> dict[str, list[LabelledImage]]:
    """Splits from list files, or else from names of folders and COCO files under the root."""
    listed = defaultdict(list)
    for path in lists:
        with reading(path):
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        for name in {base_name(line.strip()) or "" for line in lines}:
            stem = Path(name).stem if Path(name).suffix.lower() in IMAGE_SUFFIXES else name
            listed[stem].append("val" if path.stem == "valid" else path.stem)
    splits = defaultdict(list)
    for record in records:
        names = list(record.source.parts[len(root.parts) : -1])
        if record.shares_file:
            names.append(record.source.stem)
        if record.image is not None and record.image.parts[: len(root.parts)] == root.parts:
            names = [*record.image.parts[len(root.parts) : -1], *names]
        in_folder = [split for split in map(_split_named, names) if split][:1]
        in_lists = set(listed.get(record.stem, []))
        for split in in_folder if set(in_folder) & in_lists else in_lists or in_folder:
            splits[split].append(record)
    return dict(sorted(splits.items()))


def _split_named(name: str) -> str | None:
    match = _SPLIT.search(name)
    return match[1].lower() if match else None
