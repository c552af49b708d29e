"""Deciding how to show a raster: which bands, in which order, through which tone curve."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import PairSegError
from . import radiometry
from .bands import COLOURS, Raster, colour_bands, radar_bands, usual_bands
from .radiometry import RADIOMETRIES, Tone
from .sampling import Sample, take_sample


@dataclass
class Rendering:
    """``indexes`` count from 0: red, green and blue, or one grey. 8-bit bands need no ``tone``."""

    indexes: list[int]
    kind: str | None = None
    tone: Tone | None = None
    alpha: int | None = None
    fill: float | None = None
    notes: list[str] = field(default_factory=list)


def check_choices(raster: Raster, bands: Sequence[int] | None, values: str | None) -> None:
    count = len(raster.bands)
    if bands and (len(bands) not in (1, 3) or not all(1 <= band <= count for band in bands)):
        raise PairSegError(f"{raster.name}: choose one or three of bands 1 to {count}, not {bands}")
    if values not in (None, *RADIOMETRIES):
        raise PairSegError(f"the radiometry must be {' or '.join(RADIOMETRIES)}, not {values!r}")


def decide(raster: Raster, bands: Sequence[int] | None, values: str | None) -> Rendering:
    """The user's choices come first, then the metadata, and a sample only for the rest."""
    named = [band - 1 for band in bands] if bands else _named_bands(raster)
    rendering = Rendering(named or usual_bands(raster.bands))
    rendering.alpha = _alpha(raster, rendering)
    chosen = [raster.bands[index] for index in rendering.indexes]
    rendering.kind = _declared_kind(raster, rendering.indexes, values)
    ordered = bool(named) or len(rendering.indexes) == 1
    eight_bit = all(band.dtype == "uint8" for band in chosen)
    if eight_bit and (ordered or len(raster.bands) == 3 or rendering.alpha is not None):
        return rendering
    if all(band.unit == "reflectance" for band in chosen) and values in (None, "optical"):
        rendering.kind, rendering.tone = "optical", radiometry.REFLECTANCE
        return rendering

    sample = _sample_with_data(raster, rendering, free=not bands)
    planes = sample.values
    if not radiometry.measurable(planes.sum(axis=0)):
        if not np.isfinite(planes).any():
            rendering.notes.append("every pixel is masked or of one value")
        values = values if rendering.kind == "SAR" and values else "counts"
        rendering.tone = None if eight_bit else radiometry.plain_tone(planes, values)
        return rendering
    if rendering.kind is None:
        radar = not eight_bit and radiometry.looks_like_radar(list(planes))
        rendering.kind = "SAR" if radar else "optical"
        if not radar and len(rendering.indexes) == 1:
            rendering.notes.append("its values look optical; if they are SAR, set --radiometry")
    if rendering.kind == "optical" and not ordered:
        _order_colours(raster, rendering, planes)
    if eight_bit:
        return rendering
    rendering.fill = sample.fill
    if rendering.kind == "optical":
        rendering.tone = radiometry.optical_tone(planes)
        return rendering
    if not bands:
        rendering.indexes = rendering.indexes[:1]
    values = values or radiometry.declared_values(raster.bands[rendering.indexes[0]])
    if values is None:
        values = radiometry.radar_values(planes[0])
        rendering.notes.append(f"its values look like SAR {values}; if not, set --radiometry")
    rendering.tone = radiometry.radar_tone(planes[0], values)
    return rendering


def _named_bands(raster: Raster) -> list[int] | None:
    return radar_bands(raster.bands)[:1] or colour_bands(raster.bands)


def _declared_kind(raster: Raster, indexes: Sequence[int], values: str | None) -> str | None:
    if values:
        return "optical" if values == "optical" else "SAR"
    first = raster.bands[indexes[0]]
    if indexes[0] in radar_bands(raster.bands) or radiometry.declared_values(first):
        return "SAR"
    return "optical" if first.role in COLOURS else None


def _alpha(raster: Raster, rendering: Rendering) -> int | None:
    """The band tagged alpha, if it is a mask. GDAL so tags any fourth 8-bit band, infrared too."""
    index = len(raster.bands) - 1
    if raster.bands[index].tag != "alpha" or index in rendering.indexes:
        return None
    sample = take_sample(raster, [index]).values
    levels = sample[np.isfinite(sample)]
    if not levels.size:  # all of it is opaque, or none of it
        return None
    between = (levels > 0) & (levels < levels.max())
    return index if between.sum() < 0.5 * np.count_nonzero(levels) else None


def _sample_with_data(raster: Raster, rendering: Rendering, free: bool) -> Sample:
    """A sample of the chosen bands, after replacing any that is empty while another is not."""
    indexes = rendering.indexes
    sample = take_sample(raster, indexes)
    live = [place for place, plane in enumerate(sample.values) if radiometry.measurable(plane)]
    if live:
        places = [min(live, key=lambda near: abs(near - place)) for place in range(len(indexes))]
        rendering.indexes = [indexes[place] for place in places]
        sample = Sample(sample.values[places], sample.fill)
    elif free and len(indexes) == 1 and len(raster.bands) > 1:
        others = radar_bands(raster.bands)[1:] or [(indexes[0] + 1) % len(raster.bands)]
        other = take_sample(raster, others[:1])
        if radiometry.measurable(other.values[0]):
            rendering.indexes, sample = others[:1], other
    for empty, used in zip(indexes, rendering.indexes, strict=True):
        if empty != used:
            rendering.notes.append(f"band {empty + 1} is empty, so band {used + 1} stands in")
    return sample


def _order_colours(raster: Raster, rendering: Rendering, planes: np.ndarray) -> None:
    count = len(raster.bands)
    if rendering.indexes[0] < rendering.indexes[2] and radiometry.blue_comes_first(planes, count):
        rendering.indexes.reverse()
    elif count == 3:
        return
    numbers = ",".join(str(index + 1) for index in rendering.indexes)
    rendering.notes.append(
        f"its bands have no names, so {numbers} are taken as red, green, blue; if not, set --bands"
    )
