"""Checkpoints that survive a kill or a full disk, and are never scored on the wrong model."""

import zipfile
from pathlib import Path
from typing import Any

from mmengine.fileio import LocalBackend, register_backend
from mmengine.hooks import CheckpointHook
from mmengine.model import is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from ...errors import PairSegError
from ...files import write_atomically


@register_backend("pairseg_atomic")
class AtomicBackend(LocalBackend):
    def put(self, content: bytes, filepath: str | Path) -> None:
        write_atomically(Path(filepath), content)


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """mmengine's hook, with the same arguments, mended in three ways.

    It writes atomically, where mmengine overwrites the newest checkpoint in place after each best
    score. It stops a run that has diverged, where mmengine replaces the good checkpoints with NaN.
    And it refuses to test weights that don't fit, where mmengine warns and scores the random ones
    that it is left with.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"backend_args": dict(backend="pairseg_atomic")} | kwargs)
        self._misfits: list[str] = []

    def before_run(self, runner: Runner) -> None:
        path = Path(runner.cfg.get("load_from") or "")
        if path.is_file():
            with path.open("rb") as file:
                if file.read(2) in (b"", b"PK") and not zipfile.is_zipfile(file):
                    raise PairSegError(f"{path}: the checkpoint is cut short")

    def _save_checkpoint(self, runner: Runner) -> None:
        if not all(weight.isfinite().all() for weight in runner.model.parameters()):
            raise PairSegError(
                "training has diverged: the weights are not finite. Earlier checkpoints are kept;"
                " try a lower optim_wrapper.optimizer.lr"
            )
        super()._save_checkpoint(runner)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        weights = checkpoint.get("state_dict", checkpoint)
        shapes = {k.removeprefix("module."): getattr(v, "shape", None) for k, v in weights.items()}
        self._misfits = [k for k, v in model.named_parameters() if shapes.get(k) != v.shape]

    def before_test(self, runner: Runner) -> None:
        if self._misfits:
            raise PairSegError(
                f"{runner.cfg.get('load_from')} is for another model: it lacks"
                f" {len(self._misfits)} of this config's weights, such as {self._misfits[0]}"
            )
