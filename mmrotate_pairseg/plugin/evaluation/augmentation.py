"""Test-time augmentation for detectors of rotated boxes."""

from dataclasses import replace

import numpy as np
from mmdet.structures import DetDataSample, SampleList
from mmengine.model import BaseTTAModel
from mmrotate.registry import MODELS

from ...geometry.boxes import transform
from ...geometry.deltas import apply_deltas, deltas_to
from ...geometry.detections import Detections
from ...geometry.overlaps import best_match, suppress
from ..arrays import to_detections, to_instances


@MODELS.register_module()
class ShipTTAModel(BaseTTAModel):
    """Averages what the flipped and scaled views of an image say of each ship.

    Boxes are weighed by their scores. A view that misses the ship adds a score of 0. Boxes whose
    IoU is over ``max_iou`` are the same ship.
    """

    def __init__(self, module: dict, max_iou: float = 0.3) -> None:
        super().__init__(module)
        self.max_iou = max_iou

    def merge_preds(self, data_samples_list: list[SampleList]) -> SampleList:
        merged = []
        for views in data_samples_list:
            sample, ships = views[0], self._fused([_unflipped(view) for view in views])
            sample.pred_instances = to_instances(ships, sample.pred_instances.scores.device)
            merged.append(sample)
        return merged

    def _fused(self, views: list[Detections]) -> Detections:
        joined = Detections.join(views)
        ships = joined[suppress(joined.boxes, joined.scores, self.max_iou)]
        deltas, weights = np.zeros((len(ships), 5)), np.zeros(len(ships))
        for view in views:
            match, iou = best_match(ships.boxes, view.boxes)
            seen = iou > self.max_iou
            scores, boxes = view.scores[match[seen]], view.boxes[match[seen]]
            deltas[seen] += scores[:, None] * deltas_to(ships.boxes[seen], boxes)
            weights[seen] += scores
        boxes = apply_deltas(ships.boxes, deltas / weights.clip(1e-9)[:, None])
        return Detections(boxes, weights / len(views), ships.labels).best_first()


def _unflipped(sample: DetDataSample) -> Detections:
    found, (height, width) = to_detections(sample.pred_instances), sample.ori_shape[:2]
    direction = sample.get("flip_direction") if sample.get("flip") else None
    matrix = np.eye(2, 3)
    if direction in ("horizontal", "diagonal"):
        matrix[0] = -1, 0, width
    if direction in ("vertical", "diagonal"):
        matrix[1] = 0, -1, height
    return replace(found, boxes=transform(found.boxes, matrix))
