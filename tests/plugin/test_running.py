"""Whole runs, the way users start them."""

import socket

import cv2
import pytest
import torch

from mmrotate_pairseg.plugin.engine.launch import build_runner
from mmrotate_pairseg.plugin.engine.optimizers import MuonAdamW

SHORT = [
    "train_cfg.max_iters=2",
    "default_hooks.checkpoint.interval=2",
    "val_dataloader.dataset.images=1",
]


def test_mim_trains_tests_and_draws(shell, toolbox, checkout, tmp_path):
    config = checkout / "configs/pairseg/pairseg_r18_smoke.py"
    # Upstream's mim cannot find a package that is installed as editable.
    package = toolbox if toolbox == "mmrotate" else "mmrotate_pairseg"
    shell("mim", "train", package, config, "--work-dir", "run", "--cfg-options", *SHORT)
    printed = shell(
        *("mim", "test", toolbox, config, "--checkpoint", "run/iter_2.pth"),
        *("--show-dir", "pictures", "--cfg-options", "test_dataloader.dataset.images=1"),
    )
    assert all(f"ship/{name}:" in printed for name in ("AP50", "AP50_95", "raft_recall", "anchors"))
    assert cv2.imread(str(tmp_path / "pictures/harbour_1000.jpg")).shape == (128, 3 * 160, 3)


def test_two_cpu_ranks_finish_when_one_has_no_ships(
    shell, checkout, tmp_path, write_harbours, load_config, unused_port
):
    root = write_harbours(tmp_path / "data", [0, 1])
    (root / "labelTxt/h1.txt").write_text("")
    config = load_config("pairseg_r18_smoke", **{"train_cfg.max_iters": 3})
    for loader in (config.train_dataloader, config.val_dataloader):
        loader.dataset = dict(
            type="ShipDataset", data_root=str(root), pipeline=loader.dataset.pipeline
        )
    config.train_dataloader.sampler.shuffle = False  # so rank 1 gets h1 every time
    config.dump(tmp_path / "config.py")
    printed = shell(
        "env", f"PORT={unused_port}", "bash", checkout / "tools/dist_train.sh", "config.py", 2
    )
    assert "GPU number: 2" in printed
    assert "ship/AP50" in printed
    assert (tmp_path / "work_dirs/config/iter_3.pth").exists()


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["mim", "torchrun"])
def test_each_launcher_trains_on_two_ranks_and_two_ranks_test(
    shell, checkout, unused_port, launcher
):
    config = checkout / "configs/pairseg/pairseg_r18_smoke.py"
    start = {
        "mim": ["mim", "train", "mmrotate_pairseg", config, "--gpus", 2, "--port", unused_port],
        "torchrun": [
            *("torchrun", "--nproc_per_node", 2, "--master_addr", "127.0.0.1"),
            *("--master_port", unused_port, checkout / "tools/train.py", config),
        ],
    }[launcher]
    printed = shell(*start, "--launcher", "pytorch", "--work-dir", "run", "--cfg-options", *SHORT)
    assert "GPU number: 2" in printed
    test = ["bash", checkout / "tools/dist_test.sh", config, 2, "run/iter_2.pth"]
    assert "ship/AP50" in shell("env", f"PORT={unused_port}", *test)


@pytest.fixture
def unused_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def test_a_resumed_run_goes_on_with_its_optimiser(load_config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for steps in (2, 3):
        changes = {"train_cfg.max_iters": steps, "default_hooks.checkpoint.save_optimizer": True}
        config = load_config("pairseg_r18_smoke", work_dir="run", resume=True, **changes)
        config.val_cfg = config.val_dataloader = config.val_evaluator = None
        runner = build_runner(config)
        runner.train()
    assert runner.message_hub.get_scalar("train/loss").data[0].size == 3
    assert {int(state["step"]) for state in runner.optim_wrapper.optimizer.state.values()} == {3}


def test_muon_evens_out_a_lopsided_gradient_and_leaves_vectors_to_adamw():
    matrix, vector = torch.nn.Parameter(torch.zeros(25, 25)), torch.nn.Parameter(torch.zeros(2))
    matrix.grad, vector.grad = torch.logspace(0, 1.5, 25).diag(), torch.tensor([1.0, -50])
    MuonAdamW([matrix, vector], lr=1, weight_decay=0).step()
    assert ((-matrix.diag() > 0.6) & (-matrix.diag() < 1.3)).all()
    assert vector.tolist() == pytest.approx([-1, 1])
