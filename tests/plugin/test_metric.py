import multiprocessing.dummy

import numpy as np
import pytest
import torch
from mmrotate.evaluation import eval_rbbox_map
from mmrotate.evaluation.functional import mean_ap

from mmrotate_pairseg.geometry.deltas import perturb
from mmrotate_pairseg.plugin.evaluation import ShipMetric


def instances(boxes, labels, **more):
    return {
        key: torch.tensor(value) for key, value in dict(bboxes=boxes, labels=labels, **more).items()
    }


def score(samples):
    metric = ShipMetric()
    metric.process(None, samples)
    return metric.compute_metrics(metric.results)


@pytest.fixture
def samples(rng, random_ships):
    samples = []
    for count in (12, 0, 30, 7):
        boxes, labels = random_ships(count), rng.integers(0, 2, count)
        found = np.vstack([perturb(boxes.repeat(2, axis=0), [0.25] * 5), random_ships(5)])
        guesses = np.r_[labels.repeat(2), rng.integers(0, 2, 5)]
        samples.append(
            dict(
                gt_instances=instances(boxes[2:], labels[2:]),
                ignored_instances=instances(boxes[:2], labels[:2]),
                pred_instances=instances(found, guesses, scores=rng.random(len(found))),
            )
        )
    return samples


@pytest.mark.parametrize(
    ("name", "iou", "eleven"),
    [("AP50", 0.5, False), ("AP50_11pt", 0.5, True), ("AP75", 0.75, False)],
)
def test_ap_agrees_with_mmrotate(samples, name, iou, eleven, monkeypatch):
    monkeypatch.setattr(mean_ap, "get_context", lambda _: multiprocessing.dummy)  # threads
    annotations, detections = [], []
    for sample in samples:
        ships, ignored, found = (
            {k: v.numpy() for k, v in part.items()} for part in sample.values()
        )
        annotations.append(ships | {f"{key}_ignore": value for key, value in ignored.items()})
        rows = np.column_stack([found["bboxes"], found["scores"]]).astype(np.float32)
        detections.append([rows[found["labels"] == label] for label in (0, 1)])
    expected, _ = eval_rbbox_map(
        detections, annotations, iou_thr=iou, use_07_metric=eleven, logger="silent", nproc=1
    )
    assert 0.1 < expected < 0.9
    assert score(samples)[name] == pytest.approx(expected, abs=1e-5)


def test_ground_truth_scores_100(samples):
    for sample in samples:
        ships = sample["gt_instances"]
        found = ships | dict(scores=torch.ones(len(ships["labels"])))
        sample["pred_instances"], sample["anchors"] = found, found
    figures = score(samples)
    for name in ("AP50", "AP50_11pt", "AP75", "AP50_95", "recall", "anchor_recall"):
        assert figures[name] == pytest.approx(1)
    assert figures["anchors"] == (10 + 0 + 28 + 5) / 4


def test_refinement_is_measured_on_the_best_scoring_detection_and_its_own_anchor():
    ship = np.array([[0, 0, 100, 10, 0.0]])
    shifted = [ship + np.array([x, 0, 0, 0, 0]) for x in (0, 25, 60)]
    found = instances(
        np.vstack(shifted[:2]), [0, 0], scores=[0.2, 0.9], priors=np.vstack(shifted[::2])
    )
    nothing = instances(ship[:0], np.zeros(0, int))
    figures = score(
        [dict(gt_instances=instances(ship, [0]), ignored_instances=nothing, pred_instances=found)]
    )
    assert (figures["unrefined_iou"], figures["refined_iou"]) == pytest.approx((0.25, 0.6))
