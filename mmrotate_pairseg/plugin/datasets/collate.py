"""Batches that are cheap to pass from a loader's process to the trainer's."""

from collections.abc import Sequence

import torch
from mmengine.registry import FUNCTIONS
from mmrotate.structures import RotatedBoxes


@FUNCTIONS.register_module()
def collate_crops(items: Sequence[dict]) -> dict:
    """Images of one size and their samples, whose tensors are views of only three.

    Each tensor with memory of its own crosses through a socket, which took a seventh of a step.
    """
    samples = [item["data_samples"] for item in items]
    groups = [group for s in samples for group in (s.gt_instances, s.ignored_instances)]
    counts = [len(group) for group in groups]
    boxes = torch.cat([group.bboxes.tensor for group in groups]).split(counts)
    labels = torch.cat([group.labels for group in groups]).split(counts)
    for group, own_boxes, own_labels in zip(groups, boxes, labels, strict=True):
        group.bboxes, group.labels = RotatedBoxes(own_boxes, clone=False), own_labels
    return dict(inputs=torch.stack([item["inputs"] for item in items]), data_samples=samples)
