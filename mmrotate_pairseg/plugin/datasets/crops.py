"""Training crops, cut straight from images of any size at the scale that a ship calls for."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from mmdet.datasets.transforms import PackDetInputs
from mmrotate.registry import DATASETS
from mmrotate.structures import RotatedBoxes
from torch.utils.data import Dataset

from ...geometry.boxes import enclose, rotate, shorten_to, transform
from ...geometry.rafts import side_by_side
from ...geometry.warps import halve, warp
from ...scoring.matching import Truth
from .image_pool import ImagePool
from .variation import moor_copies, vary_look

_MIN_VISIBLE = 0.6  # a ship of which a crop shows less counts neither way
_BLANK_BORDER = 0.12  # the share of views that end at the image's edge; in the rest it repeats


@DATASETS.register_module()
class ShipCrops(Dataset):
    """An endless supply of square crops from another data set, ``per_epoch`` at a time.

    A crop is one view, or a mosaic of four. A view picks a ship and a length for it, and shows
    its surroundings at the scale that this takes, turned and mirrored at random.

    Args:
        dataset: the config of a data set with corner labels, such as ``ShipDataset``.
        size: a crop's side.
        lengths, mosaic_lengths: the range of the chosen ship's length in each kind of crop.
        mosaic: the share of crops that are mosaics.
        max_zoom: the most that an image is enlarged.
        background: the share of views that show a random place instead.
        background_zoom: the range of their scale.
        raft: the share of views in which copies of the ship are moored beside it.
        stubby: the share of views that are widened across the ship, up to 2.2 times, since a set
            of warships holds few hulls shaped like a tug's or a yacht's.
        colour: how far colours stray, from 0 (only brightness and sharpness vary) to 1.
        cache_gigabytes: about how much memory each loader process spends on decoded images.
    """

    def __init__(
        self,
        dataset: dict,
        per_epoch: int,
        size: int,
        lengths: tuple[float, float],
        mosaic_lengths: tuple[float, float],
        mosaic: float,
        max_zoom: float,
        background: float,
        background_zoom: tuple[float, float],
        raft: float,
        stubby: float,
        colour: float,
        cache_gigabytes: float = 3,
    ) -> None:
        self.paths, self.truths, self.metainfo = read_truths(dataset)
        self.per_epoch, self.size, self.mosaic = per_epoch, size, mosaic
        self.lengths, self.mosaic_lengths, self.max_zoom = lengths, mosaic_lengths, max_zoom
        self.background, self.background_zoom = background, background_zoom
        self.raft, self.stubby, self.colour = raft, stubby, colour
        self.pool = ImagePool(self.paths, cache_gigabytes)
        self.ships = [(k, box) for k, truth in enumerate(self.truths) for box in truth.boxes]
        # A view of one ship in a crowd shows its neighbours too, so each is picked less often.
        odds = [(1 + side_by_side(t.boxes)) / max(len(t.boxes), 1) ** 0.5 for t in self.truths]
        self.cumulative_odds = np.concatenate(odds).cumsum()
        self.pack = PackDetInputs(meta_keys=("img_shape",))

    def __len__(self) -> int:
        return self.per_epoch

    def __getitem__(self, index: int) -> dict:
        # The index joins the seed, so that a resumed run does not repeat the first one's crops.
        rng = np.random.default_rng([np.random.randint(2**31), index])
        size, lengths = self.size, self.lengths
        cells = [(0, 0, size, size)]
        if rng.random() < self.mosaic:
            x, y = rng.integers(int(0.38 * size), int(0.62 * size), 2).tolist()
            cells = [(0, 0, x, y), (x, 0, size, y), (0, y, x, size), (x, y, size, size)]
            lengths = self.mosaic_lengths
        crop, views = np.empty((size, size, 3), np.uint8), []
        for x1, y1, x2, y2 in cells:
            crop[y1:y2, x1:x2], truth = self._view((x2 - x1, y2 - y1), lengths, rng)
            truth.boxes[:, :2] += x1, y1
            views.append(truth)
        boxes = np.concatenate([view.boxes for view in views])
        return self.pack(
            dict(
                img=crop,
                img_shape=crop.shape[:2],
                gt_bboxes=RotatedBoxes(torch.from_numpy(boxes).float()),
                gt_bboxes_labels=np.concatenate([view.labels for view in views]),
                gt_ignore_flags=np.concatenate([view.difficult for view in views]),
            )
        )

    def _pick(self, rng: np.random.Generator) -> tuple[int, np.ndarray | None]:
        """An image, and the ship to show or None for a random place."""
        if not self.ships or rng.random() < self.background:
            return int(rng.integers(len(self.paths))), None
        odds = self.cumulative_odds
        return self.ships[np.searchsorted(odds, rng.random() * odds[-1])]

    def _view(
        self, size: tuple[int, int], lengths: tuple[float, float], rng: np.random.Generator
    ) -> tuple[np.ndarray, Truth]:
        octaves, widen = None, np.eye(2)
        while octaves is None:
            image, ship = self._pick(rng)
            octaves = self.pool.take(image)
        if ship is None:
            focus = rng.uniform(0.15, 0.85, 2) * octaves[0].shape[1::-1]
            zoom, slack = _log_uniform(self.background_zoom, rng), 0.0
        else:
            focus, longest = ship[:2], min(lengths[1], ship[2] * self.max_zoom)
            length = _log_uniform((min(lengths[0], longest / 2), longest), rng)
            zoom, slack = length / ship[2], max(min(size) - 0.7 * length, 0) / 2
            if rng.random() < self.stubby and ship[2] > 4.5 * ship[3]:
                widen = np.diag([1, rng.uniform(1.3, 2.2)]) @ rotate(np.eye(2), ship[4])
        stretch = np.exp(rng.normal(0, 0.06)) ** np.array([1, -1]) * [rng.choice([-1, 1]), 1]
        linear = rotate(np.diag(zoom * stretch), rng.uniform(0, 2 * np.pi)).T @ widen
        place = np.divide(size, 2) + rng.uniform(-0.7, 0.7, 2) * slack
        matrix = np.column_stack([linear, place - linear @ focus])
        truth = self.truths[image]
        fill = [int(rng.choice([0, 114]))] * 3 if rng.random() < _BLANK_BORDER else None
        octave = int(np.clip(0.3 - np.log2(zoom), 0, np.log2(min(octaves[0].shape[:2]))))
        source, back = halve(octaves, octave), cv2.invertAffineTransform(matrix)
        pixels = warp(source, back / 2**octave, size, fill)
        if fill is None:
            truth = _repeated(truth, np.multiply(source.shape[1::-1], 2**octave), back, size)
        truth = Truth(transform(truth.boxes, matrix), truth.labels, truth.difficult)
        if rng.random() < self.raft:
            truth = moor_copies(pixels, truth, place, rng)
        boxes, visible = shorten_to(truth.boxes, (0, 0, *size))
        difficult = truth.difficult | (visible < _MIN_VISIBLE)
        seen = (visible > 0) & (boxes[:, 3] > 0)
        truth = Truth(boxes[seen], truth.labels[seen], difficult[seen])
        return vary_look(pixels, self.colour, rng), truth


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


def _log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def _repeated(truth: Truth, period: np.ndarray, back: np.ndarray, size: tuple[int, int]) -> Truth:
    """The ships of each repetition that a view touches; ``back`` maps the view to the image."""
    corners = np.array([(x, y, 1) for x in (0, size[0]) for y in (0, size[1])]) @ back.T // period
    (x1, y1), (x2, y2) = corners.min(axis=0), corners.max(axis=0) + 1
    shifts = np.mgrid[x1:x2, y1:y2].reshape(2, -1).T * period
    boxes = np.tile(truth.boxes, (len(shifts), 1))
    boxes[:, :2] += shifts.repeat(len(truth.boxes), axis=0)
    return Truth(boxes, np.tile(truth.labels, len(shifts)), np.tile(truth.difficult, len(shifts)))
