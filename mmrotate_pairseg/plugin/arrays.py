"""The edge between mmdet's structures and the NumPy geometry."""

from collections.abc import Mapping

import numpy as np
import torch
from mmdet.structures.bbox import get_box_tensor
from mmengine.structures import InstanceData
from torch import Tensor

from ..geometry.boxes import from_envelopes, normalize, rescale
from ..geometry.detections import Detections
from ..scoring.matching import Truth


def to_array(tensor: Tensor) -> np.ndarray:
    """A tensor of any device and float type as float32."""
    return tensor.detach().float().cpu().numpy()


def boxes_of(instances: InstanceData | Mapping, key: str = "bboxes") -> np.ndarray:
    """The (N, 5) normalised boxes of mmdet instances, which may be horizontal or rotated."""
    boxes = to_array(get_box_tensor(instances[key]))
    return from_envelopes(boxes) if boxes.shape[1] == 4 else normalize(boxes)


def to_truth(ships: InstanceData | Mapping, ignored: InstanceData | Mapping) -> Truth:
    """A sample's ``gt_instances`` followed by its ``ignored_instances``, marked difficult."""
    boxes = np.concatenate([boxes_of(ships), boxes_of(ignored)])
    labels = torch.cat([ships["labels"], ignored["labels"]]).cpu().numpy()
    return Truth(boxes, labels, np.arange(len(boxes)) >= len(ships["labels"]))


def to_detections(instances: InstanceData | Mapping) -> Detections:
    labels = instances["labels"].cpu().numpy()
    return Detections(boxes_of(instances), to_array(instances["scores"]).astype(float), labels)


def to_instances(found: Detections, device: torch.device) -> InstanceData:
    return InstanceData(
        bboxes=torch.as_tensor(found.boxes, dtype=torch.float32, device=device),
        scores=torch.as_tensor(found.scores, dtype=torch.float32, device=device),
        labels=torch.as_tensor(found.labels, device=device),
    )


def unscaled(instances: InstanceData, scales: tuple[float, float]) -> InstanceData:
    """Undo a resize. ``RotatedBoxes.rescale_`` would tilt boxes wrongly under unequal scales."""
    for key in {"bboxes", "priors"}.intersection(instances.keys()):
        boxes = rescale(boxes_of(instances, key), 1 / scales[0], 1 / scales[1])
        instances[key] = instances.scores.new_tensor(boxes, dtype=torch.float32)
    return instances
