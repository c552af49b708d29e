"""Make a data set of one labelled scene: its lower half as train, and its upper half as val."""

import argparse
from pathlib import Path

from mmrotate_pairseg.files import write_atomically
from mmrotate_pairseg.geometry.boxes import shorten_to
from mmrotate_pairseg.imagery.drawing import save_picture
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.labels.classes import ClassMap
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.labels.dota import format_dota

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the scene's label file, beside its image")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    found = read_labels(args.labels)
    [record] = found.records
    rows = ClassMap(found.classes, ["ship"], None).select(record)[0]
    image = read_image(record.image)
    height, width = image.shape[:2]
    for split, top, bottom in (("val", 0, height // 2), ("train", height // 2, height)):
        boxes = record.boxes[rows] - [0, top, 0, 0, 0]
        boxes, shown = shorten_to(boxes, (0, 0, width, bottom - top))
        difficult = (shown < 0.8) | [record.shapes[row].difficult for row in rows]
        boxes, difficult = boxes[shown > 0], difficult[shown > 0].astype(int)
        stem = args.out / split / f"{record.stem}_{split}"
        save_picture(Path(f"{stem}.png"), image[top:bottom])
        write_atomically(Path(f"{stem}.txt"), format_dota(boxes, ["ship"] * len(boxes), difficult))
