"""Which images are for training, validation and testing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from .identity import ImageIndex, ambiguity, file_name
from .layout import as_file_name, folders_of, folders_under, split_named
from .record import LabelledImage, reading, stated_path


def list_name(path: Path) -> str:
    """The split of a list file: ``Validation.txt`` is val, and ``test_inshore.txt`` its own."""
    return (split_named(path.stem) if path.stem.isalpha() else None) or path.stem


class Splitter:
    """Gives each image under a root its splits.

    Args:
        images: all of the set's, labelled or not, so that no line of a list takes a namesake.
        declared: the list files and image folders of each split.

    Attributes:
        notes: the lines of lists that could not be followed.
    """

    def __init__(
        self, root: Path, images: Iterable[Path], declared: Mapping[str, Sequence[Path]]
    ) -> None:
        self.notes: list[str] = []
        self._root = root
        self._listed: dict[Path, set[str]] = defaultdict(set)
        self._folders: dict[tuple[str, ...], set[str]] = defaultdict(set)
        lists = []
        for split, places in declared.items():
            for place in dict.fromkeys(places):
                if place.is_dir():
                    self._folders[folders_of(place / "image")].add(split)
                else:
                    lists.append((split, place))
        self._has_folders = set().union(*self._folders.values())
        index = ImageIndex(images if lists else [], root)
        for split, path in lists:
            for image in self._read_list(path, split, index):
                self._listed[image].add(split)

    def declared(self, image: Path) -> set[str]:
        """The splits that lists and ``data.yaml`` put an image in."""
        splits = set(self._listed.get(image, ()))
        folders = folders_of(image) if self._folders else ()
        for depth in range(1, len(folders) + 1):
            splits.update(self._folders.get(folders[:depth], ()))
        return splits

    def assign(self, records: Iterable[LabelledImage]) -> dict[str, list[LabelledImage]]:
        """By what is declared, or else by the names of label files and folders."""
        splits = defaultdict(list)
        for record in records:
            for split in self.declared(record.location) or self._named(record):
                splits[split].append(record)
        return dict(sorted(splits.items()))

    def _named(self, record: LabelledImage) -> list[str]:
        names = [record.split or "", record.source.stem] if record.shares_file else []
        for path in filter(None, [record.image, record.source]):
            names += folders_under(self._root, path)
        first = [split for split in map(split_named, names) if split][:1]
        return [split for split in first if split not in self._has_folders]

    def _read_list(self, path: Path, split: str, index: ImageIndex) -> Iterator[Path]:
        with reading(path):
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        folders, unknown = folders_of(path), []
        for name in filter(None, map(stated_path, lines)):
            entry = LabelledImage(path, "list", [], as_file_name(name), shares_file=True)
            entry.split = split
            if (group := index.candidates(entry, folders)) is None:
                unknown.append(name)
            elif (image := group.choose(file_name(entry))) is None:
                self.notes.append(f"{ambiguity(entry, group)}, so the line is left out")
            elif not index.has_rival(name.split("/")[:-1], image):
                yield image
        if unknown:
            self.notes.append(
                f"{path}: {len(unknown)} line(s), such as {unknown[0]}, name no image"
            )
