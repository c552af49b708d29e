"""One stage of one run, in a process of its own. suite.py calls it."""

import json
import os
import sys
from pathlib import Path

import torch
from machine import commit, describe_machine, peak_megabytes
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.runner import find_latest_checkpoint
from runs import Run
from timing import in_turn

from mmrotate_pairseg.cores import limit_threads
from mmrotate_pairseg.files import write_atomically
from mmrotate_pairseg.plugin.engine.launch import augment_testing, build_runner
from mmrotate_pairseg.plugin.engine.timed import spent
from mmrotate_pairseg.stack.configs import named_configs

_TIMED_IMAGES, _COUNTED_IMAGES, _LARGE_BATCH = 24, 6, 16


class RepeatValidationHook(Hook):
    """A checkpoint is saved before its step's validation, so a resumed run lacks that score."""

    def before_train(self, runner):
        loop = runner.train_loop
        if loop.iter and (loop.iter % loop.val_interval == 0 or loop.iter == loop.max_iters):
            runner.val_loop.run()


def train(run, work_dir):
    if run.weights:
        return {}
    config = _config(run.after or run.config, {} if run.after else run.options)
    config.work_dir = str(run.training_folder(work_dir))
    if not run.curve:
        config.val_cfg = config.val_dataloader = config.val_evaluator = None
    if dict(type="StopwatchHook") not in config.setdefault("custom_hooks", []):
        config.custom_hooks.append(dict(type="StopwatchHook"))
    if find_latest_checkpoint(config.work_dir):
        config.load_from, config.resume = None, True
    started_at, runner = commit(), build_runner(config)
    if run.curve:
        runner.register_hook(RepeatValidationHook())
    runner.train()
    training = dict(config=run.after or run.config, commit=started_at, seed=runner.seed)
    budget = {key: value for key, value in config.train_cfg.items() if key != "val_interval"}
    done = dict(steps=runner.iter, **spent(runner), peak_megabytes=peak_megabytes())
    if run.curve:
        done["curve"] = {name: _history(runner, name) for name in ("AP50", "AP50_95")}
    return dict(training=training | dict(budget=budget, **done, hardware=describe_machine()))


def score(run, work_dir):
    runner = _tester(run, work_dir)
    figures = {name.removeprefix("ship/"): value for name, value in runner.test().items()}
    scores = {name: round(float(value), 5) for name, value in figures.items() if value == value}
    what = dict(config=run.config, options=run.options, weights=run.weights, commit=commit())
    data = dict(name=run.data, images=len(runner.test_dataloader.dataset))
    return what | dict(data=data, scores=scores) | _earlier(run, "train", work_dir)


@torch.no_grad()
def time(run, work_dir):
    """The whole of ``test_step``, from decoded and resized pixels to final boxes."""
    from torch.utils.flop_counter import FlopCounterMode

    runner = _tester(run, work_dir)
    runner.load_or_resume()
    runner.call_hook("before_test")
    model, loader = runner.model.eval(), runner.test_dataloader
    picks = torch.linspace(0, len(loader.dataset) - 1, _TIMED_IMAGES).long().tolist()
    samples = [loader.dataset[pick] for pick in picks]

    def step(first, size=1):
        model.test_step(loader.collate_fn((samples * 2)[first : first + size]))
        if torch.cuda.is_available():
            torch.cuda.synchronize()

    figures = dict(milliseconds=1000 * in_turn({"": step}, len(samples))[""])
    figures["peak_megabytes"] = peak_megabytes()
    if torch.cuda.is_available():
        seconds = in_turn({"": lambda k: step(k, _LARGE_BATCH)}, len(samples))[""]
        figures[f"milliseconds_in_batches_of_{_LARGE_BATCH}"] = 1000 * seconds / _LARGE_BATCH
    with FlopCounterMode(display=False) as counter:
        for first in range(0, len(samples), len(samples) // _COUNTED_IMAGES):
            step(first)
    size = dict(
        parameters=sum(weight.numel() for weight in model.parameters()),
        flops=counter.get_total_flops() // _COUNTED_IMAGES,
    )
    inference = {name: round(value, 1) for name, value in figures.items()}
    inference["hardware"] = describe_machine()
    return _earlier(run, "score", work_dir) | size | dict(inference=inference)


def _history(runner, name):
    """A score at each validation. Detectors of level boxes are judged by the ships' envelopes."""
    logged = runner.message_hub.log_scalars
    scores = logged.get(f"val/ship/horizontal_{name}") or logged[f"val/ship/{name}"]
    return [round(float(score), 5) for score in scores.data[0]]


def _config(name, options):
    config = Config.fromfile(named_configs()[name])
    config.merge_from_dict(options)
    return config


def _tester(run, work_dir):
    config = _config(run.config, run.options)
    config.work_dir, config.test_dataloader = (
        str(work_dir / run.key),
        config[f"{run.split}_dataloader"],
    )
    if run.tta:
        augment_testing(config)
    config.load_from = run.weights or find_latest_checkpoint(run.training_folder(work_dir))
    return build_runner(config)


def _earlier(run, stage, work_dir):
    return json.loads(run.outcome(stage, work_dir, work_dir).read_text(encoding="utf-8"))


if __name__ == "__main__":
    stage, fields, work_dir, results = sys.argv[1:]
    limit_threads(int(os.environ["OMP_NUM_THREADS"]))  # the loader's workers keep to it too
    run = Run(**json.loads(fields))
    outcome = {"train": train, "score": score, "time": time}[stage](run, Path(work_dir))
    path = run.outcome(stage, Path(work_dir), Path(results))
    write_atomically(path, json.dumps(outcome, indent=2) + "\n")
