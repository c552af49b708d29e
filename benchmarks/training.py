"""Training images per second: of the data loader alone, and with the model."""

import argparse
import tempfile
from itertools import cycle

from mmengine import Config
from timing import in_turn

from mmrotate_pairseg.plugin.engine.launch import build_runner
from mmrotate_pairseg.plugin.engine.runner import reuse_freed_memory

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("config")
config = Config.fromfile(parser.parse_args().config)
with tempfile.TemporaryDirectory() as config.work_dir:
    config.log_level = "ERROR"
    runner = build_runner(config)
    reuse_freed_memory()  # as runner.train does
    optimiser = runner.build_optim_wrapper(runner.optim_wrapper)
    batches = (batch for _ in cycle([0]) for batch in runner.train_dataloader)
    for _ in range(50):  # fill the image cache
        next(batches)
    runs = {
        "loader alone": lambda _: next(batches),
        "with the model": lambda _: runner.model.train_step(next(batches), optimiser),
    }
    for name, seconds in in_turn(runs, 8).items():
        print(f"{name}: {config.train_dataloader.batch_size / seconds:.0f} images per second")
