"""The decoded images that training crops are cut from."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import numpy as np

from ...geometry.warps import halve
from ...imagery.rasters import read_image

_BYTES_PER_PIXEL = 4  # three colours, and the image's halvings
_USUAL_HALVINGS = 3
_PIXELS_PER_VIEW = 400_000  # decoding these takes about as long as training on a view


class ImagePool:
    """Holds as many images as fit in ``gigabytes``.

    If not all do, the oldest gives way to a new one only as often as its decoding is earned by
    views. Otherwise each small view of a set of large scenes would decode a whole scene.
    """

    def __init__(self, gigabytes: float, bands: Sequence[int] | None = None) -> None:
        self._paths: list[Path] = []
        self._room, self._bands = gigabytes * 1e9 / _BYTES_PER_PIXEL, bands
        self._held: dict[int, list[np.ndarray]] = {}
        self._debt = 0

    def add(self, paths: Sequence[Path]) -> range:
        """Returns the numbers by which these images are known from now on."""
        self._paths += paths
        return range(len(self._paths) - len(paths), len(self._paths))

    def read(self, image: int) -> np.ndarray:
        """An image's pixels, which are not kept if they are not held already."""
        held = self._held.get(image)
        return held[0] if held else read_image(self._paths[image], self._bands)

    def fill(self, threads: int) -> None:
        """Decode images until there is no room, for processes forked later to share."""
        lock = Lock()

        def hold(image: int) -> None:
            if self._room > 0 and image not in self._held:
                octaves = [self.read(image)]
                halve(octaves, min(_USUAL_HALVINGS, int(np.log2(min(octaves[0].shape[:2])))))
                with lock:
                    self._held[image] = octaves
                    self._room -= self._pixels(image)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(hold, range(len(self._paths))))

    def take(self, image: int) -> list[np.ndarray] | None:
        """The image and any halvings appended to it, for one view; or None, to pick another."""
        if image not in self._held:
            if self._debt > 0:
                return None
            self._held[image] = [self.read(image)]
            self._room -= self._pixels(image)
            while self._room < 0 and len(self._held) > 1:
                oldest = next(iter(self._held))
                self._room += self._pixels(oldest)
                self._debt = self._pixels(image)
                del self._held[oldest]
        self._debt -= _PIXELS_PER_VIEW
        return self._held[image]

    def _pixels(self, image: int) -> int:
        return self._held[image][0].size // 3
