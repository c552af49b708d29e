"""F1 on scenes of 3, 5 and 10 m, by the scale at which they are searched.

Finer sources are averaged down to those pixels. Ships left under 4 px count neither way.
"""

from dataclasses import replace

from sources import SOURCES, count_hits, labelled_scenes, scene_of

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.geometry.boxes import rescale
from mmrotate_pairseg.imagery.scenes import overview
from mmrotate_pairseg.model_folder import DEFAULT_MODEL

METRES = {"vhrships": 0.75, "airbus": 1.5, "sentinel2": 10}
SCALES = (1, 1.5, 2, 2.5, 3, 4)
_SHORTEST = 4


def coarsened(name, metres):
    for scene, truth in labelled_scenes(SOURCES[name]):
        pixels, factors = overview(scene, round(max(scene.size) * METRES[name] / metres))
        boxes = rescale(truth.boxes, *factors)
        difficult = truth.difficult | (boxes[:, 2] < _SHORTEST)
        yield scene_of(pixels, metres), replace(truth, boxes=boxes, difficult=difficult)


def measure(model):
    detectors = {str(scale): ShipDetector(model, scale) for scale in SCALES}
    results = {}
    for name, own_metres in METRES.items():
        for metres in (3, 5, 10):
            if metres < own_metres:
                continue
            scenes, truths = zip(*coarsened(name, metres), strict=True)
            row = results[f"{name}, {metres} m"] = {}
            for scale, detector in detectors.items():
                found = [detector.search(scene) for scene in scenes]
                row[scale] = round(count_hits(truths, found, 0)["F1"], 4)
            print(name, metres, row, flush=True)
    return results


if __name__ == "__main__":
    from machine import add_to_record

    add_to_record("scales", DEFAULT_MODEL, measure(DEFAULT_MODEL))
