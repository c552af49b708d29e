"""Counting the time that training takes, and training for a set time."""

import time
from itertools import count
from typing import Any

import torch
from mmengine.dist import broadcast_object_list
from mmengine.hooks import Hook
from mmengine.registry import HOOKS, LOOPS
from mmengine.runner import EpochBasedTrainLoop, Runner


@HOOKS.register_module()
class StopwatchHook(Hook):
    """Counts training's ``seconds`` and ``images`` under ``spent``, which checkpoints keep.

    Validation is left out. On a CPU the clock is processor time per thread, so that a run on a
    busy machine gets as far as one on an idle machine.
    """

    priority = "HIGHEST"  # before a checkpoint is saved

    def before_train_epoch(self, runner: Runner) -> None:
        self._mark = _clock()

    def after_val(self, runner: Runner) -> None:
        self._mark = _clock()

    def after_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any, **_: Any) -> None:
        last, self._mark, before = self._mark, _clock(), spent(runner)
        seconds, images = self._mark - last, len(data_batch["inputs"]) * runner.world_size
        now = dict(seconds=before["seconds"] + seconds, images=before["images"] + images)
        runner.message_hub.update_info("spent", now)


@LOOPS.register_module()
class TimedTrainLoop(EpochBasedTrainLoop):
    """Trains for ``minutes``, from a sampler that never ends. It needs a ``StopwatchHook``.

    An epoch is an equal share of that time, so schedules, checkpoints and resuming go by epochs
    as usual, however fast the model or the machine is.
    """

    def __init__(self, minutes: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not any(isinstance(hook, StopwatchHook) for hook in self.runner.hooks):
            raise ValueError("TimedTrainLoop needs a StopwatchHook among the custom_hooks")
        self.minutes, self._batches = minutes, iter(self.dataloader)

    def run_epoch(self) -> None:
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        end = 60 * self.minutes * (self.epoch + 1) / self.max_epochs
        for index in count():
            self.run_iter(index, next(self._batches))
            over = [spent(self.runner)["seconds"] >= end]
            broadcast_object_list(over)  # all ranks must stop at the same step
            if over[0]:
                break
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1


def spent(runner: Runner) -> dict:
    return runner.message_hub.runtime_info.get("spent", dict(seconds=0.0, images=0))


def _clock() -> float:
    if torch.cuda.is_available():
        return time.perf_counter()
    return time.process_time() / torch.get_num_threads()
