"""What release 0.2.0 wrote, in tests/stored, must give the results that it gave then."""

import json

import numpy as np
import pytest
from mmengine import Config
from mmrotate.registry import MODELS
from numpy.testing import assert_allclose

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.model_folder import find_model
from mmrotate_pairseg.plugin.engine.checkpoints import load_model_folder
from mmrotate_pairseg.plugin.engine.launch import build_runner


@pytest.fixture
def stored(checkout):
    return checkout / "tests/stored/0.2.0"


@pytest.fixture
def assert_as_then(stored, harbour):
    def check(model, name):
        expected = np.array(json.loads((stored / "harbour.json").read_text())[name])
        found = ShipDetector(model, score=0.3)(harbour[0])
        assert_allclose(found.boxes, expected[:, :5], atol=0.1)
        assert_allclose(found.scores, expected[:, 5], atol=0.003)

    return check


@pytest.mark.parametrize("name", ["optical", "sar"])
def test_a_model_folder_of_format_1(assert_as_then, name):
    assert json.loads((find_model(name) / "model.json").read_text())["format"] == 1
    assert_as_then(name, name)
    assert load_model_folder(name).roi_head.bbox_head.loss_cls.loss_weight == 8


def test_a_checkpoint_and_its_export(assert_as_then, stored, save_checkpoint, pairseg):
    config = stored / "quad_tiny_hrsc.py"
    checkpoint = save_checkpoint(Config.fromfile(config), "pairseg://optical")
    assert_as_then(checkpoint, "optical")
    assert pairseg("export", config, checkpoint, "--out", "again", "--score", 0.5)[0] == 0
    assert_as_then("again", "optical")


def test_quads_config_trains_with_its_own_settings(stored, write_harbours, tmp_path):
    config = Config.fromfile(stored / "quad_tiny_hrsc.py")
    data = dict(data_root=str(write_harbours(tmp_path, [0, 1], size=(320, 256))), split=None)
    changes = {
        "train_dataloader.dataset.dataset": data,
        "train_dataloader.dataset.per_epoch": 2,
        "train_cfg.max_epochs": 1,
        "val_dataloader.dataset": data,
        "model.backbone.pretrained": False,
        "model.roi_head.bbox_head.backbone.pretrained": False,
        "model.rpn_head.loss_weights.vote": 7,
        "model.train_cfg.rcnn.per_image": 3,
    }
    config.merge_from_dict(
        dict(changes, work_dir=str(tmp_path / "run"), load_from="pairseg://optical")
    )
    runner = build_runner(config)
    model = runner.train()
    assert (model.rpn_head.loss_vote.loss_weight, model.roi_head.sampler.per_image) == (7, 3)
    assert runner.message_hub.get_scalar("val/ship/AP50").current() > 0.5


def test_the_papers_config_takes_todays_weights_and_gives_todays_loss(stored, build, make_batch):
    today = build("pairseg_r18_smoke")
    then = MODELS.build(Config.fromfile(stored / "pairseg_r18_smoke.py").model)
    then.load_state_dict(today.state_dict())
    losses = [
        model(**model.data_preprocessor(make_batch((96, 64)), True), mode="loss")["rpn_loss_parts"]
        for model in (then, today)
    ]
    assert losses[0] == losses[1] > 0
