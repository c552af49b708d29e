"""Wall time and peak memory of the commands, on inputs built from a folder of real images."""

import argparse
import statistics
import tempfile
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import rasterio
from timing import command

from mmrotate_pairseg.geometry.chips import perturb
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.labels.dota import format_dota


def start(images, folder, args):
    seconds, megabytes = zip(
        *(command("detect", image, "--out", folder) for image in images[:7]), strict=True
    )
    print(f"start to result: {statistics.median(seconds):.2f} s, {max(megabytes):.0f} MB")


def scenes(images, folder, args):
    tiles = cycle([cv2.resize(read_image(path), (1024, 768))[..., ::-1] for path in images[:150]])
    for side in args.sides:
        path, place = folder / f"{side}.tif", rasterio.Affine(1, 0, 500_000, 0, -1, 4_200_000)
        with rasterio.open(
            path,
            "w",
            "GTiff",
            side,
            side,
            3,
            "EPSG:32634",
            place,
            "uint8",
            tiled=True,
            BIGTIFF="YES",
        ) as file:
            for y, x in ((y, x) for y in range(0, side, 768) for x in range(0, side, 1024)):
                tile = next(tiles)[: side - y, : side - x].transpose(2, 0, 1)
                file.write(tile, window=((y, y + tile.shape[1]), (x, x + tile.shape[2])))
        seconds, megabytes = command("detect", path, "--out", folder)
        rate = 1000 * seconds / (side**2 / 1e6)
        print(f"{side} px square: {seconds:.1f} s, {rate:.0f} ms per megapixel, {megabytes:.0f} MB")
        path.unlink()


def labels(images, folder, args):
    rng = np.random.default_rng(0)
    chips = [cv2.resize(read_image(path), (256, 256)) for path in images[:100]]
    (folder / "found").mkdir()
    for k in range(10_000):
        place = folder / "data" / ("val" if k % 5 == 0 else "train")
        place.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(
            str(place / f"{k}.jpg"), np.roll(chips[k % len(chips)], k // len(chips), axis=0)
        )
        boxes = rng.uniform((0, 0, 30, 6, -1.5), (256, 256, 90, 15, 1.5), (5, 5))
        (place / f"{k}.txt").write_text(format_dota(boxes, ["ship"] * 5, [0] * 5))
        found = format_dota(perturb(boxes, 2, [0.2] * 5), ["ship"] * 10, rng.random(10).round(4))
        (folder / "found" / f"{k}.txt").write_text(found)
    checked = command("data", "check", folder / "data", "--sheet", folder / "sheet.jpg")
    print("checking 10,000 label files and images: {:.1f} s, {:.0f} MB".format(*checked))
    scored = command("evaluate", folder / "data", folder / "found", "--report", folder / "r.html")
    print("scoring 100,000 detections in 10,000 files: {:.1f} s, {:.0f} MB".format(*scored))


if __name__ == "__main__":
    cases = {case.__name__: case for case in (start, scenes, labels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    parser.add_argument("--sides", nargs="+", type=int, default=[7500, 15_000, 30_000])
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            cases[name](sorted(arguments.images.iterdir()), Path(scratch), arguments)
