"""The first stage over an image and its reductions, in tiles that share batches and threads."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from ..geometry.spans import Span, even_spans
from ..geometry.votes import CHANNELS
from .networks import Networks, spread


class Picture(NamedTuple):
    """(H, W, 3) pixels, to be seen :func:`reduced` by ``factor``. Each tile's thread does that."""

    pixels: np.ndarray
    factor: int = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(max(side // self.factor, 1) for side in self.pixels.shape[:2])

    def part(self, rows: Span, columns: Span) -> np.ndarray:
        k = self.factor
        return reduced(
            self.pixels[k * rows.start : k * rows.end, k * columns.start : k * columns.end], k
        )


class _Tile(NamedTuple):
    """Part of the picture with this number."""

    picture: int
    rows: Span
    columns: Span

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.end - self.rows.start, self.columns.end - self.columns.start


def reduced(pixels: np.ndarray, factor: int) -> np.ndarray:
    """The means of whole ``factor`` by ``factor`` blocks of pixels."""
    if factor == 1:
        return pixels
    height, width = (max(side // factor, 1) for side in pixels.shape[:2])
    blocks = pixels[: height * factor, : width * factor]
    return cv2.resize(blocks, (width, height), interpolation=cv2.INTER_AREA)


def stitched_maps(
    pictures: Sequence[Picture],
    networks: Networks,
    threads: int,
    stride: int,
    multiple: int,
    fill: Sequence[int],
    size: int,
    halo: int,
    lead: float = 0,
) -> list[np.ndarray]:
    """The (12, H/stride, W/stride) maps of pictures whose shape is (H, W).

    A side is padded with ``fill`` until ``multiple`` divides it, and is cut into equal tiles of
    at most ``size``, each seen with a ``halo``. Of two, the first is shorter by the share
    ``lead``, so that its thread has time left for the coarse level.
    """
    maps, by_shape = [], defaultdict(list)
    for number, picture in enumerate(pictures):
        height, width = (side + -side % multiple for side in picture.shape)
        maps.append(np.empty((CHANNELS, height // stride, width // stride), np.float32))
        for rows in even_spans(height, size, halo, multiple, lead):
            for columns in even_spans(width, size, halo, multiple, lead):
                tile = _Tile(number, rows, columns)
                by_shape[tile.shape].append(tile)
    batches = []
    for (height, width), tiles in sorted(by_shape.items(), key=lambda item: -np.prod(item[0])):
        step = max(networks.batch_pixels // (height * width), 1)
        batches += [tiles[start : start + step] for start in range(0, len(tiles), step)]
    areas = [len(batch) * np.prod(batch[0].shape) for batch in batches]
    # Where one batch is most of the work, its call gets the threads instead.
    at_once = min(threads, round(sum(areas) / max(areas)))

    def run(batch: list[_Tile]) -> None:
        images = np.empty((len(batch), *batch[0].shape, 3), np.uint8)
        for tile, image in zip(batch, images, strict=True):
            part = pictures[tile.picture].part(tile.rows, tile.columns)
            below, right = np.subtract(tile.shape, part.shape[:2]).tolist()
            cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_CONSTANT, image, fill)
        for tile, own in zip(batch, networks.maps(images, threads // at_once), strict=True):
            core = own[:, tile.rows.core_within(stride), tile.columns.core_within(stride)]
            maps[tile.picture][:, tile.rows.core(stride), tile.columns.core(stride)] = core

    spread(run, batches, at_once)
    return maps


def merge_levels(levels: Mapping[int, Detections], max_length: float, max_iou: float) -> Detections:
    """Join the anchors found in an image and its reductions, keyed by the reduction's factor.

    An anchor over ``max_length`` in its own level's pixels is left to a coarser level.
    """
    found = []
    for factor, anchors in levels.items():
        if factor < max(levels):
            anchors = anchors[anchors.boxes[:, 2] <= max_length]
        boxes = anchors.boxes * [factor, factor, factor, factor, 1]
        found.append(Detections.unlabelled(boxes, anchors.scores))
    joined = Detections.join(found)
    return joined[suppress(joined.boxes, joined.scores, max_iou)]
