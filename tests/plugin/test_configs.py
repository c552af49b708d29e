import copy
import math

import numpy as np
import pytest
import torch
from mmcv.ops import box_iou_rotated
from mmengine import Config
from mmengine.dataset import pseudo_collate
from mmrotate.registry import DATASETS, MODELS

from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.plugin.baselines import (
    AngleRuleOverlaps,
    BatchedPSCCoder,
    MultiAngleAnchorGenerator,
)
from mmrotate_pairseg.plugin.engine.launch import build_runner
from mmrotate_pairseg.plugin.evaluation import ShipMetric
from mmrotate_pairseg.plugin.models import NearOverlaps
from mmrotate_pairseg.stack.configs import named_configs

QUICK = ("pairseg_r18_100k_hrsc", "quad_thin_mixed", "quad_tiny_dota", "oriented_rcnn_r18_6k_hrsc")


def shrunken(dataset, root):
    """The data set of a config, on ``root`` and at a small size."""
    inner = dataset.get("dataset", dataset)
    inner.pop("datasets", None)
    dataset.pop("sources", None)
    inner.update(type="ShipDataset", data_root=str(root), split=None, include=None, exclude=None)
    for key in ("images", "first_seed", "indices"):
        inner.pop(key, None)
    for step in inner.get("pipeline", []):
        if step.get("keep_ratio"):
            step.scale = (128, 96)
    return DATASETS.build(dataset)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in named_configs()]
)
def test_every_config_takes_a_training_step_and_a_test_step(
    load_config, write_harbours, tmp_path, name
):
    config, root = load_config(name), write_harbours(tmp_path, [0])
    ships = read_labels(root).records[0].boxes
    if "rdfpn_r101" in name:
        config.model.train_cfg.rpn_proposal.nms_pre = config.model.test_cfg.rpn.nms_pre = 20
    model = MODELS.build(copy.deepcopy(config.model))
    if "ssd512" in name:
        model.neck.init_weights()  # its L2 norm starts as uninitialised memory
    train, test = (
        shrunken(config[f"{kind}_dataloader"].dataset, root) for kind in ("train", "test")
    )
    losses = model(**model.data_preprocessor(pseudo_collate([train[0]]), True), mode="loss")
    loss = model.parse_losses(losses)[0]
    loss.backward()
    assert 0 < loss < math.inf
    metric = ShipMetric()
    with torch.no_grad():
        metric.process(
            None, [r.to_dict() for r in model.eval().test_step(pseudo_collate([test[0]]))]
        )
    [result] = metric.results
    assert np.isfinite(result["found"].boxes).all()
    assert best_match(ships, result["truth"].boxes)[1].min() > 0.99  # in the file's own pixels
    figures = metric.compute_metrics(metric.results)
    assert ("horizontal_AP50" in figures) == name.startswith(("faster_rcnn", "ssd"))


def test_a_flattened_config_equals_the_original_and_is_never_written_over(pairseg, load_config):
    assert pairseg("config", "quad_tiny_ssdd")[0] == 0
    assert Config.fromfile("quad_tiny_ssdd.py").to_dict() == load_config("quad_tiny_ssdd").to_dict()
    assert pairseg("config", "quad_tiny_ssdd")[0] == 1


def test_a_submission_from_unlabelled_images_reads_back_as_their_ships(
    load_config, write_harbours, tmp_path, pairseg
):
    root = write_harbours(tmp_path / "data", [1, 2], size=(320, 256))
    data = dict(data_root=str(root / "images"), labelled=False, classes=["ship"])
    changes = {
        "test_dataloader.dataset": data,
        "test_evaluator": dict(type="DotaSubmission", folder="sent"),
    }
    build_runner(
        load_config("quad_tiny_hrsc", work_dir="run", load_from="pairseg://optical", **changes)
    ).test()
    assert [record.stem for record in read_labels(tmp_path / "sent", scored=True).records] == [
        "h1",
        "h2",
    ]
    assert float(pairseg("evaluate", root, "sent")[1].split(" AP50 ")[-1].split()[0]) > 50


def test_rdfpn_reports_proposals_in_the_same_pixels_as_their_detections(build, make_batch):
    model, batch = build("rdfpn_r18_6k_hrsc").eval(), make_batch((128, 96))
    batch["data_samples"][0].set_metainfo(dict(scale_factor=(0.25, 0.25)))
    with torch.no_grad():
        found = model.test_step(batch)[0].pred_instances
    assert found.bboxes[:, 0].max() > 128
    assert (found.priors - found.bboxes)[:, :2].abs().median() < 20


def test_rdfpn_has_36_anchors_per_cell():
    ratios, angles = [1 / 5, 5, 1 / 7, 7, 1 / 9, 9], range(-90, 0, 15)
    generator = MultiAngleAnchorGenerator(
        angles, strides=[4], base_sizes=[50], scales=[1], ratios=ratios
    )
    anchors = generator.grid_priors([(2, 3)], device="cpu")[0].tensor.view(2, 3, 36, 5)
    assert (anchors[1, 2, :, :2] - torch.tensor([8, 4])).abs().max() < 1e-4
    assert anchors[..., 2:4].prod(dim=-1).flatten().tolist() == pytest.approx(
        [2500] * 216, rel=1e-4
    )
    assert len(anchors[0, 0, :, 2:].unique(dim=0)) == 36


def test_skipping_hopeless_anchors_changes_no_iou_that_matters(random_ships):
    ships, anchors = (torch.tensor(random_ships(count, 300)).float() for count in (20, 2000))
    exact, quick = box_iou_rotated(ships, anchors), NearOverlaps()(ships, anchors)
    matters = exact > 0.101
    assert matters.sum() > 500
    assert (exact - quick)[matters].abs().max() < 1e-3


def test_the_angle_rule_zeroes_only_close_boxes_that_are_askew():
    ship = torch.tensor([[0, 0, 40, 30, 0.0]])
    anchors = torch.tensor([[0, 0, 30, 40, math.pi / 2], [0, 0, 40, 30, 0.4], [25, 0, 40, 30, 0.4]])
    same, askew, far = AngleRuleOverlaps(min_iou=0.5, max_turn=15)(ship, anchors)[0].tolist()
    assert (same, askew) == (pytest.approx(1, abs=1e-3), 0)
    assert 0.1 < far < 0.3


def test_a_batch_of_angles_survives_its_code_which_has_no_jump_at_a_quarter_turn():
    coder = BatchedPSCCoder("le90", dual_freq=False, thr_mod=0)
    angles = torch.linspace(-1.57, 1.57, 12)[:, None]
    codes = coder.encode(angles)
    assert (codes[0] - codes[-1]).abs().max() < 0.01
    decoded = coder.decode(codes.view(2, 6, 3), keepdim=True)
    torch.testing.assert_close(decoded, angles.view(2, 6, 1))
