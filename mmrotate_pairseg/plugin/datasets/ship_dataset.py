"""Labelled ship images for the OpenMMLab runner."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.dataset import BaseDataset
from mmengine.logging import print_log
from mmrotate.registry import DATASETS

from ...errors import PairSegError
from ...files import write_atomically
from ...geometry.boxes import to_corners
from ...imagery.drawing import save_picture
from ...imagery.harbours import generate_harbour
from ...labels.classes import ClassMap
from ...labels.dataset import abridge, read_labels
from ...labels.dota import format_dota
from ...labels.layout import ImageIndex, walk
from ...labels.record import LabelledImage


@DATASETS.register_module()
class ShipDataset(BaseDataset):
    """A folder in any format that :mod:`mmrotate_pairseg.labels` reads.

    Ship-free images are kept. Each instance has its four corners as ``bbox`` (a ``qbox``), and
    as ``mask`` its real outline, or else those corners again.

    Args:
        split: one or several of the folder's splits; by default, all its images.
        classes: the classes to keep, in the model's order; by default all, sorted.
        merge: a name under which the kept classes become one.
        include, exclude: a regular expression that an image's name, less its extension, must
            or must not match as a whole; or a list of such names.
        labelled: if false, take every image in the folder with no labels, as for a submission.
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
        **kwargs: Any,
    ) -> None:
        self.labelled = labelled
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
        classes = ClassMap(found.classes, self.classes, self.merge)
        self._metainfo["classes"] = classes.names
        chosen = dict.fromkeys(record for split in self.splits for record in found.select(split))
        records = [
            record
            for record in chosen
            if (self.include is None or _matches(record.stem, self.include))
            and not (self.exclude and _matches(record.stem, self.exclude))
        ]
        if lost := [f"{r.source}: no image named {r.stem}" for r in records if r.image is None]:
            raise PairSegError(abridge(lost))
        if not records:
            raise PairSegError(f"{self.data_root}: include and exclude leave no image")
        return [_data_info(record, classes) for record in records]

    def _bare_images(self) -> list[dict]:
        if not self.classes:
            raise PairSegError("with labelled=False, classes must list the model's classes")
        self._metainfo["classes"] = ClassMap([], self.classes, self.merge).names
        if not (images := ImageIndex(walk(Path(self.data_root))).images):
            raise PairSegError(f"{self.data_root}: no images")
        return [dict(img_id=path.stem, img_path=str(path), instances=[]) for path in images]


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


def _matches(stem: str, pattern: str | Sequence[str]) -> bool:
    return bool(re.fullmatch(pattern, stem)) if isinstance(pattern, str) else stem in pattern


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
    return dict(img_id=record.stem, img_path=str(record.image), instances=instances)
