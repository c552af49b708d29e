"""A batch's targets for Quad in a few tensors, so that a step's Python does not grow with it."""

from collections.abc import Sequence

import numpy as np
import torch
from mmdet.structures import DetDataSample, SampleList
from mmengine.registry import FUNCTIONS
from mmengine.structures import PixelData
from torch import Tensor

from ..arrays import to_truth
from .targets import VoteTargets

MIN_SHIPS = 4  # the chip sampler picks among this many of an image's rows, real or not


class BatchTargets(DetDataSample):
    """One sample that stands for a whole batch.

    Attributes:
        boxes: (B, M, 5) normalised ships. The padding is boxes of one pixel.
        labels, counted, difficult: (B, M). The padding is neither counted nor difficult.

    Each map of ``VoteTargets`` is an attribute too: (B, H, W), or (B, 6, H, W) for the votes.
    """

    @classmethod
    def of(cls, samples: SampleList, shape: Sequence[int], stride: int) -> "BatchTargets":
        """The samples' targets, with maps of ``shape``, unless they are gathered already."""
        if isinstance(samples[0], cls):
            return samples[0]
        cells = [VoteTargets(stride).of(sample) for sample in samples]
        return cls(**_padded_ships(samples), **_padded_maps(cells, shape))

    def pin_memory(self) -> "BatchTargets":
        """torch's loader calls this when it feeds a GPU."""
        return self.new(**{name: tensor.pin_memory() for name, tensor in self.items()})


@FUNCTIONS.register_module()
def collate_crops(items: Sequence[dict]) -> dict:
    """``ShipCrops``' images as one tensor, and their targets as one ``BatchTargets``."""
    samples, images = [item["data_samples"] for item in items], [item["inputs"] for item in items]
    shape = samples[0].gt_cells.shape
    targets = BatchTargets.of(samples, shape, stride=images[0].shape[1] // shape[0])
    return dict(inputs=torch.stack(images), data_samples=[targets])


def _padded_ships(samples: SampleList) -> dict[str, Tensor]:
    truths = [to_truth(sample.gt_instances, sample.ignored_instances) for sample in samples]
    rows = len(truths), max(MIN_SHIPS, *(len(truth.boxes) for truth in truths))
    boxes, labels = np.ones((*rows, 5), np.float32), np.zeros(rows, np.int64)
    counted, difficult = np.zeros(rows, bool), np.zeros(rows, bool)
    for image, truth in enumerate(truths):
        own = image, slice(len(truth.boxes))
        boxes[own], labels[own] = truth.boxes, truth.labels
        counted[own], difficult[own] = ~truth.difficult, truth.difficult
    boxes[..., 2:4] = boxes[..., 2:4].clip(min=0.5)
    arrays = dict(boxes=boxes, labels=labels, counted=counted, difficult=difficult)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _padded_maps(cells: Sequence[PixelData], shape: Sequence[int]) -> dict[str, Tensor]:
    maps = {}
    for name, first in cells[0].items():
        batch = np.zeros((len(cells), len(first), *shape), first.dtype)
        for padded, own in zip(batch, (sample.get(name) for sample in cells), strict=True):
            padded[:, : own.shape[1], : own.shape[2]] = own
        maps[name] = torch.from_numpy(batch).squeeze(1)
    return maps
