"""What must hold on a GPU. Each test also runs on the CPU, which proves the test but not CUDA."""

import math
import re

import pytest
import torch

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.plugin.engine.checkpoints import load_exported

ON_CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
CUDA = pytest.param("cuda", marks=ON_CUDA)


@pytest.mark.parametrize("name", ["pairseg_r18_smoke", "quad_tiny_hrsc"])
@pytest.mark.parametrize("device", [pytest.param("cpu", marks=pytest.mark.slow), CUDA])
def test_a_step_in_mixed_precision_has_finite_losses_and_gradients(build, make_batch, name, device):
    model, batch = build(name).to(device), make_batch((128, 96), (128, 96))
    with torch.autocast(device, torch.bfloat16):
        loss = model.parse_losses(model(**model.data_preprocessor(batch, True), mode="loss"))[0]
    loss.backward()
    assert 0 < loss < math.inf
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    with torch.no_grad(), torch.autocast(device, torch.bfloat16):
        [result] = model.eval().test_step(make_batch((128, 96)))
    assert result.pred_instances.bboxes.isfinite().all()


@pytest.mark.parametrize("name", ["pairseg_r18_smoke", "quad_tiny_hrsc"])
@pytest.mark.parametrize(
    ("device", "precision"),
    [
        pytest.param("cpu", [], marks=pytest.mark.slow),
        pytest.param("cuda", [], marks=ON_CUDA),
        pytest.param("cuda", ["--amp"], marks=ON_CUDA),
    ],
)
def test_mim_trains_and_scores_as_the_cpu_does(
    shell, toolbox, load_config, write_harbours, tmp_path, name, device, precision
):
    config = load_config(name)
    if name == "quad_tiny_hrsc":
        data = dict(data_root=str(write_harbours(tmp_path / "data", range(16))), split=None)
        for loader in (config.train_dataloader.dataset, config.test_dataloader):
            loader.dataset.update(data)
        config.load_from, config.train_dataloader.dataset.per_epoch = "pairseg://optical", 64
        config.train_cfg.max_epochs, config.param_scheduler = 1, config.param_scheduler[:1]
        for backbone in (config.model.backbone, config.model.roi_head.bbox_head.backbone):
            backbone.pretrained = False
    config.val_cfg = config.val_dataloader = config.val_evaluator = None
    config.dump(tmp_path / "config.py")
    gpu, common = device == "cuda", [toolbox, "config.py", "--work-dir", "run"]

    losses = re.findall(r" loss: (\S+)", shell("mim", "train", *common, *precision, gpu=gpu))
    assert losses
    assert all(math.isfinite(float(loss)) for loss in losses)

    test = ["mim", "test", *common, "--checkpoint", (tmp_path / "run/last_checkpoint").read_text()]
    there, on_cpu = (
        [float(ap) for ap in re.findall(r"ship/AP50(?:_95)?: (\S+)", shell(*test, gpu=seen))]
        for seen in (gpu, False)
    )
    assert on_cpu[0] > 0.05
    assert there == pytest.approx(on_cpu, abs=0.002)


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_a_checkpoint_finds_what_the_exported_model_finds(load_config, harbour, tmp_path, device):
    content = load_exported("pairseg://optical")
    content["meta"]["cfg"] = load_config("quad_tiny_hrsc").pretty_text
    torch.save(content, tmp_path / "model.pth")
    found = ShipDetector(tmp_path / "model.pth", score=0.1, device=device)(harbour[0])
    assert best_match(ShipDetector(score=0.3)(harbour[0]).boxes, found.boxes)[1].min() > 0.95
