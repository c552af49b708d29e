"""What must hold on a GPU, and mixed precision, which a CPU has too."""

import math
import re

import pytest
import torch
from mmengine.optim import build_optim_wrapper

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.plugin.engine.optimizers import MuonAdamW

ON_CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")]
CUDA = pytest.param("cuda", marks=ON_CUDA)


@pytest.mark.parametrize("name", ["pairseg_r18_smoke", "quad_thin_mixed"])
@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_steps_in_mixed_precision_lower_the_loss(build, load_config, make_batch, name, device):
    model, config = build(name).to(device), load_config(name).optim_wrapper
    config.type = "AmpOptimWrapper" if device == "cuda" else "BFloat16OptimWrapper"
    optimiser, precisions = build_optim_wrapper(model, config), set()
    model.neck.blocks[0].register_forward_hook(
        lambda _, __, out: precisions.add(out.element_size())
    )
    steps = 20 if device == "cuda" else 4  # the scaler skips its first few
    logs = [model.train_step(make_batch((64, 64), (64, 64)), optimiser) for _ in range(steps)]
    losses = [sum(value for key, value in log.items() if key.startswith("rpn")) for log in logs]
    assert losses[-1] < losses[0]
    assert all(weight.isfinite().all() for weight in model.parameters())
    assert precisions == {2}


@pytest.mark.skipif(torch.__version__ < "2.3", reason="GradScaler needed a GPU before torch 2.3")
@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_muon_skips_a_step_that_overflows_and_takes_the_next(device):
    layer, scaler = torch.nn.Linear(20, 20, device=device), torch.amp.GradScaler(device)
    optimiser, before = MuonAdamW(layer.parameters(), lr=0.01), layer.weight.detach().clone()
    for value in (math.inf, 1.0):
        optimiser.zero_grad()
        scaler.scale(layer(torch.full((20,), value, device=device)).sum()).backward()
        scaler.step(optimiser)
        scaler.update()
        assert layer.weight.isfinite().all()
        assert torch.equal(layer.weight, before) == (value == math.inf)


@pytest.mark.parametrize("name", ["pairseg_r18_smoke", "quad"])
@pytest.mark.parametrize(
    "precision", [pytest.param(flags, marks=ON_CUDA) for flags in ([], ["--amp"])]
)
def test_mim_trains_on_a_gpu_and_scores_as_the_cpu_does(
    shell, toolbox, load_config, quad_on, write_harbours, tmp_path, name, precision
):
    if name == "quad":
        config = quad_on(write_harbours(tmp_path / "data", range(16)))
        config.train_dataloader.dataset.per_epoch, config.train_dataloader.batch_size = 64, 16
    else:
        config = load_config(name)
    config.val_cfg = config.val_dataloader = config.val_evaluator = None
    config.dump(tmp_path / "config.py")
    common = [toolbox, "config.py", "--work-dir", "run"]

    losses = re.findall(r" loss: (\S+)", shell("mim", "train", *common, *precision, gpu=True))
    assert losses
    assert all(math.isfinite(float(loss)) for loss in losses)

    test = ["mim", "test", *common, "--checkpoint", (tmp_path / "run/last_checkpoint").read_text()]
    on_gpu, on_cpu = (
        [float(ap) for ap in re.findall(r"ship/AP50(?:_95)?: (\S+)", shell(*test, gpu=gpu))]
        for gpu in (True, False)
    )
    assert on_cpu[0] > 0.05
    assert on_gpu == pytest.approx(on_cpu, abs=0.002)


@pytest.mark.parametrize("device", [CUDA])
def test_a_checkpoint_on_a_gpu_finds_what_the_exported_model_finds(
    load_config, save_checkpoint, harbour, device
):
    checkpoint = save_checkpoint(load_config("quad_thin_mixed"), "pairseg://general")
    found = ShipDetector(checkpoint, score=0.1, device=device)(harbour[0])
    assert best_match(ShipDetector(score=0.3)(harbour[0]).boxes, found.boxes)[1].min() > 0.95


def test_muon_steps_weights_together_as_it_steps_each_alone():
    weights = [torch.nn.Parameter(torch.randn(24, 8, 3, 3)) for _ in range(3)]
    weights.append(torch.nn.Parameter(torch.randn(24)))
    copies, rates = [torch.nn.Parameter(w.detach().clone()) for w in weights], (0.1, 0.1, 0.3, 0.1)
    together = MuonAdamW([dict(params=[w], lr=lr) for w, lr in zip(weights, rates, strict=True)])
    alone = [MuonAdamW([w], lr=lr) for w, lr in zip(copies, rates, strict=True)]
    for _ in range(2):
        for weight, copy in zip(weights, copies, strict=True):
            weight.grad = torch.randn_like(weight)
            copy.grad = weight.grad.clone()
        for optimiser in (together, *alone):
            optimiser.step()
    assert len(together.param_groups) == 4
    for weight, copy in zip(weights, copies, strict=True):
        assert torch.allclose(weight, copy, atol=1e-5)
