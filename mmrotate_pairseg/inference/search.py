"""A loaded model, and how it goes over whole scenes: at which scales, and in which windows."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from ..geometry.detections import Detections
from ..imagery.scenes import Scene, Window
from ..model_folder import find_model
from .onnx_runtime import OnnxRuntime
from .tiling import Tiling, search_windows, without_doubles

Progress = Callable[[Sequence], Iterable]
"""Wraps the list of windows, as tqdm does."""

MIN_SCALE, MAX_SCALE = 0.01, 16
_MAX_AUTOMATIC_SCALE = 3
# A scene that is shrunk this much, so that its longest ships fit, gets a closer look for boats:
# those under this many of the shrunken pixels.
_CLOSER_BELOW, _BOAT_LENGTH = 0.8, 80
_MAX_WINDOWS_AT_ONCE = 2  # which bounds the memory


class Runtime(Protocol):
    """A loaded model; ``score``, ``pixel_size`` and ``tiling`` are its defaults.

    ``lanes`` is how many searches it can usefully run at once.
    """

    classes: tuple[str, ...]
    score: float
    pixel_size: list[float] | None
    tiling: Tiling
    lanes: int

    def plain_scale(self, size: tuple[int, int]) -> float:
        """The scale for an image whose ground resolution is unknown."""

    def search(self, pixels: np.ndarray, core: Window, score: float, lanes: int) -> Detections:
        """At least the ships of the core that reach ``score``, as one of ``lanes`` searches."""


class Searcher:
    """``classes`` and ``score`` are the model's; ``lanes`` threads can usefully call it at once."""

    def __init__(
        self, model: str | Path, device: str, threads: int | None, tiling: Tiling | None
    ) -> None:
        self._runtime = _load(model, device, threads)
        self._tiling = tiling or self._runtime.tiling
        self.classes, self.score = self._runtime.classes, self._runtime.score
        self.lanes = self._runtime.lanes

    def find(
        self,
        scenes: Sequence[Scene],
        scale: float | None,
        score: float,
        progress: Progress = iter,
        callers: int = 1,
    ) -> list[Detections]:
        """Each scene's ships in its own pixels, best first. ``callers`` threads share the cores."""
        results = []
        for scene in scenes:
            scales = self.scales(scene, scale)
            found = self._look(scene, scales, score, progress, callers)
            if scale is None and scene.georeference and max(scales) < _CLOSER_BELOW:
                closer = min(2, 1 / max(scales))
                finer = closer * scales[0], closer * scales[1]
                boats = self._look(scene, finer, score, progress, callers)
                boats = boats[boats.boxes[:, 2] * max(scales) < _BOAT_LENGTH]
                found = Detections.join([found, boats])
                found = without_doubles(found, np.zeros(len(found), bool))
            results.append(found)
        return results

    def _look(
        self,
        scene: Scene,
        scales: tuple[float, float],
        score: float,
        progress: Progress,
        callers: int,
    ) -> Detections:
        windows = self._tiling.windows(scene.size, scales)
        lanes = 1 if callers > 1 else min(self.lanes, len(windows), _MAX_WINDOWS_AT_ONCE)

        def search(pixels: np.ndarray, core: Window) -> Detections:
            found = self._runtime.search(pixels, core, score, lanes * callers)
            return found[found.scores >= score]

        return search_windows(scene, progress(windows), search, scales, self._tiling.reach, lanes)

    def scales(self, scene: Scene, scale: float | None) -> tuple[float, float]:
        """The x and y scales. From a georeference, they make pixels square and of a known size."""
        if scale is not None:
            return scale, scale
        plain = self._runtime.plain_scale(scene.size)
        if scene.georeference is None:
            return plain, plain
        metres = scene.georeference.pixel_size(scene.size[0] / 2, scene.size[1] / 2)
        wanted = np.clip(metres.min() / plain, *self._runtime.pixel_size or (0, np.inf))
        wanted = np.clip(wanted, metres.min() / _MAX_AUTOMATIC_SCALE, metres.min() / MIN_SCALE)
        scales = (metres / wanted).clip(max=MAX_SCALE)
        x, y = np.where(np.abs(scales - 1) < 0.03, 1, scales).tolist()  # not worth resampling
        return x, y


def _load(model: str | Path, device: str, threads: int | None) -> Runtime:
    if Path(model).suffix != ".pth":
        return OnnxRuntime(find_model(model), device, threads)
    from ..stack.diagnosis import require_stack

    require_stack()
    from .torch_runtime import TorchRuntime

    return TorchRuntime(Path(model), device, threads)
