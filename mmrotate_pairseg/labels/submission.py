"""DOTA Task 1 submissions, from detections in whole scenes or in their tiles."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files import write_together
from ..geometry.boxes import transform
from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from .dota import SUBMISSION_PREFIX, format_corners, one_word
from .identity import short_names
from .layout import common_folder

# In the middle, mmrotate and Ultralytics put the tile's side, and DOTA's kit the scene's scale.
_TILE = re.compile(r"(?P<scene>.+)__(?P<middle>\d*\.?\d+)__(?P<x>\d+)___(?P<y>\d+)")
_MAX_SCALE = 16
_MAX_IOU, _MAX_INSIDE = 0.3, 0.7  # of a box that another tile saw too, perhaps cut short


def join_tiles(found: Mapping[Path, Detections]) -> dict[Path, Detections]:
    """The detections of tiles in their scenes' pixels, each object once. Other images' stay."""
    joined, tiles = {}, defaultdict(list)
    for path, detections in found.items():
        if not (tile := _TILE.fullmatch(path.stem)):
            joined[path] = detections
            continue
        scale = float(tile["middle"]) if 0 < float(tile["middle"]) < _MAX_SCALE else 1
        to_scene = np.array([[1, 0, int(tile["x"])], [0, 1, int(tile["y"])]]) / scale
        moved = replace(detections, boxes=transform(detections.boxes, to_scene))
        tiles[path.with_stem(tile["scene"])].append(moved)
    for scene, groups in tiles.items():
        whole = Detections.join([joined.get(scene, Detections()), *groups])
        classes = [whole[whole.labels == label] for label in np.unique(whole.labels)]
        joined[scene] = Detections.join(
            [own[suppress(own.boxes, own.scores, _MAX_IOU, _MAX_INSIDE)] for own in classes]
        )
    return joined


def write_submission(
    folder: Path, found: Mapping[Path, Detections], classes: Sequence[str]
) -> None:
    """A text file for each class, and ``FOLDER/FOLDER.zip`` with all of them, to upload."""
    names = short_names(list(found), common_folder(found))
    files: dict[Path, bytes | str] = {}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for label, class_name in enumerate(classes):
            lines = []
            for name, detections in zip(names, found.values(), strict=True):
                own = detections[detections.labels == label]
                rows = zip(own.scores.tolist(), format_corners(own.boxes), strict=True)
                lines += [f"{name} {score} {corners}\n" for score, corners in rows]
            path = folder / f"{SUBMISSION_PREFIX}{one_word(class_name)}.txt"
            files[path] = "".join(lines).encode(errors="replace")
            archive.writestr(path.name, files[path])
    write_together(files | {folder / f"{folder.resolve().name}.zip": packed.getvalue()})
