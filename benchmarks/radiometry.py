"""Whether a scene gives the same ships however its pixels are stored.

Each real 8-bit scene is saved again in other forms. A form passes if it keeps 95% of the labelled
ships that the 8-bit picture gave, with at most a tenth more false alarms. Noise of half a grey
level is added first, so that a form cannot be traced back to 8 bits; --exact leaves it out.
"""

import argparse
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import rasterio

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.boxes import envelopes
from mmrotate_pairseg.imagery.rasters import open_scene, read_image
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.model_folder import DEFAULT_MODEL

OPEN_SEA_SHARE = 0.00009  # of the pixels that ships cover
OPEN_SEA_SIDE = 4000  # at most, which leaves out pictures of large ships


class Form(NamedTuple):
    planes: np.ndarray
    names: tuple[str, ...] | None = None


def optical_forms(rgb, rng):
    """``rgb`` is (3, H, W) grey levels. Fill and cloud are added to the right of the picture."""
    deep = rgb * 12
    red, green, blue = deep
    infrared = red * 1.2
    return {
        "16-bit": Form(deep.astype("u2")),
        "float": Form(rgb / 640),
        "offset of 1000": Form((deep + 1000).astype("u2")),
        "cloud": Form(beside(deep, cloud(deep, rng)).astype("u2")),
        "fill of -9999": Form(beside(rgb / 255, -9999)),
        "fill of 65535": Form(beside(deep, 65535).astype("u2")),
        "bands B8 B2 B4 B3": Form(
            np.array([infrared, blue, red, green], "u2"), ("B8", "B2", "B4", "B3")
        ),
        "blue first, unnamed": Form(np.array([blue, green, red, infrared], "u2")),
    }


def radar_forms(rgb, rng):
    amplitude = rgb[:1].clip(0.25) / 200
    decibels = 20 * np.log10(amplitude)
    cross = amplitude**2 * rng.gamma(4, 0.02, amplitude.shape).astype("f4")
    glints = np.where(rgb[:1] > 250, rng.uniform(1, 6, amplitude.shape), 1)
    return {
        "16-bit": Form((amplitude * 1500).astype("u2")),
        "16-bit, highlights not clipped": Form((amplitude * glints * 1500).astype("u2")),
        "float": Form(amplitude),
        "power": Form(amplitude**2),
        "decibels": Form(decibels),
        "decibels, fill of 0": Form(beside(decibels, 0)),
        "bands VH VV": Form(np.vstack([cross, amplitude**2]), ("VH", "VV")),
    }


def beside(planes, values):
    strip = np.broadcast_to(values, (*planes.shape[:2], planes.shape[2] // 4))
    return np.concatenate([planes, strip.astype("f4")], axis=2)


def cloud(planes, rng):
    """The picture's last quarter mirrored, under soft cloud three times as bright as its white."""
    ground = planes[:, :, ::-1][:, :, : planes.shape[2] // 4]
    height, width = ground.shape[1:]
    lumps = rng.random((height // 60 + 2, width // 60 + 2), "f4")
    lumps = cv2.resize(lumps, (width, height), interpolation=cv2.INTER_CUBIC)
    cover = (3 * lumps - 0.7).clip(0, 1) * np.linspace(0, 4, width).clip(max=1)
    return ground * (1 - cover) + cover * 9000 * (0.7 + 0.3 * lumps)


def in_open_sea(picture, boxes):
    """The picture at the top left of its calmest water, mirrored; None unless it is all sea."""
    side = round((boxes[:, 2:4].prod(axis=1).sum() / OPEN_SEA_SHARE) ** 0.5)
    height, width = picture.shape[:2]
    squares = [
        picture[y : y + 96, x : x + 96]
        for y in range(0, height - 96, 96)
        for x in range(0, width - 96, 96)
    ]
    levels = [square.mean() for square in squares]
    if not 0 < side <= OPEN_SEA_SIDE or max(levels) > 1.5 * min(levels):
        return None
    water, side = min(squares, key=np.max), max(side, height, width)
    sea = np.pad(water, ((0, side - 96), (0, side - 96), (0, 0)), "symmetric")
    sea[:height, :width] = picture
    return sea


def match(ships, boxes):
    """Which labelled ships hold a detection's centre, and how many detections lie in none."""
    centres, extents = ships.boxes[:, None, :2], envelopes(boxes)
    inside = ((centres >= extents[:, :2]) & (centres <= extents[:, 2:])).all(axis=2)
    return inside.any(axis=0), int((~inside.any(axis=1)).sum())


def read_back(form, size, path):
    """A form's picture as the detector is given it. The whole file decides how it looks."""
    count, height, width = form.planes.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype=form.planes.dtype) as file:
        file.write(form.planes)
        if form.names:
            file.descriptions = form.names
    with open_scene(path) as scene:
        return scene.read((0, 0, *size), size)


def compare(detector, records, forms, open_sea, count, exact, path):
    rng, tallies, scenes = np.random.default_rng(0), defaultdict(Counter), 0
    for index in rng.permutation(len(records)):
        boxes, picture = records[index].boxes, read_image(records[index].image)
        if forms is radar_forms:  # a JPEG's channels differ a little, and the forms have one
            picture = cv2.merge([picture[..., 2]] * 3)
        whole = in_open_sea(picture, boxes) if open_sea else picture
        if whole is None:
            continue
        rgb = whole.transpose(2, 0, 1)[::-1].astype("f4")
        if not exact:
            rgb = (rgb + rng.random(rgb.shape[1:], "f4") - 0.5).clip(0)
        found, alarms = match(detector(picture), boxes)
        for name, form in forms(rgb, rng).items():
            again, more = match(detector(read_back(form, picture.shape[1::-1], path)), boxes)
            tallies[name].update(
                ships=found.sum(), kept=(found & again).sum(), alarms=alarms, now=more
            )
        scenes += 1
        if scenes == count:
            break
    return tallies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optical", type=Path, nargs="*", default=[], help="labelled sets")
    parser.add_argument("--sar", type=Path, nargs="*", default=[], help="labelled sets")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--split", help="of the SAR sets, whose own folders may hold all splits")
    parser.add_argument("--images", type=int, default=25, help="from each set, for each kind")
    parser.add_argument("--exact", action="store_true", help="add no noise")
    args = parser.parse_args()
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    detector, totals = ShipDetector(args.model), defaultdict(Counter)
    sets = [("optical", path, optical_forms, None) for path in args.optical]
    sets += [("SAR", path, radar_forms, args.split) for path in args.sar]
    with tempfile.TemporaryDirectory() as folder:
        for kind, path, forms, split in sets:
            labelled = read_labels(path)
            records = labelled.splits[split] if split else labelled.records
            for place, open_sea in (("as it is", False), ("in open sea", True)):
                scratch = Path(folder, "scene.tif")
                found = compare(
                    detector, records, forms, open_sea, args.images, args.exact, scratch
                )
                for name, tally in found.items():
                    totals[f"{kind}, {place}", name].update(tally)

    print("| Scenes | Form | Ships kept | False alarms | |\n|---|---|---|---|---|")
    failures = 0
    for (scenes, name), tally in sorted(totals.items(), key=lambda item: item[0][0]):
        passed = tally["kept"] >= 0.95 * tally["ships"] and tally["now"] <= 1.1 * tally["alarms"]
        failures += not passed
        print(
            f"| {scenes} | {name} | {tally['kept']} of {tally['ships']}"
            f" | {tally['now']} against {tally['alarms']} | {'' if passed else 'fails'} |"
        )
    return min(failures, 1)


if __name__ == "__main__":
    raise SystemExit(main())
