"""A progress bar, for a command that keeps the runner's log off the screen."""

import sys
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from tqdm import tqdm


class ProgressHook(Hook):
    def before_train(self, runner: Runner) -> None:
        self._bar = tqdm(total=runner.max_iters, initial=runner.iter, unit="step", disable=None)
        line = f"Training. The full log is in {runner.log_dir}"
        if runner.iter >= runner.max_iters:
            line = "This run has finished already, on these same labels; it is only exported again."
        elif runner.iter:
            line = f"Resuming after epoch {runner.epoch}. The full log is in {runner.log_dir}"
        tqdm.write(line, file=sys.stderr)

    def after_train_iter(self, runner: Runner, outputs: dict, **_: Any) -> None:
        self._bar.set_postfix(loss=f"{outputs['loss'].item():.2f}", refresh=False)
        self._bar.update()

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        scores = (f"{name} {100 * metrics[f'ship/{name}']:.1f}" for name in ("AP50", "AP50_95"))
        line = f"Epoch {runner.epoch} of {runner.max_epochs}, on val: {', '.join(scores)}"
        tqdm.write(line, file=sys.stderr)

    def after_train(self, runner: Runner) -> None:
        self._bar.close()
