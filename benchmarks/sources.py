"""A model at its defaults on every source's `val`: F1, recall, AP, and the alarms on land.

Several sources have level, loose boxes. So for F1 and recall, a hit is a detection whose centre
lies in a ship's horizontal envelope, once per ship. Sources with rotated boxes also get AP.
"""

import argparse
import os
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import rasterio
from rasterio.crs import CRS

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.boxes import envelopes
from mmrotate_pairseg.imagery.georeference import Georeference
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.imagery.scenes import ArrayScene
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.model_folder import SHIPPED
from mmrotate_pairseg.scoring.matching import Matches, Truth
from mmrotate_pairseg.scoring.precision import summarize

HRSC = Path(os.environ.get("HRSC_ROOT", "data/hrsc2016"))
SSDD = Path(os.environ.get("SSDD_ROOT", "data/ssdd"))
MIXED = Path(os.environ.get("MIXED_ROOT", "data/mixed"))


@dataclass(frozen=True)
class Source:
    """``include`` is a pattern for the images' names, and ``metres`` their ground resolution."""

    root: Path
    rotated: bool = True
    split: str = "val"
    include: str = ".*"
    labelled_from: float = 0
    metres: float | None = None


AVERAGED = {
    "hrsc2016": Source(HRSC, labelled_from=110),
    "airbus": Source(MIXED / "airbus", rotated=False),
    "masati": Source(MIXED / "masati", rotated=False),
    "vhrships": Source(MIXED / "vhrships", rotated=False),
    "fair1m": Source(MIXED / "fair1m"),
    "dota_marina": Source(MIXED / "dota_marina"),
}
SOURCES = AVERAGED | {
    "land": Source(MIXED / "land", rotated=False),
    "sentinel2": Source(MIXED / "sentinel2", rotated=False, metres=10),
    "sentinel2_durban": Source(MIXED / "sentinel2", rotated=False, include="durban", metres=10),
    "ssdd": Source(SSDD, split="train", include=r"\d*5"),
}
TEST_SPLITS = {
    "hrsc2016_test": Source(HRSC, split="test", labelled_from=110),
    "ssdd_test": Source(SSDD, split="test"),
}


def scene_of(pixels, metres):
    """With a made-up place, if the ground resolution is known."""
    scene = ArrayScene(pixels)
    if metres:
        grid = rasterio.Affine(metres, 0, 500_000, 0, -metres, 0)
        scene.georeference = Georeference(CRS.from_epsg(32631), grid)
    return scene


def labelled_scenes(source):
    for record in read_labels(source.root).select(source.split):
        if re.fullmatch(source.include, record.stem):
            difficult = np.array([shape.difficult for shape in record.shapes], bool)
            truth = Truth(record.boxes, np.zeros(len(difficult), int), difficult)
            yield scene_of(read_image(record.image), source.metres), truth


def centre_outcomes(truth, found, labelled_from):
    """Per detection, best first: 1 for a hit, -1 for a false alarm, and 0 for neither."""
    extents, free = envelopes(truth.boxes), ~truth.difficult
    outcomes = np.zeros(len(found), int)
    for row, box in enumerate(found.boxes):
        around = (extents[:, :2] <= box[:2]).all(axis=1) & (box[:2] <= extents[:, 2:]).all(axis=1)
        if (around & free).any():
            distances = np.hypot(*(truth.boxes[:, :2] - box[:2]).T)
            free[np.where(around & free, distances, np.inf).argmin()] = False
            outcomes[row] = 1
        elif box[2] >= labelled_from and not (around & truth.difficult).any():
            outcomes[row] = -1
    return outcomes


def without_unlabelled(truth, found, labelled_from):
    """The detections, less the short ones that overlap no labelled ship."""
    matches = Matches([truth], [found])
    return matches.found[(matches.found.boxes[:, 2] >= labelled_from) | (matches.iou >= 0.5)]


def count_hits(truths, reported, labelled_from):
    pairs = zip(truths, reported, strict=True)
    outcomes = np.concatenate([centre_outcomes(*pair, labelled_from) for pair in pairs])
    hits, alarms = int((outcomes > 0).sum()), int((outcomes < 0).sum())
    ships = sum(int((~truth.difficult).sum()) for truth in truths)
    figures = dict(images=len(truths), ships=ships, hits=hits, false_alarms=alarms)
    if ships:
        figures |= dict(F1=2 * hits / (ships + hits + alarms), recall=hits / ships)
    return figures


def measure(source, detector):
    scenes, truths = zip(*labelled_scenes(source), strict=True)
    figures = count_hits(truths, [detector.search(scene) for scene in scenes], source.labelled_from)
    if source.rotated:
        ranked = [detector.search_together([scene], score=0)[0] for scene in scenes]
        pairs = zip(truths, ranked, strict=True)
        kept = [without_unlabelled(*pair, source.labelled_from) for pair in pairs]
        scores = summarize(Matches(truths, kept))
        figures |= {name: scores[name] for name in ("AP50", "AP50_95", "raft_recall")}
        figures["AP50_95_as_labelled"] = summarize(Matches(truths, ranked))["AP50_95"]
    return {name: round(value, 4) for name, value in figures.items() if np.isfinite(value)}


if __name__ == "__main__":
    from machine import add_to_record

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=SHIPPED, help="names, or exported folders")
    parser.add_argument("--test", action="store_true", help="score the two test splits too")
    args = parser.parse_args()
    for model in args.models:
        detector, results = ShipDetector(model), {}
        for name, source in (SOURCES | TEST_SPLITS if args.test else SOURCES).items():
            if model != "sar" or source.root == SSDD:
                results[name] = measure(source, detector)
                print(model, name, results[name], flush=True)
        if results.keys() >= AVERAGED.keys():
            results["mean"] = dict(F1=round(fmean(results[name]["F1"] for name in AVERAGED), 4))
            print(model, "mean", results["mean"])
        add_to_record("sources", Path(model).name, results)
