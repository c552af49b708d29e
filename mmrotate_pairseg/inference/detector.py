"""The Python interface."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..imagery.rasters import open_scene
from ..imagery.scenes import ArrayScene, Scene
from ..model_folder import DEFAULT_MODEL
from .search import MAX_SCALE, MIN_SCALE, Progress, Searcher
from .ships import Ships
from .tiling import TILINGS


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
        model: str | PathLike = DEFAULT_MODEL,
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
        model = model if isinstance(model, str) else Path(model)
        self._searcher = Searcher(model, device, threads, TILINGS[tiling] if tiling else None)
        self.scale, self.bands, self.classes = scale, bands, self._searcher.classes
        self.lanes = self._searcher.lanes
        self.score = self._searcher.score if score is None else score

    def __call__(self, image: str | PathLike | np.ndarray) -> Ships:
        if isinstance(image, np.ndarray):
            return self.search(ArrayScene(image))
        with open_scene(Path(image), self.bands) as scene:
            return self.search(scene)

    def search(self, scene: Scene, progress: Progress = iter, callers: int = 1) -> Ships:
        """The ships of an open scene.

        ``progress`` may wrap the list of windows, as tqdm does. If several threads search at
        once, up to ``lanes`` of them, ``callers`` says how many share the cores.
        """
        [found] = self._searcher.find([scene], self.scale, self.score, progress, callers)
        return Ships(
            found.boxes, found.scores, found.labels, self.classes, scene.size, scene.georeference
        )
