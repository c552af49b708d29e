"""Training images per second of each config, with its data loader, into a record."""

import argparse
import tempfile
import time
from itertools import count

from machine import add_to_record
from mmengine import Config, DictAction

from mmrotate_pairseg.plugin.datasets import ShipCrops
from mmrotate_pairseg.plugin.engine.launch import build_runner
from mmrotate_pairseg.plugin.engine.runner import reuse_freed_memory
from mmrotate_pairseg.stack.configs import named_configs


def images_per_second(config, seconds):
    """Over ``seconds``, after as long a warm-up, which also drains the batches loaded ahead."""
    runner = build_runner(config)
    loader, optimiser = runner.train_dataloader, runner.build_optim_wrapper(runner.optim_wrapper)
    runner.load_or_resume()
    reuse_freed_memory()  # as runner.train does
    if isinstance(loader.dataset, ShipCrops):
        loader.dataset.pool.fill(max(loader.num_workers, 1))
    batches = (batch for _ in count() for batch in loader)
    runner.model.train_step(next(batches), optimiser)
    for _ in ("warm-up", "timed"):
        start, steps = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < seconds:
            runner.model.train_step(next(batches), optimiser)
            steps += 1
    return round(steps * loader.batch_size / elapsed, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="+", choices=named_configs(), metavar="CONFIG")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--record", default="cpu", help="the key in results/training.json")
    parser.add_argument("--cfg-options", nargs="+", action=DictAction, default={})
    args, figures = parser.parse_args(), {}
    for name in args.configs:
        config = Config.fromfile(named_configs()[name])
        config.merge_from_dict(args.cfg_options | dict(log_level="ERROR"))
        with tempfile.TemporaryDirectory() as config.work_dir:
            figures[name] = images_per_second(config, args.seconds)
        print(f"{name}: {figures[name]} images per second", flush=True)
    add_to_record("training", args.record, figures)
