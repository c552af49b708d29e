"""A model at its defaults on every source's `val`: F1, recall, AP, and the alarms on land.

Several sources have level, loose boxes. So for F1 and recall, a hit is a detection whose centre
lies in a ship's horizontal envelope, once per ship. AP is by rotated IoU, as everywhere else.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.crs import CRS

from mmrotate_pairseg.geometry.boxes import envelopes
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.imagery.georeference import Georeference
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.imagery.scenes import ArrayScene
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.scoring.matching import Matches, Truth
from mmrotate_pairseg.scoring.precision import summarize

HRSC = Path(os.environ.get("HRSC_ROOT", "data/hrsc2016"))
SSDD = Path(os.environ.get("SSDD_ROOT", "data/ssdd"))
MIXED = Path(os.environ.get("MIXED_ROOT", "data/mixed"))


@dataclass(frozen=True)
class Source:
    """``include`` is a pattern for the images' names, and ``metres`` their ground resolution."""

    root: Path
    split: str = "val"
    include: str = ".*"
    labelled_from: float = 0
    metres: float | None = None


AVERAGED = {
    "hrsc2016": Source(HRSC, labelled_from=110),
    "airbus": Source(MIXED / "airbus"),
    "masati": Source(MIXED / "masati"),
    "vhrships": Source(MIXED / "vhrships"),
    "fair1m": Source(MIXED / "fair1m"),
    "dota_marina": Source(MIXED / "dota_marina"),
}
SOURCES = AVERAGED | {
    "land": Source(MIXED / "land"),
    "sentinel2": Source(MIXED / "sentinel2", metres=10),
    "sentinel2_durban": Source(MIXED / "sentinel2", include="durban", metres=10),
    "ssdd": Source(SSDD, "train", include=r"\d*5"),
}
TEST_SPLITS = {
    "hrsc2016_test": Source(HRSC, "test", labelled_from=110),
    "ssdd_test": Source(SSDD, "test"),
}


def labelled_scenes(source):
    for record in read_labels(source.root).select(source.split):
        if re.fullmatch(source.include, record.stem):
            scene = ArrayScene(read_image(record.image))
            if source.metres:
                pixels = rasterio.Affine(source.metres, 0, 500_000, 0, -source.metres, 0)
                scene.georeference = Georeference(CRS.from_epsg(32631), pixels)
            difficult = np.array([shape.difficult for shape in record.shapes], bool)
            yield scene, Truth(record.boxes, np.zeros(len(difficult), int), difficult)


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


def measure(source, at_default, at_any_score):
    truths, reported, ranked = [], [], []
    for scene, truth in labelled_scenes(source):
        truths.append(truth)
        reported.append(at_default.search(scene))
        ranked.append(at_any_score.search(scene) if len(truth.boxes) else Detections())
    pairs = zip(truths, reported, strict=True)
    outcomes = np.concatenate([centre_outcomes(*pair, source.labelled_from) for pair in pairs])
    hits, alarms = int((outcomes > 0).sum()), int((outcomes < 0).sum())
    ships = sum(int((~truth.difficult).sum()) for truth in truths)
    figures = dict(images=len(truths), ships=ships, hits=hits, false_alarms=alarms)
    if not ships:
        return figures
    shares = dict(F1=2 * hits / (ships + hits + alarms), recall=hits / ships)
    pairs = zip(truths, ranked, strict=True)
    kept = [without_unlabelled(*pair, source.labelled_from) for pair in pairs]
    scores = summarize(Matches(truths, kept))
    shares |= {name: scores[name] for name in ("AP50", "AP50_95", "raft_recall")}
    if source.labelled_from:
        shares["AP50_95_as_labelled"] = summarize(Matches(truths, ranked))["AP50_95"]
    return figures | {name: round(100 * v, 1) for name, v in shares.items() if np.isfinite(v)}
