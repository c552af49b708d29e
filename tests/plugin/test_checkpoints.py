import subprocess
import sys
import time

import pytest
import torch
from mmengine.hooks import Hook

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.plugin.engine.launch import build_runner
from mmrotate_pairseg.plugin.engine.timed import spent


@pytest.fixture
def smoke(load_config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(**changes):
        few = {"train_dataloader.dataset.images": 2, "test_dataloader.dataset.images": 1}
        config = load_config("pairseg_r18_smoke", work_dir="run", **few | changes)
        config.val_cfg = config.val_dataloader = config.val_evaluator = None
        return config

    return make


def test_a_run_killed_while_it_saves_resumes(smoke, checkout, tmp_path):
    smoke(**{"default_hooks.checkpoint.interval": 1}).dump("config.py")
    last = tmp_path / "run/last_checkpoint"
    train = [sys.executable, checkout / "tools/train.py", "config.py"]
    with subprocess.Popen(train, stdout=subprocess.DEVNULL) as process:
        while not (last.exists() and any(tmp_path.glob("run/.*.part"))):
            assert process.poll() is None
            time.sleep(0.001)
        process.kill()
    steps = [torch.load(p, weights_only=False)["meta"]["iter"] for p in tmp_path.glob("run/*.pth")]
    runner = build_runner(smoke(resume=True, **{"train_cfg.max_iters": max(steps) + 1}))
    runner.train()
    assert runner.message_hub.get_scalar("train/loss").data[0].size == max(steps) + 1


def test_a_full_disk_spares_the_checkpoint_that_would_be_replaced(smoke, tmp_path, full_disk):
    build_runner(smoke(**{"train_cfg.max_iters": 1})).train()
    before = (tmp_path / "run/iter_1.pth").read_bytes()
    with full_disk(len(before) // 2), pytest.raises(OSError, match=r"iter_1\.pth"):
        build_runner(smoke(**{"train_cfg.max_iters": 1})).train()
    assert (tmp_path / "run/iter_1.pth").read_bytes() == before


def test_a_run_that_diverges_stops_and_keeps_its_last_good_checkpoint(smoke, tmp_path):
    class Diverge(Hook):
        def after_train_iter(self, runner, **_):
            if runner.iter == 1:
                next(runner.model.parameters()).data.fill_(torch.nan)

    saving = {f"default_hooks.checkpoint.{key}": 1 for key in ("interval", "max_keep_ckpts")}
    runner = build_runner(smoke(**saving))
    runner.register_hook(Diverge())
    with pytest.raises(PairSegError, match="diverged"):
        runner.train()
    assert [path.name for path in tmp_path.glob("run/*.pth")] == ["iter_1.pth"]


def test_weights_of_another_model_or_cut_short_are_not_scored(smoke, tmp_path):
    with pytest.raises(PairSegError, match="is for another model"):
        build_runner(smoke(load_from="pairseg://optical")).test()
    torch.save(dict(state_dict={}), path := tmp_path / "cut.pth")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(PairSegError, match="cut short"):
        build_runner(smoke(load_from=str(path))).test()


def test_a_timed_run_takes_its_share_of_steps_in_each_epoch_and_resumes(smoke, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr("mmrotate_pairseg.plugin.engine.timed._clock", lambda: next(ticks))
    for epochs in (1, 2):  # each of two seconds, at a second per step
        config = smoke(resume=True, custom_hooks=[dict(type="StopwatchHook")], param_scheduler=None)
        config.train_cfg = dict(type="TimedTrainLoop", minutes=epochs / 30, max_epochs=epochs)
        config.default_hooks.checkpoint.update(by_epoch=True, interval=1)
        runner = build_runner(config)
        runner.train()
        assert (runner.iter, spent(runner)) == (
            2 * epochs,
            dict(seconds=2 * epochs, images=2 * epochs),
        )


def test_resuming_a_config_with_load_from_starts_there_and_then_goes_on(
    quad_on, write_harbours, tmp_path
):
    root = write_harbours(tmp_path / "data", [0])
    for epochs in (1, 2):
        runner = build_runner(quad_on(root, resume=True, **{"train_cfg.max_epochs": epochs}))
        runner.train()
        assert runner.message_hub.get_scalar("train/loss").data[0].size == 2 * epochs
        assert runner.message_hub.get_scalar("val/ship/recall").current() > 0.5
