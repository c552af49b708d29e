"""Which labelled image each of a detector's results is for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import PairSegError
from ..imagery.rasters import image_size
from ..labels import layout
from ..labels.dataset import LabelSet
from ..labels.identity import ImageIndex, Namesakes, ambiguity, file_name, stated_file
from ..labels.layer_sets import by_layer
from ..labels.placing import Placer
from ..labels.record import LabelledImage
from ..labels.results import searched_images
from ..labels.yolo import scale_to_pixels


class Pairing:
    """Pairs predictions with labels.

    Attributes:
        split: the one asked for; or else the smallest that has all predicted images, if any has.
        found: the predictions, in pixels, for each record of that split that has some.
        unscored: the names of the other predicted images.
        notes: what was left out of layers.
    """

    def __init__(self, labels: LabelSet, predictions: LabelSet, split: str | None) -> None:
        self.split = split
        self.unscored: set[str] = set()
        self.notes: list[str] = []
        self._labels, self._root = labels, predictions.root
        self._records = {record.location: record for record in labels.select(split)}
        self._members = {
            name: {record.location for record in records} for name, records in labels.splits.items()
        }
        locations = [record.location for record in labels.records]
        self._index = ImageIndex(locations + labels.unlabelled, labels.folder)

        records = predictions.records + _searched_in_vain(predictions.records)
        self._resolve(self._candidates(records))
        by_image = defaultdict(list)
        for record in self._placed(records):
            if record.image in self._records:
                by_image[record.image].append(record)
            else:
                self.unscored.add(record.stem)
        self.found = {
            self._records[image]: self._in_pixels(self._closest(image, group), self._records[image])
            for image, group in by_image.items()
        }
        if self.split is None:
            self.split = next(iter(self._covering([[image] for image in by_image])), None)

    def _candidates(self, records: Sequence[LabelledImage]) -> dict[LabelledImage, Namesakes]:
        """The images that each result may be for."""
        ids, numbers = defaultdict(list), {}
        for label in self._labels.records:
            if label.image_id is not None:
                ids[label.image_id].append(label.location)
            if label.stem.isdecimal():  # Ultralytics calls 007.jpg 7
                numbers[f"{int(label.stem)}.image"] = f"{label.stem}.image"
        by_id = {image_id: Namesakes.of(images) for image_id, images in ids.items()}
        # Where stated paths hold, one that leads out of the set is another image and not a copy.
        paths_hold = any(self._index.stated(record) for record in records)
        # A folder such as runs/train may hold results for any split, so outer names do not count.
        named = self._root.is_dir() and self.split is None
        outer = [self._root.absolute().name] if named else []
        groups = {}
        for record in records:
            if record.numbered and record.stem not in self._index:
                record.image_name = numbers.get(record.image_name or "", record.image_name)
            inner = layout.folders_under(self._root, record.source)
            group = by_id.get(record.image_id or "")
            group = group or self._index.candidates(record, [*outer, *inner])
            if group is None:
                continue
            if not self._index.stated(record):
                if paths_hold and stated_file(record):
                    continue
                if len(group.paths) == 1 and self._index.is_foreign(inner, group.paths[0]):
                    continue
            groups[record] = group
        return groups

    def _resolve(self, groups: dict[LabelledImage, Namesakes]) -> None:
        """Give each result its ``image``. Among namesakes, the split decides."""
        distinct = set(groups.values())
        doubtful = {group for group in distinct if len(group.paths) > 1}
        if doubtful and self.split is None:
            self.split = self._telling_split(distinct, doubtful)
        within = {}
        for group in doubtful if self.split else ():
            if paths := [path for path in group.paths if path in self._members[self.split or ""]]:
                within[group] = Namesakes.of(paths)
        for record, group in groups.items():
            if self.split and group in doubtful and group not in within:
                continue
            group = within.get(group, group)
            record.image = group.choose(file_name(record))
            if record.image is None:
                raise PairSegError(
                    f"{ambiguity(record, group)}; choose a --split, or put the predictions in"
                    " folders like their images'"
                )

    def _telling_split(
        self, groups: Collection[Namesakes], doubtful: Collection[Namesakes]
    ) -> str | None:
        """The only split that fits, or the only one that has the predicted names and no others."""
        if not (covering := self._covering([group.paths for group in groups])):
            return None
        best, namesakes = covering[0], {path for group in doubtful for path in group.paths}
        for other in covering[1:]:
            exact = len(groups) == len(self._members[best]) < len(self._members[other])
            if not exact and not self._members[best] & namesakes <= self._members[other]:
                raise PairSegError(
                    f"{self._root}: the predictions' names fit both {best} and {other};"
                    " choose a --split"
                )
        return best

    def _covering(self, choices: Sequence[Sequence[Path]]) -> list[str]:
        """The splits, smallest first, that have one of the images of each labelled choice."""
        labelled = [paths for paths in choices if any(path in self._records for path in paths)]
        names = [
            name
            for name, members in self._members.items()
            if labelled and not any(members.isdisjoint(paths) for paths in labelled)
        ]
        return sorted(names, key=lambda name: len(self._members[name]))

    def _placed(self, records: Sequence[LabelledImage]) -> list[LabelledImage]:
        """The records, with those of layers in the pixels of their images."""
        placed, placer = [record for record in records if not record.layer], Placer()
        layers = by_layer(record for record in records if record.layer)
        for parts in layers:
            # Among results for single images, one whose name fits none is for some other image.
            is_single = len(layers) > 1 and not parts[0].shares_file and _as_written(parts)
            kept = []
            for part in parts:
                if part.image in self._records or not (part.image or part.image_name or is_single):
                    kept.append(part)
                else:
                    placed.append(part)
            if kept:
                own = [kept[0].image] if kept[0].image and not kept[0].shares_file else None
                searched = {part.image for part in kept if part.image and not part.shapes}
                on_images, notes = placer.place(kept, own or self._records, searched)
                placed += on_images
                self.notes += notes
        return placed

    def _closest(self, image: Path, records: list[LabelledImage]) -> list[LabelledImage]:
        """Of several results for one name, those whose folders are most like the image's.

        Only files that hold many images, as those of a submission's classes do, may add up.
        """
        if len(records) > 1 and not all(record.shares_file for record in records):
            claims = {record: replace(record, image=None).location for record in records}
            closest = set(Namesakes.of(claims.values()).most_like(layout.folders_of(image)).paths)
            self.unscored.update(str(r.source) for r in records if claims[r] not in closest)
            records = [record for record in records if claims[record] in closest]
        first, *others = records
        for other in others:
            apart = first.source != other.source and not (first.layer or other.layer)
            if not (first.shares_file and other.shares_file and apart):
                raise PairSegError(f"{first.origin} and {other.origin} are for one image; keep one")
        return records

    def _in_pixels(self, records: list[LabelledImage], label: LabelledImage) -> list[LabelledImage]:
        for record in records:
            if record.unit == "fractions":
                scale_to_pixels(record, image_size(label.image) if label.image else label.size)
        return records


def _searched_in_vain(records: Sequence[LabelledImage]) -> list[LabelledImage]:
    """Empty parts for the images that went into each layer of ``pairseg detect``."""
    return [
        replace(first, shapes=[], notes=[], image_name=name, pixel_shapes=None)
        for first, *_ in by_layer(record for record in records if record.layer)
        if first.shares_file
        for name in searched_images(first.source) or []
    ]


def _as_written(parts: Sequence[LabelledImage]) -> bool:
    return all(part.pixel_shapes or part.unit == "pixels" or not part.shapes for part in parts)
