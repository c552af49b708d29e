"""Checkpoints that survive a kill or a full disk, and are never scored on the wrong model."""

import zipfile
from pathlib import Path
from typing import Any

from mmengine.fileio import LocalBackend, register_backend
from mmengine.hooks import CheckpointHook
from mmengine.model import BaseTTAModel, is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner, find_latest_checkpoint

from ...errors import PairSegError
from ...files import write_atomically


@register_backend("pairseg_atomic")
class AtomicBackend(LocalBackend):
    def put(self, content: bytes, filepath: str | Path) -> None:
        write_atomically(Path(filepath), content)


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """mmengine's hook, with the same arguments, mended in four ways.

    It writes atomically, where mmengine overwrites the newest checkpoint in place after each best
    score. It stops a run that has diverged, where mmengine replaces the good checkpoints with NaN.
    It refuses to test weights that don't fit, where mmengine warns and scores the random ones
    that it is left with. It makes ``--resume`` go on from the run's own last checkpoint, where
    mmengine would take the config's ``load_from`` for one.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"backend_args": dict(backend="pairseg_atomic")} | kwargs)
        self._misfits: list[str] = []

    def before_run(self, runner: Runner) -> None:
        path = Path(runner._load_from or "")
        if runner._resume and runner._load_from and not _is_within(path, Path(runner.work_dir)):
            if find_latest_checkpoint(runner.work_dir):
                runner._load_from = None
            else:
                runner._resume = False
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
        model = runner.model
        while is_model_wrapper(model) or isinstance(model, BaseTTAModel):
            model = model.module
        weights = checkpoint.get("state_dict", checkpoint)
        shapes = {k.removeprefix("module."): getattr(v, "shape", None) for k, v in weights.items()}
        self._misfits = [k for k, v in model.named_parameters() if shapes.get(k) != v.shape]

    def before_test(self, runner: Runner) -> None:
        if self._misfits:
            raise PairSegError(
                f"{runner.cfg.get('load_from')} is for another model: it lacks"
                f" {len(self._misfits)} of this config's weights, such as {self._misfits[0]}"
            )


def _is_within(path: Path, folder: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())
