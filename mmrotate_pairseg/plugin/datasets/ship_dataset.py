"""Labelled ship images for the OpenMMLab runner."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from mmengine.dataset import BaseDataset
from mmengine.logging import print_log
from mmrotate.datasets import HRSCDataset
from mmrotate.registry import DATASETS

from ...errors import PairSegError
from ...files import write_atomically
from ...geometry.boxes import to_corners
from ...imagery.drawing import save_picture
from ...imagery.harbours import generate_harbour
from ...labels.classes import ClassMap
from ...labels.dataset import LabelSet, abridge, read_labels
from ...labels.dota import format_dota
from ...labels.identity import path_from, short_names
from ...labels.layout import find_images, walk
from ...labels.record import LabelledImage


@DATASETS.register_module()
class ShipDataset(BaseDataset):
    """A folder, or one label file, in any format that :mod:`mmrotate_pairseg.labels` reads.

    Ship-free images are kept. Each instance has its four corners as ``bbox`` (a ``qbox``), and
    as ``mask`` its real outline, or else those corners again.

    Args:
        split: one or several of the folder's splits; by default, all its images.
        classes: the classes to keep, in the model's order; by default all, sorted.
        merge: a name under which the kept classes become one.
        include, exclude: a regular expression that an image's name, less its extension, must
            or must not match as a whole; or a list of such names. With a ``/``, or in a list, it
            may be the image's path under ``data_root`` instead, extension and all.
        labelled: if false, take every image in the folder with no labels, as for a submission.
        ship_types: take HRSC2016's ship types for classes, under mmrotate's names for them.
    """

    def __init__(
        self,
        data_root: str,
        split: str | Sequence[str] | None = None,
        classes: str | Sequence[str] | None = None,
        merge: str | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        labelled: bool = True,
        ship_types: bool = False,
        **kwargs: Any,
    ) -> None:
        self.labelled, self.ship_types = labelled, ship_types
        self.splits = [split] if split is None or isinstance(split, str) else split
        self.classes = classes or (kwargs.get("metainfo") or {}).get("classes")
        self.merge, self.include, self.exclude = merge, include, exclude
        super().__init__(data_root=str(data_root), **kwargs)

    def load_data_list(self) -> list[dict]:
        if not self.labelled:
            return self._bare_images()
        found = read_labels(Path(self.data_root))
        if warnings := found.warnings():
            print_log(abridge(warnings), "current", logging.WARNING)
        if self.ship_types:
            _name_ship_types(found)
        classes = ClassMap(found.classes, self.classes, self.merge)
        self._metainfo["classes"] = classes.names
        chosen = dict.fromkeys(record for split in self.splits for record in found.select(split))
        records = list(chosen)
        if self.include is not None:
            records = list(filter(_matcher(self.include, found.folder), records))
        if self.exclude:
            records = list(filterfalse(_matcher(self.exclude, found.folder), records))
        if lost := [f"{r.source}: no image named {r.stem}" for r in records if r.image is None]:
            raise PairSegError(abridge(lost))
        if not records:
            raise PairSegError(f"{self.data_root}: include and exclude leave no image")
        return [_data_info(record, classes) for record in records]

    def _bare_images(self) -> list[dict]:
        if not self.classes:
            raise PairSegError("with labelled=False, classes must list the model's classes")
        self._metainfo["classes"] = ClassMap([], self.classes, self.merge).names
        root = Path(self.data_root)
        if not (images := find_images(list(walk(root)))):
            raise PairSegError(f"{self.data_root}: no images")
        named = zip(short_names(images, root), images, strict=True)
        return [dict(img_id=name, img_path=str(path), instances=[]) for name, path in named]


@DATASETS.register_module()
class GeneratedHarbours(ShipDataset):
    """Writes ``images`` generated harbours into ``data_root``, then reads them like any folder."""

    def __init__(self, data_root: str, images: int, first_seed: int = 0, **kwargs: Any) -> None:
        stems = [f"harbour_{seed}" for seed in range(first_seed, first_seed + images)]
        for seed, stem in enumerate(stems, start=first_seed):
            image, boxes = generate_harbour(seed, (160, 128), (50, 80), berths=2)
            save_picture(Path(data_root, f"{stem}.jpg"), image)
            text = format_dota(boxes, ["ship"] * len(boxes), [0] * len(boxes))
            write_atomically(Path(data_root, f"{stem}.txt"), text)
        super().__init__(data_root, include=stems, **kwargs)


def _matcher(pattern: str | Sequence[str], root: Path) -> Callable[[LabelledImage], bool]:
    if not isinstance(pattern, str):
        names = set(pattern)
        return lambda record: record.stem in names or path_from(root, record.location) in names
    if "/" in pattern.replace("[^/]", ""):
        return lambda record: bool(re.fullmatch(pattern, path_from(root, record.location)))
    return lambda record: bool(re.fullmatch(pattern, record.stem))


def _name_ship_types(found: LabelSet) -> None:
    known = zip(HRSCDataset.METAINFO["classes_id"], HRSCDataset.METAINFO["classes"], strict=True)
    names = {f"1000000{number}": name for number, name in known}
    if not any(shape.ship_type for record in found.records for shape in record.shapes):
        raise PairSegError(f"{found.root}: ship_types needs HRSC2016's own XML, with Class_ID")
    for record in found.records:
        record.shapes = [
            replace(shape, name=names.get(shape.ship_type or "", shape.ship_type or shape.name))
            for shape in record.shapes
        ]


def _data_info(record: LabelledImage, classes: ClassMap) -> dict:
    corners = to_corners(record.boxes)
    instances = [
        dict(
            bbox=corners[row].ravel().tolist(),
            bbox_label=int(label),
            ignore_flag=int(record.shapes[row].difficult),
            mask=[polygon.ravel().tolist() for polygon in record.polygons(row)],
        )
        for row, label in zip(*classes.select(record), strict=True)
    ]
    return dict(img_id=record.name, img_path=str(record.image), instances=instances)
