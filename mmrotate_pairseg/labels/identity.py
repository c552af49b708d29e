"""Which image a file means. An image is known by its path; its stem is only the first clue."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from ..errors import PairSegError
from ..imagery.rasters import IMAGE_SUFFIXES
from ..imagery.sources import source_stem
from .layout import folders_of, folders_under, split_named
from .record import LabelledImage

_SOURCE_SUFFIXES = IMAGE_SUFFIXES | {".vrt", ".zip", ".safe", ".json"}
_ROLE = re.compile("image|img|label|annot", re.IGNORECASE)  # says what a folder holds, not whose
_UPLOAD_PREFIX = re.compile("^[0-9a-f]{8}-")  # Label Studio's


class Namesakes:
    """Files of one name, told apart by their folders.

    Each group is sorted by folder once, when first asked, so N look-ups among N files take
    linear time.
    """

    def __init__(self, folders: Mapping[Path, tuple[str, ...]]) -> None:
        self.paths, self._folders = list(folders), folders

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Namesakes":
        return cls({path: folders_of(path) for path in paths})

    def most_like(self, folders: Sequence[str]) -> "Namesakes":
        """Those that are also under these folders, the innermost counting most.

        Order comes first, to tell ``1/2`` from ``2/1``. Then any order will do.
        """
        group = self
        for name in reversed(folders):
            if len(group.paths) > 1:
                group = group._under(name)
        for name in reversed(folders):
            if 1 < len(group.paths) > len(group._afresh._under(name).paths):
                group = group._afresh._under(name)
        return group

    @cached_property
    def shallowest(self) -> list[Path]:
        depths = [len(folders_of(path)) for path in self.paths]
        least = min(depths)
        return [path for path, depth in zip(self.paths, depths, strict=True) if depth == least]

    def choose(self, file_name: str) -> Path | None:
        """The one with the fewest folders or, of several, the one with this very name."""
        if len(self.paths) == 1:
            return self.paths[0]
        tied = self.shallowest if len(self.shallowest) == 1 else self._by_name.get(file_name, [])
        return tied[0] if len(tied) == 1 else None

    def _under(self, folder: str) -> "Namesakes":
        return self._by_folder.get(folder) or self._by_folder.get(split_named(folder), self)

    @cached_property
    def _by_folder(self) -> dict[str | None, "Namesakes"]:
        """Under each folder's name and split, its files, with the folders that lie further out."""
        groups: dict[str, dict[Path, tuple[str, ...]]] = defaultdict(dict)
        for path, folders in self._folders.items():
            for depth, name in enumerate(folders):
                groups[name][path] = groups[split_named(name) or name][path] = folders[:depth]
        return {name: Namesakes(group) for name, group in groups.items()}

    @cached_property
    def _afresh(self) -> "Namesakes":
        return Namesakes.of(self.paths)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        groups = defaultdict(list)
        for path in self.shallowest:
            groups[path.name].append(path)
        return groups


class ImageIndex:
    """The images of a set whose folder is ``root``."""

    def __init__(self, images: Iterable[Path], root: Path) -> None:
        self.images, self._root = list(images), root
        self._by_path = {os.path.abspath(image): image for image in self.images}
        by_stem = defaultdict(list)
        for image in self.images:
            by_stem[source_stem(image)].append(image)
        self._by_stem = {stem: Namesakes.of(paths) for stem, paths in by_stem.items()}

    def __contains__(self, stem: str) -> bool:
        return stem in self._by_stem

    def at(self, path: Path | str) -> Path | None:
        """The image at a path, however that is spelled."""
        return self._by_path.get(os.path.abspath(path))

    def stated(self, record: LabelledImage) -> Path | None:
        """The image at the very path that a record states, unless its file's name says another."""
        image = self.at(_stated_path(record)) if record.image_name else None
        if image is None or record.shares_file or record.trusts_name:
            return image
        return image if source_stem(image) == self._stem_for(record) else None

    def candidates(self, record: LabelledImage, folders: Sequence[str]) -> Namesakes | None:
        """The images that a record may mean, given the ``folders`` that say where it belongs."""
        if image := self.stated(record):
            return Namesakes.of([image])
        if (stem := self._stem_for(record)) is None:
            return None
        split = record.split or (split_named(record.source.stem) if record.shares_file else None)
        stated_folders = (record.image_name or "").split("/")[:-1]
        return self._by_stem[stem].most_like([*folders, *filter(None, [split]), *stated_folders])

    def find(self, record: LabelledImage) -> Path | None:
        """The image of a label file under the root."""
        if (group := self.candidates(record, folders_of(record.source))) is None:
            return None
        if (image := group.choose(file_name(record))) is None:
            raise PairSegError(f"{ambiguity(record, group)}; put it in a folder like its image's")
        own = folders_under(self._root, record.source)
        return None if self.is_foreign(own, image) and not self.stated(record) else image

    def is_foreign(self, folders: Sequence[str], image: Path) -> bool:
        """Whether a file under these folders is about other images, though it has this one's name.

        So it is if they name another split, or a folder of images alongside this image's own.
        """
        splits = {_innermost_split(folders), _innermost_split(folders_under(self._root, image))}
        in_other_split = len(splits) == 2 and not splits & {None, "trainval"}
        return in_other_split or self.has_rival(folders, image)

    def has_rival(self, folders: Sequence[str], image: Path) -> bool:
        """Whether one of these folders, put in place of one of the image's, holds images too."""
        own = folders_under(self._root, image)
        others = [name for name in folders if name not in own and not _ROLE.search(name)]
        return any(
            (*own[:depth], other, *own[depth + 1 :]) in self._image_folders
            for other in others
            for depth, name in enumerate(own)
            if not _ROLE.search(name)
        )

    def _stem_for(self, record: LabelledImage) -> str | None:
        stems = [] if record.shares_file else [record.source.stem]
        if record.image_name:
            stated = source_stem(Path(file_name(record)))
            names = [stated, _UPLOAD_PREFIX.sub("", stated)]
            stems = names + stems if record.trusts_name else stems + names
        return next((stem for stem in stems if stem in self._by_stem), None)

    @cached_property
    def _image_folders(self) -> set[tuple[str, ...]]:
        return {folders_under(self._root, image) for image in self.images}


def file_name(record: LabelledImage) -> str:
    """The last part of the path that a record states."""
    return (record.image_name or "").rstrip("/").rpartition("/")[2]


def stated_file(record: LabelledImage) -> Path | None:
    """The local image at the path that a record states, if there is one, in a set or not."""
    if not record.image_name or Path(record.image_name).suffix.lower() not in _SOURCE_SUFFIXES:
        return None
    return Path(path) if os.path.exists(path := _stated_path(record)) else None


def ambiguity(record: LabelledImage, group: Namesakes) -> str:
    subject = f"{record.source}: {file_name(record)}" if record.shares_file else f"{record.source}:"
    first, second = (group.shallowest if len(group.shallowest) > 1 else group.paths)[:2]
    return f"{subject.removesuffix('.image')} could belong to {first} or {second}"


def short_names(images: Sequence[Path], root: Path) -> list[str]:
    """Each image's stem or, if another has that too, its path from the root."""
    stems = [source_stem(image) for image in images]
    counts = Counter(stems)
    return [
        stem if counts[stem] == 1 else path_from(root, image)
        for stem, image in zip(stems, images, strict=True)
    ]


def path_from(root: Path, image: Path) -> str:
    return os.path.relpath(image, root).replace(os.sep, "/").removesuffix(".image")


def _stated_path(record: LabelledImage) -> str:
    return os.path.abspath(os.path.join(os.path.dirname(record.source), record.image_name or ""))


def _innermost_split(folders: Sequence[str]) -> str | None:
    return next(filter(None, map(split_named, reversed(folders))), None)
