"""Training crops, from one data set or a weighted mix of several."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdet.datasets.transforms import PackDetInputs
from mmrotate.registry import DATASETS
from mmrotate.structures import RotatedBoxes
from torch.utils.data import Dataset

from ...errors import PairSegError
from ...geometry.boxes import enclose
from ...scoring.matching import Truth
from .headings import with_headings
from .image_pool import ImagePool
from .targets import VoteTargets
from .views import Range, ViewSettings, ViewSource


@DATASETS.register_module()
class ShipCrops(Dataset):
    """An endless supply of square crops from other data sets, ``per_epoch`` at a time.

    A crop is one view, or a mosaic of four. A view picks a source, a ship and a length for it,
    and shows its surroundings at the scale that this takes.

    Args:
        dataset: the config of a data set with corner labels, such as ``ShipDataset``.
        size: a crop's side.
        lengths, mosaic_lengths: the range of the chosen ship's length in each kind of crop.
        mosaic: the share of crops that are mosaics.
        sources: to mix several data sets, what each changes in ``dataset`` and ``settings``, by
            name: ``dict(port=dict(dataset=dict(data_root="port"), weight=2), ...)``. A source
            of weight 0 is not read. All must have the same classes.
        bands: the images' red, green and blue bands, or one grey band, counting from 1.
        stride: of the model's maps.
        cache_gigabytes: about how much memory each loader process spends on decoded images.
        settings: those of :class:`mmrotate_pairseg.plugin.datasets.views.ViewSettings`.
    """

    def __init__(
        self,
        dataset: dict,
        per_epoch: int,
        size: int,
        lengths: Range,
        mosaic_lengths: Range,
        mosaic: float,
        sources: Mapping[str, dict] | None = None,
        bands: Sequence[int] | None = None,
        stride: int = 4,
        cache_gigabytes: float = 3,
        **settings: Any,
    ) -> None:
        self.per_epoch, self.size, self.mosaic = per_epoch, size, mosaic
        self.lengths, self.mosaic_lengths = lengths, mosaic_lengths
        self.pool = ImagePool(cache_gigabytes, bands)
        self.sources: list[ViewSource] = []
        self.metainfo: dict = {}
        for name, changes in (sources or {"dataset": {}}).items():
            own = settings | dict(changes)
            self._add_source(name, {**dataset, **own.pop("dataset", {})}, ViewSettings(**own))
        if not self.sources:
            raise PairSegError("every source of ShipCrops has a weight of 0")
        if not self.metainfo:
            raise PairSegError("no source of ShipCrops has a labelled ship")
        kinds = [source.settings for source in self.sources]
        self._mosaic_odds = np.cumsum([kind.weight for kind in kinds])
        self._whole_odds = np.cumsum([kind.whole_weight or kind.weight for kind in kinds])
        self._pack, self._targets = (
            PackDetInputs(meta_keys=("img_path", "img_shape")),
            VoteTargets(stride),
        )

    def __len__(self) -> int:
        return self.per_epoch

    def __getitem__(self, index: int) -> dict:
        if index >= self.per_epoch:
            raise IndexError(index)
        # The index joins the seed, so that a resumed run does not repeat the first one's crops.
        rng = np.random.default_rng([np.random.randint(2**31), index])
        size, lengths, odds = self.size, self.lengths, self._whole_odds
        tiles = [(0, 0, size, size)]
        if rng.random() < self.mosaic:
            x, y = rng.integers(int(0.38 * size), int(0.62 * size), 2).tolist()
            tiles = [(0, 0, x, y), (x, 0, size, y), (0, y, x, size), (x, y, size, size)]
            lengths, odds = self.mosaic_lengths, self._mosaic_odds
        crop, labelled_from = np.empty((size, size, 3), np.uint8), np.empty((size, size), "f4")
        truths = []
        for x1, y1, x2, y2 in tiles:
            source = self.sources[np.searchsorted(odds, rng.random() * odds[-1])]
            view = source.view((x2 - x1, y2 - y1), lengths, rng)
            crop[y1:y2, x1:x2], labelled_from[y1:y2, x1:x2] = view.pixels, view.labelled_from
            view.truth.boxes[:, :2] += x1, y1
            truths.append(view.truth)
        return self._packed(f"crop_{index}.jpg", crop, truths, labelled_from)

    def _add_source(self, name: str, dataset: dict, settings: ViewSettings) -> None:
        if settings.weight <= 0:
            return
        paths, truths, metainfo = read_truths(dataset)
        if any(len(truth.boxes) for truth in truths):
            self.metainfo = self.metainfo or metainfo
            if tuple(metainfo["classes"]) != tuple(self.metainfo["classes"]):
                raise PairSegError(
                    f"the source {name} has the classes {metainfo['classes']}, and those before it"
                    f" {self.metainfo['classes']}; give each dataset the same classes or merge"
                )
        numbered = dict(zip(self.pool.add(paths), truths, strict=True))
        for image, truth in numbered.items():
            if settings.level_difficult and truth.difficult.any():
                numbered[image] = with_headings(truth, self.pool.read(image))
        self.sources.append(ViewSource(self.pool, numbered, settings))

    def _packed(
        self, name: str, crop: np.ndarray, truths: Sequence[Truth], labelled_from: np.ndarray
    ) -> dict:
        boxes = np.concatenate([truth.boxes for truth in truths])
        results = dict(
            img=crop,
            img_path=name,  # under which browse_dataset.py saves it
            img_shape=crop.shape[:2],
            gt_bboxes=RotatedBoxes(torch.from_numpy(boxes).float()),
            gt_bboxes_labels=np.concatenate([truth.labels for truth in truths]),
            gt_ignore_flags=np.concatenate([truth.difficult for truth in truths]),
        )
        item, stride = self._targets(self._pack(results)), self._targets.stride
        item["data_samples"].gt_cells.labelled_from[0] = labelled_from[::stride, ::stride]
        return item


def read_truths(dataset: dict) -> tuple[list[Path], list[Truth], dict]:
    """The image files, ships and metainfo of the data set that a config describes."""
    source = DATASETS.build(dataset)
    infos = [source.get_data_info(index) for index in range(len(source))]
    truths = [_truth(info["instances"]) for info in infos]
    return [Path(info["img_path"]) for info in infos], truths, source.metainfo


def _truth(instances: Sequence[dict]) -> Truth:
    return Truth(
        enclose(instance["bbox"] for instance in instances),
        np.array([instance["bbox_label"] for instance in instances], np.int64),
        np.array([instance["ignore_flag"] for instance in instances], bool),
    )
