"""A loaded model, and how it goes over whole scenes: at which scales, and in which windows."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from ..geometry.detections import Detections
from ..imagery.scenes import Scene
from ..model_folder import find_model
from ..pipeline.quad import View
from .onnx_runtime import OnnxRuntime
from .tiling import Look, Progress, Tiling, search_windows, without_doubles

MIN_SCALE, MAX_SCALE = 0.01, 16
_MAX_AUTOMATIC_SCALE = 3  # unless the model's test_cfg has a max_scale
_LENGTH_ALLOWANCE = 1.2  # times the longest ship that is wanted
# A scene that is shrunk this much, so that its longest ships fit, gets a closer look for boats:
# those under this many of the shrunken pixels.
_CLOSER_BELOW, _BOAT_LENGTH = 0.8, 80


class Runtime(Protocol):
    """A loaded model; ``score``, ``pixel_size``, ``bands`` and the rest are its defaults.

    ``workers`` is how many searches it can usefully run at once.
    """

    classes: tuple[str, ...]
    score: float
    pixel_size: list[float] | None
    max_scale: float | None
    bands: list[int] | None
    tiling: Tiling
    workers: int

    def plain_scale(self, size: tuple[int, int]) -> float:
        """The scale for an image whose ground resolution is unknown."""

    def search(self, views: Sequence[View], score: float, callers: int) -> list[Detections]:
        """At least the ships of each core that reach ``score``, as one of ``callers`` at once."""


class Searcher:
    """``classes``, ``score`` and ``bands`` are the model's; ``workers`` threads may share it.

    A georeferenced scene is not searched for ships much over ``longest_metres``.
    """

    def __init__(
        self,
        model: str | Path,
        device: str,
        threads: int | None,
        tiling: Tiling | None,
        longest_metres: float,
    ) -> None:
        self._longest_metres = _LENGTH_ALLOWANCE * longest_metres
        self._runtime = _load(model, device, threads)
        self._tiling = tiling or self._runtime.tiling
        self.classes, self.score = self._runtime.classes, self._runtime.score
        self.bands, self.workers = self._runtime.bands, self._runtime.workers

    def find(
        self,
        scenes: Sequence[Scene],
        scale: float | None,
        score: float,
        progress: Progress = iter,
        callers: int = 1,
    ) -> list[Detections]:
        """Each scene's ships in its own pixels, best first. ``callers`` threads share the cores."""

        def search(views: Sequence[View]) -> list[Detections]:
            results = self._runtime.search(views, score, callers)
            return [found[found.scores >= score] for found in results]

        plans = [self._looks(scene, scale) for scene in scenes]
        looks = [look for plan in plans for look in plan]
        read_ahead = callers == 1 and self.workers > 1
        found = iter(search_windows(looks, self._tiling, search, read_ahead, progress))
        results = []
        for plan in plans:
            ships = next(found)
            if len(plan) > 1:
                boats = next(found)
                boats = boats[boats.boxes[:, 2] * max(plan[0].scale) < _BOAT_LENGTH]
                ships = Detections.join([ships, boats])
                ships = without_doubles(ships, np.zeros(len(ships), bool))
            results.append(ships)
        return results

    def scales(self, scene: Scene, scale: float | None) -> tuple[float, float]:
        """The x and y scales. From a georeference, they make pixels square and of a known size."""
        if scale is not None:
            return scale, scale
        plain = self._runtime.plain_scale(scene.size)
        if (metres := _pixel_metres(scene)) is None:
            return plain, plain
        wanted = np.clip(metres.min() / plain, *self._runtime.pixel_size or (0, np.inf))
        most = self._runtime.max_scale or _MAX_AUTOMATIC_SCALE
        wanted = np.clip(wanted, metres.min() / most, metres.min() / MIN_SCALE)
        scales = (metres / wanted).clip(max=MAX_SCALE)
        x, y = np.where(np.abs(scales - 1) < 0.03, 1, scales).tolist()  # not worth resampling
        return x, y

    def _looks(self, scene: Scene, scale: float | None) -> list[Look]:
        """The look for all ships, and for a fine scene a closer one for its boats."""
        (x, y), metres = self.scales(scene, scale), _pixel_metres(scene)
        if metres is None:
            return [Look(scene, (x, y), math.inf)]
        looks = [Look(scene, (x, y), self._longest_metres * max(x / metres[0], y / metres[1]))]
        if scale is None and max(x, y) < _CLOSER_BELOW:
            closer = min(2, 1 / max(x, y))
            looks.append(Look(scene, (closer * x, closer * y), closer * _BOAT_LENGTH))
        return looks


def _pixel_metres(scene: Scene) -> np.ndarray | None:
    if scene.georeference is None:
        return None
    return scene.georeference.pixel_size(scene.size[0] / 2, scene.size[1] / 2)


def _load(model: str | Path, device: str, threads: int | None) -> Runtime:
    if Path(model).suffix != ".pth":
        return OnnxRuntime(find_model(model), device, threads)
    from ..stack.diagnosis import require_stack

    require_stack()
    from .torch_runtime import TorchRuntime

    return TorchRuntime(Path(model), device, threads)
