"""A temporary copy in tiles, for a file whose strips are too wide to stay in GDAL's cache.

Each strip is then decoded once, and not once for each window along it.
"""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import rasterio

_ROWS = 128  # copied at a time, and the height of a tile


class TiledCopy(ExitStack):
    """Of some bands of a data set. Rows are copied when they are first needed."""

    def __init__(self, source: rasterio.DatasetReader, numbers: list[int]) -> None:
        super().__init__()
        self._source, self._numbers = source, numbers
        self._copied: set[int] = set()
        folder = self.enter_context(TemporaryDirectory(prefix="pairseg-"))
        copy = rasterio.open(
            Path(folder, "tiles.tif"),
            "w+",
            "GTiff",
            source.width,
            source.height,
            len(numbers),
            transform=rasterio.Affine.scale(2),  # any but the identity, of which rasterio warns
            dtype=source.dtypes[numbers[0] - 1],
            nodata=source.nodata,
            tiled=True,
            blockxsize=512,
            blockysize=_ROWS,
            interleave="band",
            photometric="minisblack",
            sparse_ok=True,
            bigtiff="yes",
        )
        self._copy = self.enter_context(copy)

    def rows(self, first: int, end: int) -> rasterio.DatasetReader:
        """The copy, with these rows in it."""
        for top in range(first - first % _ROWS, end, _ROWS):
            if top not in self._copied:
                window = (top, min(top + _ROWS, self._source.height)), (0, self._source.width)
                self._copy.write(self._source.read(self._numbers, window=window), window=window)
                self._copied.add(top)
        return self._copy
