"""A folder of images and labels, in any supported format, read as a whole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import PairSegError
from ..geometry.overlaps import best_match
from ..imagery.rasters import image_size
from . import layout, results, yolo
from .classes import look_alikes
from .formats import LABEL_SUFFIXES, read_label_file
from .identity import ImageIndex, short_names
from .layer_sets import label_with_layers, read_ship_layers
from .record import LabelledImage
from .splits import Splitter, list_name
from .vectors import VECTOR_SUFFIXES
from .yolo_config import YoloConfigs


@dataclass
class LabelSet:
    """What :func:`scan` found.

    Attributes:
        root: the folder or file that was read.
        errors: the broken labels, one message each.
        notes: what was passed by or assumed.
    """

    root: Path
    records: list[LabelledImage] = field(default_factory=list)
    splits: dict[str, list[LabelledImage]] = field(default_factory=dict)
    unlabelled: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return self.root if self.root.is_dir() else self.root.parent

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
        """What is left out or doubtful, although nothing is broken."""
        messages = list(self.notes)
        for names in look_alikes(self.classes):
            messages.append(f"the classes {names} count apart; spell them alike, or use --merge")
        if unnamed := next((record for record in self.records if record.numbered), None):
            messages.append(f"{unnamed.source}: no data.yaml or classes.txt names its classes")
        for record in self.records:
            messages += record.notes
            if count := record.degenerate.sum():
                messages.append(f"{record.source}: {count} boxes of {record.name} have no area")
            if size := _other_size(record):
                messages.append(f"{record.origin}: made for {record.size} pixels, not for {size}")
        return messages + [f"{path}: no label file, so it is left out" for path in self.unlabelled]


def read_labels(path: Path, scored: bool = False, images: Sequence[Path] = ()) -> LabelSet:
    """:func:`scan`, but raising if any label is broken or there is none."""
    found = scan(path, scored, images)
    if found.errors:
        raise PairSegError(abridge(found.errors))
    if not found.records:
        advice = f"{path}: no label files; docs/data.md lists the formats and layouts"
        raise PairSegError(abridge([advice, *found.notes]))
    return found


def scan(path: Path, scored: bool = False, images: Sequence[Path] = ()) -> LabelSet:
    """Read a folder or one label file.

    Predictions are ``scored``. They are left as their files have them, for the caller to pair with
    its ``images``.
    """
    if not path.exists():
        raise PairSegError(f"{path.absolute()}: no such file or folder; check the data's path")
    reader = _SetReader(path, scored, images)
    reader.read_files()
    if scored:
        reader.found.records += reader.read_layers(reader.layer_files)
        reader.report_unknown(labelled={record.source.stem for record in reader.found.records})
    else:
        reader.pair_with_images()
        reader.add_layers()
        reader.finish()
    return reader.found


def abridge(messages: Sequence[str], most: int = 10) -> str:
    rest = [f"and {len(messages) - most} more"] if len(messages) > most else []
    return "\n".join([*messages[:most], *rest])


class _SetReader:
    """The steps of :func:`scan`."""

    def __init__(self, path: Path, scored: bool, images: Sequence[Path]) -> None:
        self.found, self._scored = LabelSet(path), scored
        self._root, self._lone = self.found.folder, not path.is_dir()
        files = layout.files_near(path) if self._lone else list(layout.walk(path))
        self._images = list(images) if scored else layout.find_images(files)
        others = layout.outside_images(files, self._images)
        pieces = [] if scored else layout.mosaic_pieces(others, self._images)
        self._index = ImageIndex(self._images + pieces, self._root)
        self._files = [path] if self._lone else others
        self._configs, self._journals = YoloConfigs(self._root), results.Journals()
        self.layer_files = [file for file in self._files if file.suffix.lower() in VECTOR_SUFFIXES]
        self._declared: dict[str, list[Path]] = defaultdict(list)
        self._unknown: list[Path] = []
        self._broken: set[str] = set()

    def read_files(self) -> None:
        for file in self._files:
            if file.suffix.lower() not in LABEL_SUFFIXES:
                continue
            expected = self._lone or file.stem in self._index
            if not expected and layout.is_split_list(file):
                self._declared[list_name(file)].append(file)
            elif expected or not layout.is_aside(file):
                with self._noting_errors(file):
                    self._add(file, read_label_file(file, self._configs, self._scored, expected))

    def read_layers(self, files: Sequence[Path]) -> list[LabelledImage]:
        parts, notes, errors = read_ship_layers(files, self._index, self._lone)
        self.found.notes += notes
        self.found.errors += errors
        read = {part.source for part in parts}
        self._unknown = [file for file in self._unknown if file not in read]
        for part in parts:
            self._journals.name_image(part)
        return parts

    def pair_with_images(self) -> None:
        paired = []
        for record in self.found.records:
            with self._noting_errors(record.source):
                record.image = self._index.find(record)
                if record.unit == "fractions":
                    yolo.scale_to_pixels(record, image_size(record.image) if record.image else None)
                paired.append(record)
        self.found.records = paired

    def add_layers(self) -> None:
        """Among other labels, a layer is more likely a result or an area than labels too."""
        files, labelled = self.layer_files, {record.image for record in self.found.records}
        if self.found.records or self.found.errors:
            bare = {image.with_suffix("") for image in self._images if image not in labelled}
            files = [file for file in files if file.with_suffix("") in bare]
            passed = set(self.layer_files) - set(files)
            if layers := [file for file in passed if file.suffix.lower() not in (".csv", ".json")]:
                self.found.notes.append(
                    f"{len(layers)} vector file(s), such as {min(layers)}, are passed by, as there"
                    " are other labels"
                )
        if parts := self.read_layers(files):
            free = [image for image in self._images if image not in labelled]
            records, notes, errors = label_with_layers(parts, self._index, free, not self._lone)
            self.found.records += records
            self.found.notes += notes
            self.found.errors += errors
            self._broken.update(image.stem for image in free if errors)

    def finish(self) -> None:
        found = self.found
        found.records = _one_per_image(found)
        self.report_unknown(labelled={record.stem for record in found.records if record.image})
        labelled = {record.image for record in found.records}
        bare = [p for p in self._images if p not in labelled and p.stem not in self._broken]
        found.unlabelled = [] if self._lone else bare
        is_yolo = {record.format for record in found.records if record.shapes} == {yolo.FORMAT}
        if is_yolo:
            self._declare_yolo_splits()
        locations = [record.location for record in found.records]
        splitter = Splitter(self._root, locations + bare, self._declared)
        found.notes += splitter.notes
        if is_yolo:
            self._add_backgrounds(splitter)
        found.splits = splitter.assign(found.records)
        names = short_names([record.location for record in found.records], self._root)
        for record, name in zip(found.records, names, strict=True):
            record.name = name

    def report_unknown(self, labelled: set[str]) -> None:
        """A file in no known format is an error where it is all that an image has."""
        for file in self._unknown:
            if self._lone or (file.stem in self._index and file.stem not in labelled):
                self.found.errors.append(f"{file}: not in any known label format")
                self._broken.add(file.stem)

    def _add(self, file: Path, records: list[LabelledImage] | None) -> None:
        if records is None:
            self._unknown.append(file)
            if file.suffix.lower() == ".json":
                self.layer_files.append(file)  # it may be GeoJSON
        for record in records or []:
            if self._scored:
                self._journals.name_image(record)
            if self._scored or record.format != results.FORMAT:
                self.found.records.append(record)

    def _declare_yolo_splits(self) -> None:
        folders = {record.source.parent for record in self.found.records if record.shapes}
        root = layout.folders_of(self._root / "file")
        for config in {self._configs.for_folder(folder) for folder in folders}:
            if config.path and layout.folders_of(config.path)[: len(root)] == root:
                for split, places in config.splits.items():
                    self._declared[split] += places

    def _add_backgrounds(self, splitter: Splitter) -> None:
        """YOLO has no label file for an image with no object, but nor has an unlabelled split."""
        found = self.found

        def homes(image: Path) -> set[object]:
            folders = layout.folders_under(self._root, image)
            named = [folders[: k + 1] for k, name in enumerate(folders) if layout.split_named(name)]
            return {*splitter.declared(image)} or {folders, *named[-1:]}

        labelled = {home for record in found.records for home in homes(record.location)}
        backgrounds = [image for image in found.unlabelled if homes(image) & labelled]
        found.records += [LabelledImage(p, yolo.FORMAT, [], image=p) for p in backgrounds]
        found.unlabelled = sorted(set(found.unlabelled) - set(backgrounds))
        if backgrounds:
            found.notes.append(
                f"{len(backgrounds)} image(s), such as {backgrounds[0]}, have no label file, which"
                " in a YOLO set means open water"
            )

    @contextmanager
    def _noting_errors(self, file: Path) -> Iterator[None]:
        try:
            yield
        except PairSegError as error:
            self.found.errors.append(str(error))
            self._broken.add(file.stem)


def _other_size(record: LabelledImage) -> tuple[int, int] | None:
    """The size of a record's image, if its labels state another."""
    if record.image and record.size and record.format != yolo.FORMAT:
        with suppress(PairSegError, OSError):  # whoever reads its pixels will say so
            if (size := image_size(record.image)) != record.size:
                return size
    return None


def _one_per_image(found: LabelSet) -> list[LabelledImage]:
    """Where a COCO file covers images that have their own labels, it lends them its outlines."""
    groups = defaultdict(list)
    for record in found.records:
        groups[record.location].append(record)
    kept = []
    for image, group in groups.items():
        first, *others = sorted(group, key=lambda record: record.shares_file)
        kept.append(first)
        for other in others:
            if first.shares_file or not other.shares_file or other.layer:
                advice = "; name the one to use instead of the folder" if other.layer else ""
                found.errors.append(
                    f"{image}: labelled by both {first.origin} and {other.origin}{advice}"
                )
                continue
            first.image_id, first.class_ids = other.image_id, first.class_ids or other.class_ids
            match, iou = best_match(first.boxes, other.boxes)
            for k in (iou > 0.5).nonzero()[0].tolist():
                first.outlines[k] = other.shapes[match[k]].polygons
    return kept
