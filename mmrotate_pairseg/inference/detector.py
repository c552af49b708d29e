"""The Python interface."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Protocol

import numpy as np

from ..errors import PairSegError
from ..geometry.detections import Detections
from ..imagery.rasters import open_scene
from ..imagery.scenes import ArrayScene, Scene, Window
from ..model_folder import find_model
from .onnx_runtime import OnnxRuntime
from .ships import Ships
from .tiling import TILINGS, Tiling, search_windows, without_doubles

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


class ShipDetector:
    """Finds the ships in an image file or a BGR array of any size.

    Args:
        model: ``"optical"``, ``"sar"``, a folder from ``pairseg export`` or a ``.pth`` checkpoint.
        scale: how much to enlarge the image for the network; 1.0 feeds it at its own size. By
            default it follows the ground resolution, where that is known.
        score: the lowest score to report; by default the model's best-F1 point.
        device: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
        bands: a file's red, green and blue bands, or one grey band, counting from 1.
        tiling: ``"whole-ships"`` or ``"paper"``; by default what suits the model.
        threads: by default, one per core.
    """

    def __init__(
        self,
        model: str | PathLike = "optical",
        scale: float | None = None,
        score: float | None = None,
        device: str = "cpu",
        bands: Sequence[int] | None = None,
        tiling: str | None = None,
        threads: int | None = None,
    ) -> None:
        if scale is not None and not MIN_SCALE <= scale <= MAX_SCALE:
            raise PairSegError(f"the scale must be from {MIN_SCALE} to {MAX_SCALE}, not {scale}")
        if score is not None and not 0 <= score <= 1:
            raise PairSegError(f"the score must be from 0 to 1, not {score}")
        if threads is not None and threads < 1:
            raise PairSegError(f"there must be at least one thread, not {threads}")
        if tiling is not None and tiling not in TILINGS:
            raise PairSegError(f"the tiling must be {' or '.join(TILINGS)}, not {tiling!r}")
        self._runtime = _load(model if isinstance(model, str) else Path(model), device, threads)
        self._tiling = TILINGS[tiling] if tiling else self._runtime.tiling
        self.scale, self.bands, self.classes = scale, bands, self._runtime.classes
        self.lanes = self._runtime.lanes
        self.score = self._runtime.score if score is None else score

    def __call__(self, image: str | PathLike | np.ndarray) -> Ships:
        if isinstance(image, np.ndarray):
            return self.search(ArrayScene(image))
        with open_scene(Path(image), self.bands) as scene:
            return self.search(scene)

    def search(
        self, scene: Scene, progress: Callable[[Sequence], Iterable] = iter, callers: int = 1
    ) -> Ships:
        """The ships of an open scene.

        ``progress`` may wrap the list of windows, as tqdm does. If several threads search at
        once, up to ``lanes`` of them, ``callers`` says how many share the cores.
        """
        scales = self._scales(scene)
        found = self._look(scene, scales, progress, callers)
        if self.scale is None and scene.georeference and max(scales) < _CLOSER_BELOW:
            closer = min(2, 1 / max(scales))
            boats = self._look(scene, (closer * scales[0], closer * scales[1]), progress, callers)
            found = Detections.join([found, boats[boats.boxes[:, 2] * max(scales) < _BOAT_LENGTH]])
            found = without_doubles(found, np.zeros(len(found), bool))
        return Ships(
            found.boxes, found.scores, found.labels, self.classes, scene.size, scene.georeference
        )

    def _look(
        self,
        scene: Scene,
        scales: tuple[float, float],
        progress: Callable[[Sequence], Iterable],
        callers: int,
    ) -> Detections:
        windows = self._tiling.windows(scene.size, scales)
        lanes = 1 if callers > 1 else min(self.lanes, len(windows), _MAX_WINDOWS_AT_ONCE)

        def search(pixels: np.ndarray, core: Window) -> Detections:
            found = self._runtime.search(pixels, core, self.score, lanes * callers)
            return found[found.scores >= self.score]

        return search_windows(scene, progress(windows), search, scales, self._tiling.reach, lanes)

    def _scales(self, scene: Scene) -> tuple[float, float]:
        """The x and y scales. From a georeference, they make pixels square and of a known size."""
        if self.scale is not None:
            return self.scale, self.scale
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
