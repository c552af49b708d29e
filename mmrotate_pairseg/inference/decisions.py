"""What a search decided by itself, in the form that results keep."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..imagery.scenes import Description


@dataclass(frozen=True)
class Search:
    """How one image was searched. Every field can be written as JSON.

    Attributes:
        kind, values, bands: what the image was taken to be; see ``Description``.
        time: when it was acquired, in ISO 8601 and UTC, if that is known.
        scale: how much it was enlarged for the network, in x and y.
        threshold: the lowest score that was reported.
        window: ``x1, y1, x2, y2`` round the part that was searched; None if none was.
        left_out: the number of detections that were dropped, by the reason.
        notes: sentences that a user should read.
    """

    kind: str | None
    values: str
    bands: Sequence[str]
    time: str | None
    scale: Sequence[float]
    model: str
    threshold: float
    window: Sequence[int] | None
    left_out: dict[str, int]
    notes: Sequence[str]

    def __str__(self) -> str:
        """Such as ``SAR decibels, band VV; scale 1.5; model general; threshold 0.42``."""
        image = Description(self.kind, self.values, tuple(self.bands))
        scale = " by ".join(dict.fromkeys(f"{factor:.2g}" for factor in self.scale))
        return f"{image}; scale {scale}; model {self.model}; threshold {self.threshold:.3g}"
