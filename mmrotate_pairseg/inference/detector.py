"""The Python interface."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, overload

from ..cores import limit_threads
from ..errors import PairSegError
from ..geometry.detections import Detections
from ..imagery.rasters import open_scene
from ..imagery.scenes import Scene
from ..model_folder import DEFAULT_MODEL
from .decisions import Search
from .limits import LONGEST_SHIP, LimitedScene, Limits
from .search import MAX_SCALE, MIN_SCALE, Progress, Searcher
from .ships import Ships
from .tiling import TILINGS

GROUP_SIZE = 8  # small images whose windows and chips share the networks' batches
SMALL_PIXELS = 2_000_000


class ShipDetector:
    """Finds the ships in images of any size.

    Args:
        model: a shipped model's name, a folder from ``pairseg export`` or a ``.pth`` checkpoint.
        scale: how much to enlarge the image for the network; 1.0 feeds it at its own size. By
            default it follows the ground resolution, where that is known.
        score: the lowest score to report; by default the model's best-F1 point.
        device: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
        bands: a file's red, green and blue bands, or one grey band, counting from 1. By default
            those that the model was trained on, if they were chosen, or else the file's own.
        tiling: ``"whole-ships"`` or ``"paper"``; by default what suits the model.
        threads: by default, one per core. OpenCV and GDAL keep to it in the whole process.
        radiometry: ``"optical"``, ``"amplitude"``, ``"power"`` or ``"decibels"``, to overrule
            what the values are taken to be.
        aoi, exclude: where a ship's centre must lie, and must not; see ``Area`` for their forms.
        min_length, max_length: in metres. By default nothing over 500 m is reported.
        water_mask: whether to apply a product's own land and cloud mask.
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
        *,
        radiometry: str | None = None,
        aoi: Any = None,
        exclude: Any = None,
        min_length: float | None = None,
        max_length: float | None = None,
        water_mask: bool = True,
    ) -> None:
        if scale is not None and not MIN_SCALE <= scale <= MAX_SCALE:
            raise PairSegError(f"the scale must be from {MIN_SCALE} to {MAX_SCALE}, not {scale}")
        check_score(score)
        if tiling is not None and tiling not in TILINGS:
            raise PairSegError(f"the tiling must be {' or '.join(TILINGS)}, not {tiling!r}")
        limit_threads(threads)
        self._limits = Limits(aoi, exclude, min_length, max_length, water_mask)
        self._model = model if isinstance(model, str) else Path(model)
        longest = max(self._limits.longest, LONGEST_SHIP)  # a hull seen in part would pass as short
        windows = TILINGS[tiling] if tiling else None
        self._searcher = Searcher(self._model, device, threads, windows, longest)
        self.scale, self.radiometry = scale, radiometry
        self.bands = bands or self._searcher.bands
        self.classes, self.workers = self._searcher.classes, self._searcher.workers
        self.score = self._searcher.score if score is None else score

    @overload
    def __call__(self, image: list | tuple, score: float | None = None) -> list[Ships]: ...
    @overload
    def __call__(self, image: Any, score: float | None = None) -> Ships: ...
    def __call__(self, image: Any, score: float | None = None) -> Ships | list[Ships]:
        """The ships of an image, or of each in a list. ``score`` is for this call alone.

        An image is a path, an address, a BGR array, a PIL image, a rasterio data set or an xarray.
        """
        if not isinstance(image, list | tuple):
            return self([image], score)[0]
        check_score(score)
        results: list[Ships] = []
        while len(results) < len(image):
            results += self._search_first(image[len(results) : len(results) + GROUP_SIZE], score)
        return results

    def open(self, image: Any) -> AbstractContextManager[Scene]:
        """An image, read as this detector reads it."""
        return _open(image, self.bands, self.radiometry)

    def search(self, scene: Scene) -> Ships:
        """The ships of an open scene."""
        return self.search_together([scene])[0]

    def search_together(
        self,
        scenes: Sequence[Scene],
        score: float | None = None,
        progress: Progress = iter,
        callers: int = 1,
    ) -> list[Ships]:
        """The ships of each open scene.

        ``progress`` may wrap the list of windows, as tqdm does. If several threads search at
        once, up to ``workers`` of them, ``callers`` is how many share the cores.
        """
        score = self.score if score is None else score
        parts = [LimitedScene(scene, self._limits) for scene in scenes]
        found = self._searcher.find(parts, self.scale, score, progress, callers)
        return [self._ships(*each, score) for each in zip(scenes, parts, found, strict=True)]

    def _search_first(self, images: Sequence, score: float | None) -> list[Ships]:
        """The ships of the images up to the first large one, which bounds the memory."""
        with ExitStack() as stack:
            scenes = []
            for image in images:
                scenes.append(stack.enter_context(self.open(image)))
                if math.prod(scenes[-1].size) > SMALL_PIXELS:
                    break
            found = self.search_together(scenes, score)
        return [
            replace(ships, open_image=partial(_open, image, self.bands, self.radiometry))
            for image, ships in zip(images, found, strict=False)
        ]

    def _ships(self, scene: Scene, part: LimitedScene, found: Detections, score: float) -> Ships:
        found, left_out = part.select(found)
        description = scene.description
        search = Search(
            kind=description.kind,
            values=description.values,
            bands=description.bands,
            time=f"{description.time:%Y-%m-%dT%H:%M:%SZ}" if description.time else None,
            scale=[round(factor, 4) for factor in self._searcher.scales(part, self.scale)],
            model=str(self._model),
            threshold=float(score),
            window=None if part.is_empty else part.window,
            left_out=left_out,
            notes=[*description.notes, *part.notes],
        )
        return Ships(
            found.boxes,
            found.scores,
            found.labels,
            classes=self.classes,
            size=scene.size,
            georeference=scene.georeference,
            search=search,
        )


def check_score(score: float | None) -> None:
    if score is not None and not 0 <= score <= 1:
        raise PairSegError(f"the score must be from 0 to 1, not {score}")


def _open(
    image: Any, bands: Sequence[int] | None, radiometry: str | None
) -> AbstractContextManager[Scene]:
    """Results are often drawn after their rasterio data set has been closed."""
    closed = hasattr(type(image), "closed") and image.closed
    return open_scene(image.name if closed else image, bands, radiometry)
