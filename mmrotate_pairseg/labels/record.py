"""The one record that every label reader yields."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True, eq=False)
class LabelledImage:
    """An image's N objects, in the box convention of :mod:`mmrotate_pairseg.geometry`.

    Attributes:
        image: the image file, if one was found.
        boxes: (N, 5) rotated boxes.
        names: N class names.
        difficult: (N,) flags of the objects that count neither way.
        outlines: per object, the (P, 2) polygons of its real shape; none if it has only a box.
    """

    image: Path | None
    boxes: np.ndarray
    names: tuple[str, ...]
    difficult: np.ndarray
    outlines: tuple[tuple[np.ndarray, ...], ...]
