"""What a detector returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..geometry.boxes import to_corners
from ..geometry.detections import Detections
from ..labels.results import CORNER_FIELDS

if TYPE_CHECKING:
    from ..imagery.georeference import Georeference


@dataclass(frozen=True, eq=False)
class Ships(Detections):
    """The ships in one image, best first, in that image's own pixels.

    Attributes:
        boxes: (N, 5) ``cx, cy, length, beam, angle``; radians, clockwise on screen.
        scores, labels: (N,) each; a label is an index into ``classes``.
        size: the image's width and height.
        georeference: where the image lies, if it says.
    """

    classes: tuple[str, ...] = ()
    size: tuple[int, int] = (0, 0)
    georeference: "Georeference | None" = None

    @property
    def corners(self) -> np.ndarray:
        """(N, 4, 2), clockwise on screen."""
        return to_corners(self.boxes)

    @property
    def names(self) -> list[str]:
        return [self.classes[label] for label in self.labels]

    def columns(self) -> dict[str, list]:
        """Everything known of each ship, by field. Places and metres need a georeference."""
        columns = {"class": self.names, "score": self.scores.round(4).tolist()}
        if self.georeference is not None:
            places = self.georeference.locate(self.boxes[:, :2]).round(7)
            measures = self.georeference.measure(self.boxes).round(2)
            measures[:, 2] %= 180  # rounding can reach it
            fields = ("longitude", "latitude", "length_m", "beam_m", "bearing_deg")
            columns.update(zip(fields, np.hstack([places, measures]).T.tolist(), strict=True))
        pixels = [self.boxes[:, :4], np.degrees(self.boxes[:, 4:]), self.corners.reshape(-1, 8)]
        names = ("cx", "cy", "length_px", "beam_px", "angle_deg", *CORNER_FIELDS)
        return columns | dict(zip(names, np.hstack(pixels).round(2).T.tolist(), strict=True))

    def rows(self) -> list[dict]:
        """:meth:`columns`, as one dictionary per ship."""
        columns = self.columns()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
