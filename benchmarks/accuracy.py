"""A model's scores on a split: as it is, shrunken, as one scene, or with a setting changed."""

import argparse
import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from mmengine import Config, DictAction

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.boxes import rescale
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.imagery.scenes import resample
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.model_folder import DEFAULT_MODEL, MANIFEST, find_model
from mmrotate_pairseg.scoring.matching import Matches, Truth
from mmrotate_pairseg.scoring.precision import summarize


def load(args):
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(find_model(args.model), Path(scratch, "model"))
        manifest = Config(json.loads((folder / MANIFEST).read_text()))
        manifest.merge_from_dict({f"model.{key}": value for key, value in args.set.items()})
        (folder / MANIFEST).write_text(json.dumps(manifest.to_dict()))
        return ShipDetector(folder, args.scale, score=0, tiling=args.tiling, threads=args.threads)


def shrunken(record, factor):
    image = read_image(record.image)
    size = np.round(np.multiply(image.shape[1::-1], factor)).astype(int)
    boxes = rescale(record.boxes, *(size / image.shape[1::-1]))
    difficult = np.array([shape.difficult for shape in record.shapes], bool)
    return resample(image, tuple(size.tolist())), Truth(boxes, np.zeros(len(boxes), int), difficult)


def as_one_scene(images, truths):
    """A grid with a black gutter, whose pitch puts the windows' seams through the images."""
    pitch, columns = (
        np.max([image.shape[1::-1] for image in images], axis=0) + 37,
        int(len(images) ** 0.5),
    )
    scene = np.zeros((-(-len(images) // columns) * pitch[1], columns * pitch[0], 3), np.uint8)
    for k, (image, truth) in enumerate(zip(images, truths, strict=True)):
        x, y = pitch * (k % columns, k // columns)
        scene[y : y + image.shape[0], x : x + image.shape[1]] = image
        truth.boxes[:, :2] += x, y
    fields = ("boxes", "labels", "difficult")
    return [scene], [Truth(*(np.concatenate([getattr(t, f) for t in truths]) for f in fields))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="a data set with one class")
    parser.add_argument("split")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--include", default=".*", help="a pattern for the images' stems")
    parser.add_argument("--shrink", type=float, default=1)
    parser.add_argument("--scale", type=float)
    parser.add_argument("--scene", action="store_true")
    parser.add_argument("--tiling")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--set", nargs="+", action=DictAction, default={}, metavar="KEY=VALUE")
    args = parser.parse_args()

    records = [
        r for r in read_labels(args.root).select(args.split) if re.fullmatch(args.include, r.stem)
    ]
    images, truths = zip(*(shrunken(record, args.shrink) for record in records), strict=True)
    if args.scene:
        images, truths = as_one_scene(images, truths)
    detector = load(args)
    figures = summarize(Matches(truths, [detector(image) for image in images]))
    print(" ".join(f"{name} {100 * value:.2f}" for name, value in figures.items()))
