"""The recipes of docs/research.md, as they stand there, cut down to two steps."""

import re
import shlex
import sys

import pytest
import torch
from mmengine import Config

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.plugin.engine.launch import build_runner

BRIEFLY = {
    "train_cfg.max_epochs": 1,
    "train_dataloader.batch_size": 2,
    "train_dataloader.dataset.per_epoch": 4,
}


@pytest.fixture
def manual(checkout, tmp_path, monkeypatch, write_harbours):
    """Writes the page's configs and the folders that they read, and returns its text."""
    monkeypatch.chdir(tmp_path)
    text = (checkout / "docs/research.md").read_text(encoding="utf-8")
    for code, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", text, re.DOTALL):
        (tmp_path / name).write_text(code)
    for split in ("train", "val"):
        labels = write_harbours(tmp_path / "my_ships" / split, [1], (320, 256)) / "labelTxt/h1.txt"
        labels.write_text(labels.read_text().replace("ship", "tug", 1))
    (write_harbours(tmp_path / "my_land/train", [2]) / "labelTxt/h2.txt").write_text("")
    return text


@pytest.fixture
def train(manual, pairseg):
    def run(name, **changes):
        pairseg("config", "quad_thin_mixed")
        config = Config.fromfile(name)
        config.merge_from_dict(BRIEFLY | dict(changes, work_dir="run"))
        runner = build_runner(config)
        runner.train()
        return runner

    return run


def test_own_data_through_mim_from_a_wheel(manual, shell, toolbox, wheel_site, harbour):
    options = ["--cfg-options", *(f"{key}={value}" for key, value in BRIEFLY.items())]
    from_wheel = ["env", f"PYTHONPATH={wheel_site}"]
    where = "import mmrotate_pairseg as package; print(package.__file__)"
    assert str(wheel_site) in shell(*from_wheel, sys.executable, "-c", where)
    for line in re.findall(r"^(?:pairseg|mim) .*", manual, re.MULTILINE):
        words = shlex.split(line.replace("onedl-mmrotate", toolbox).replace("_20.", "_1."))
        shell(*from_wheel, *words, *(options if words[0] == "mim" else []))
    assert len(ShipDetector("my_model", score=0.4)(harbour[0])) >= len(harbour[1])


def test_several_sources(train):
    port, land = train("own_mix.py").train_dataloader.dataset.sources
    assert (port.settings.labelled_from, port.settings.weight) == (20, 3)
    assert land.alarms.any()  # the harbour that passes for land has ships


def test_another_backbone(train):
    model = train("own_backbone.py", **{"model.backbone.pretrained": False}).model
    assert sum(weight.numel() for weight in model.backbone.parameters()) > 11e6
    assert model(torch.zeros(1, 3, 64, 64), mode="tensor")[0].shape == (1, 12, 16, 16)


def test_several_classes(train):
    logged = train("own_classes.py").message_hub.log_scalars
    by_class = [logged[f"val/ship/{name}/AP50"].current() for name in ("ship", "tug")]
    assert sum(by_class) / 2 == pytest.approx(logged["val/ship/AP50"].current())
    assert max(by_class) > 0


def test_the_chip_stage_tightens_another_detectors_boxes(manual, pairseg):
    pairseg("config", "oriented_rcnn_r18_6k_hrsc")
    config = Config.fromfile("refined.py")
    data = dict(data_root="my_ships", split="val", merge="ship")
    config.merge_from_dict({"test_dataloader.dataset": data, "work_dir": "run"})
    runner = build_runner(config)
    [sample] = next(iter(runner.test_dataloader))["data_samples"]
    loose = sample.gt_instances.clone()
    loose.bboxes = loose.bboxes.tensor * torch.tensor([1, 1, 1.15, 1.3, 1])  # an IoU of 0.67
    loose.scores = torch.full([len(loose)], 0.9)
    runner.model.roi_head.predict = lambda *_, **__: [loose]  # for want of trained weights
    assert runner.test()["ship/box_iou"] > 0.75
