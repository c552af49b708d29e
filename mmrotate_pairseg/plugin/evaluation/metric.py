"""One metric for everything that a ship detector is judged by."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric
from mmrotate.registry import METRICS

from ...geometry.boxes import envelopes, from_envelopes
from ...geometry.detections import Detections
from ...geometry.overlaps import best_match, paired_iou
from ...scoring.matching import Matches, Truth
from ...scoring.precision import IOU_THRESHOLDS, curve, mean, summarize
from ..arrays import boxes_of, to_detections, to_truth


@METRICS.register_module()
class ShipMetric(BaseMetric):
    """AP, recall on rafts and, for a detector that keeps its anchors, their count and quality.

    Predictions and ground truth are both in the original image's pixels: as everywhere in
    mmdet, a test pipeline loads the annotations after it resizes the image. A detector of
    horizontal boxes is also scored against the ships' envelopes, under ``horizontal_`` names.
    Where there are several classes, each that has ships gets ``CLASS/AP50`` and ``CLASS/AP50_95``.
    """

    default_prefix = "ship"

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            truth = to_truth(sample["gt_instances"], sample["ignored_instances"])
            result: dict = dict(truth=truth, found=to_detections(sample["pred_instances"]))
            if "anchors" in sample:
                anchors = boxes_of(sample["anchors"])
                result["anchors"] = len(anchors)
                result["anchor_ious"] = best_match(truth.boxes[~truth.difficult], anchors)[1]
            if "priors" in sample["pred_instances"]:
                result["priors"] = boxes_of(sample["pred_instances"], "priors")
            if sample["pred_instances"]["bboxes"].shape[1] == 4:
                result["envelopes"] = replace(truth, boxes=from_envelopes(envelopes(truth.boxes)))
            self.results.append(result)

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        matches = Matches([r["truth"] for r in results], [r["found"] for r in results])
        figures = summarize(matches)
        figures["box_iou"] = mean(matches.best_ious()[~matches.truth.difficult])
        classes = (self.dataset_meta or {}).get("classes", ())
        for label in np.unique(matches.truth.labels) if len(classes) > 1 else ():
            aps = [curve(matches, iou, label).all_point_ap() for iou in IOU_THRESHOLDS]
            figures[f"{classes[label]}/AP50"] = aps[0]
            figures[f"{classes[label]}/AP50_95"] = mean(np.array(aps))
        if "envelopes" in results[0]:
            level = Matches([r["envelopes"] for r in results], [r["found"] for r in results])
            figures |= {f"horizontal_{k}": v for k, v in summarize(level).items() if "AP" in k}
        if "anchors" in results[0]:
            ious = np.concatenate([r["anchor_ious"] for r in results])
            figures["anchors"] = mean(np.array([r["anchors"] for r in results]))
            figures["anchor_recall"] = mean(ious >= 0.5)
            figures["anchor_iou"] = mean(ious)
        if "priors" in results[0]:
            pairs = np.concatenate(
                [_refinement(r["truth"], r["found"], r["priors"]) for r in results]
            )
            figures["unrefined_iou"], figures["refined_iou"] = mean(pairs[:, 0]), mean(pairs[:, 1])
        return figures


def _refinement(truth: Truth, found: Detections, anchors: np.ndarray) -> np.ndarray:
    """For each ship's best-scoring detection, the IoU of its anchor and its own: (N, 2).

    Ships are assigned by the anchors, so the choice cannot favour the refined boxes.
    """
    order = np.argsort(-found.scores, kind="stable")
    ships, before = best_match(anchors[order], truth.boxes)
    first = np.unique(ships, return_index=True)[1]
    first = first[ships[first] >= 0]
    after = paired_iou(found.boxes[order[first]], truth.boxes[ships[first]])
    return np.column_stack([before[first], after])
