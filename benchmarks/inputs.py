"""Awkward inputs of any size, made by repeating pieces of real scenes."""

import math
from pathlib import Path

import cv2
import geopandas
import numpy as np
import rasterio
import shapely

from mmrotate_pairseg.geometry.deltas import perturb
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.labels.dota import format_dota

_CRS, _CORNER = "EPSG:32634", (400_000, 4_200_000)


class Inputs:
    """Each method fills an empty folder, with ``times`` the usual pixels, files or ships."""

    def __init__(self, harbours: Path, scenes: Path):
        paths = sorted(harbours.iterdir())[:150]
        self._harbours = [cv2.resize(read_image(path), (1024, 768)) for path in paths]
        self._everett = read_image(scenes / "everett_20060731.jpg")
        [marina] = read_labels(scenes / "dota_P0706.txt").records
        self._marina = read_image(marina.image)
        self._boats = marina.boxes[[shape.name == "ship" for shape in marina.shapes]]

    def chip(self, folder, times):
        side = round(64 * times**0.5)
        cv2.imwrite(str(folder / "chip.png"), self._marina[450 : 450 + side, 100 : 100 + side])

    def photo(self, folder, times):
        cv2.imwrite(str(folder / "photo.jpg"), np.vstack(self._harbours[:times]))

    def strip(self, folder, times):
        _write_tiff(folder, (20_000 * times, 64), [image[352:416] for image in self._harbours])

    def sea(self, folder, times):
        _write_tiff(folder, _square(2000, times), [self._everett[100:1124, 200:712]])

    def city(self, folder, times):
        _write_tiff(folder, _square(2000, times), [self._everett[2650:3162, 2900:3412]])

    def harbours(self, folder, times):
        _write_tiff(folder, _square(9487, times), self._harbours)

    def marina(self, folder, times):
        """Side by side, with their labels."""
        width = self._marina.shape[1]
        cv2.imwrite(str(folder / "marina.png"), np.hstack([self._marina] * times))
        boxes = np.vstack([self._boats + np.eye(5)[0] * k * width for k in range(times)])
        _write_labels(folder / "marina.txt", boxes)

    def chips(self, folder, times):
        """Labelled chips in data/, and twice as many detections as ships in found/."""
        rng = np.random.default_rng(0)
        for k in range(1000 * times):
            stem = folder / "data" / ("val" if k % 5 == 0 else "train") / str(k)
            boxes = rng.uniform((0, 0, 20, 4, -1.5), (64, 64, 40, 8, 1.5), (5, 5))
            _write_labels(stem.with_suffix(".txt"), boxes)
            found = perturb(boxes.repeat(2, axis=0), [0.2] * 5)
            _write_labels(folder / "found" / f"{k}.txt", found, rng.random(10).round(4))
            x, y = rng.integers(0, 700, 2)
            chip = self._harbours[k % len(self._harbours)][y : y + 64, x : x + 64]
            cv2.imwrite(str(stem.with_suffix(".jpg")), chip)

    def fleet(self, folder, times):
        for k in range(3 * times):
            _write_tiff(folder, self._marina.shape[1::-1], [self._marina], f"{k}.tif")

    def namesakes(self, folder, times):
        for k in range(500 * times):
            (folder / str(k)).mkdir()
            _write_tiff(folder / str(k), (64, 64), [self._marina[450:514, 100:164]])

    def islands(self, folder, times):
        """Open sea, and a layer of round islands that cover a fifth of it."""
        self.sea(folder, 1)
        centres = np.random.default_rng(0).uniform((0, -2000), (2000, 0), (1000 * times, 2))
        islands = shapely.buffer(shapely.points(centres + _CORNER), 16 / times**0.5, quad_segs=100)
        geopandas.GeoSeries(islands, crs=_CRS).to_file(folder / "islands.gpkg")

    def crowd(self, folder, times):
        """One 1024 x 768 training image with 200 boats, or 2,000 smaller ones."""
        copies, (height, width) = 2 if times > 1 else 1, self._marina.shape[:2]
        shifts = [(x * width, y * height, 0, 0, 0) for x in range(copies) for y in range(copies)]
        scale = 768 / (copies * height)
        boxes = np.vstack([self._boats + shift for shift in shifts]) * ([scale] * 4 + [1])
        image = cv2.resize(np.tile(self._marina, (copies, copies, 1)), None, None, scale, scale)
        image = np.pad(image, ((0, 0), (0, 1024 - image.shape[1]), (0, 0)))
        cv2.imwrite(str(folder / "crowd.png"), image)
        _write_labels(folder / "crowd.txt", boxes[: 200 * times])


def _square(side, times):
    return (round(side * math.sqrt(times)),) * 2


def _write_labels(path, boxes, scores=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    lasts = [0] * len(boxes) if scores is None else scores
    path.write_text(format_dota(boxes, ["ship"] * len(boxes), lasts))


def _write_tiff(folder, size, tiles, name="scene.tif"):
    """A GeoTIFF of 1 m pixels, paved with the tiles in turn."""
    (width, height), (tall, wide) = size, tiles[0].shape[:2]
    place = _CRS, rasterio.Affine(1, 0, _CORNER[0], 0, -1, _CORNER[1])
    corners = [(y, x) for y in range(0, height, tall) for x in range(0, width, wide)]
    with rasterio.open(
        folder / name, "w", "GTiff", *size, 3, *place, "uint8", tiled=True, BIGTIFF="YES"
    ) as file:
        for k, (y, x) in enumerate(corners):
            tile = tiles[k % len(tiles)][: height - y, : width - x, ::-1].transpose(2, 0, 1)
            file.write(tile, window=((y, y + tile.shape[1]), (x, x + tile.shape[2])))
