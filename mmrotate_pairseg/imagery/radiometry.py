"""What an image's numbers are, and how they become what the models were trained on.

The models know 8-bit pictures: optical ones with dark water and nearly white roofs, and SAR
amplitude with the sea at about a tenth of white. Every measure here is a percentile over the cells
of a sample, so that cloud, fill and a few bright hulls do not move it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from .bands import Band, name_words
from .sampling import cut_cells

RADIOMETRIES = ("optical", "amplitude", "power", "decibels")
_WORDS = dict(
    decibels={"db", "decibel", "decibels"},
    amplitude={"amplitude", "amp", "magnitude"},
    power={"power", "intensity"},
)
_WATER_PERCENTILE = 15  # of the cells' means
_WHITE_REFLECTANCE = 0.4
_KNEE = 200  # the grey level above which highlights are compressed
_STEPS = 4  # entries of the tone curve for each grey level
_HEADROOM = 16  # times white, where the tone curve ends


@dataclass(frozen=True)
class Tone:
    """A curve from one band's values to grey levels. The same serves all, to keep the colours.

    ``black`` and ``white`` are amplitudes where ``values`` is power or decibels. ``soft`` rolls
    highlights off instead of clipping them, so that a hull far above white keeps its shape.
    """

    values: str
    black: float
    white: float
    soft: bool = False

    def __call__(self, values: np.ndarray) -> np.ndarray:
        gain = 255 * _STEPS / (self.white - self.black)
        steps = (_linear(values, self.values) - self.black) * gain + 0.5
        steps = np.fmin(np.fmax(steps, 0), len(self._curve) - 1)  # which also makes NaN black
        return self._curve[steps.astype(np.uint16)]

    @cached_property
    def _curve(self) -> np.ndarray:
        levels = np.arange(255 * _STEPS * _HEADROOM) / _STEPS
        if self.soft:
            over, room = (levels - _KNEE).clip(0), 255 - _KNEE
            levels = levels.clip(max=_KNEE) + room * over / (over + room)
        return levels.round().clip(max=255).astype(np.uint8)


REFLECTANCE = Tone("reflectance", 0, _WHITE_REFLECTANCE, soft=True)


class Cells(NamedTuple):
    """Statistics of each cell of a plane that has data and is not of one value."""

    pixels: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, plane: np.ndarray) -> "Cells":
        pixels = cut_cells(plane)
        pixels = pixels[_usable(pixels)].astype(np.float64)
        return cls(pixels, pixels.mean(axis=(1, 2)), pixels.std(axis=(1, 2)))

    @property
    def water(self) -> float:
        """The level of the darker cells, which is the water's in any scene that has some."""
        return float(np.percentile(self.mean, _WATER_PERCENTILE))

    @property
    def noise(self) -> float:
        """The deviation within the calmer cells."""
        return float(np.percentile(self.deviation, _WATER_PERCENTILE))

    @property
    def skewness(self) -> np.ndarray:
        centred = self.pixels - self.mean[:, None, None]
        return (centred * centred * centred).mean(axis=(1, 2)) / self.deviation**3


def measurable(plane: np.ndarray) -> bool:
    """Whether a plane of a sample holds enough of a picture to tell anything by."""
    return bool(_usable(cut_cells(plane)).any())


def declared_values(band: Band) -> str | None:
    """Amplitude, power or decibels, if a band's unit or name states it."""
    words = name_words(f"{band.unit} {band.name}")
    return next((values for values, signs in _WORDS.items() if words & signs), None)


def looks_like_radar(planes: Sequence[np.ndarray]) -> bool:
    """Whether a sample is speckled: in one band, or in two whose speckle differs.

    Colours rise and fall together, and a grey picture saved in colour is the same in each.
    """
    if not all(map(_speckled, planes[:2])):
        return False
    if len(planes) == 1 or np.array_equal(planes[0], planes[1], equal_nan=True):
        return True
    first, second = (np.diff(plane, axis=0) for plane in planes[:2])
    return bool(np.count_nonzero(first * second > 0) < 2 * np.count_nonzero(first * second < 0))


def radar_values(plane: np.ndarray) -> str:
    """Whether a SAR sample is amplitude, power or decibels."""
    cells = Cells.of(plane)
    if _in_decibels(cells):
        return "decibels"
    if _eight_bit_white(plane, 10 * cells.water):
        return "amplitude"
    if _eight_bit_white(_linear(plane, "power"), 10 * abs(cells.water) ** 0.5):
        return "power"
    # Speckle's skewness is twice its relative spread in power, and about equal to it in amplitude.
    spread = cells.deviation / np.abs(cells.mean).clip(1e-30)
    dark = cells.mean <= cells.water + abs(cells.water)  # land is skewed in amplitude too
    calm = dark & (spread <= np.median(spread[dark]))
    skewed = np.median(cells.skewness[calm] / spread[calm]) > 1.35
    # Swell skews amplitude too, but then it spreads less, and calibrated water is over -30 dB.
    if skewed and (np.median(spread[calm]) > 0.33 or cells.water < 0.03):
        return "power"
    return "power" if cells.pixels.max() > 2000 * cells.water else "amplitude"  # 66 dB, if so


def blue_comes_first(planes: np.ndarray, bands: int) -> bool:
    """Whether three unnamed colours are blue, green, red. Water is bluer than it is red.

    Turbid water is not, so a file of three bands, which is mostly red first, needs more proof.
    """
    first, last = (cut_cells(plane).mean(axis=(1, 2)) for plane in planes[::2])
    known = np.isfinite(first + last)
    first, last = first[known], last[known]
    dark = first + last <= np.percentile(first + last, 2 * _WATER_PERCENTILE)
    return bool(np.median(first[dark]) > np.median(last[dark]) * (1.25 if bands == 3 else 1))


def radar_tone(plane: np.ndarray, values: str) -> Tone:
    """The sea at about a tenth of white, unless land would then be too bright.

    Smooth sea may be lighter. Sea that spreads more than one look's speckle (0.52 of its mean) has
    spikes, and must be darker. Between those, a darker sea only dims the ships in a rough one.
    """
    amplitude = _linear(plane, values)
    cells = Cells.of(amplitude)
    land = np.percentile(np.median(cells.pixels, axis=(1, 2)), 90).item()  # without its glints
    spread = cells.noise / max(cells.water, 1e-30)
    over_water = np.interp(spread, (0.125, 0.31, 0.55, 0.75, 3), (4, 10, 10, 24, 96)).item()
    white = max(over_water * cells.water, 2 * land)
    white = _eight_bit_white(amplitude, white) or _clipping_level(amplitude, white) or white
    if white < 1.8 * cells.water:  # the flat top of a smooth sea's own highest crest
        white = over_water * cells.water
    return Tone(values, 0, white)


def optical_tone(planes: np.ndarray) -> Tone:
    """Small bright things near white, and the water at a quarter of white or less."""
    grey = np.nanmax(np.where(np.isnan(planes), -np.inf, planes), axis=0)
    cells = Cells.of(grey)
    water = Cells.of(planes.mean(axis=0)).water
    highlights = _highlights(grey)
    top = 1.1 * np.percentile(highlights, 98).item()
    if white := _eight_bit_white(planes, max(top, 4 * water)):
        black = _eight_bit_black(planes, white, water)
        return Tone("counts", black, black + white)
    # Only land shows how much of the water's level is haze or an offset, which can be taken off.
    land = np.mean(highlights > max(cells.water + 5 * cells.noise, 0))  # not the water's own grain
    least = np.interp(land, (0.05, 0.25), (4, 1.5)).item() * water
    span = max(min(top, (top - water) / 0.75), least, 20 * cells.noise)
    black = min(max(0, water - span / 4), water - span / 100)
    return Tone("counts", black, black + span, soft=True)


def plain_tone(planes: np.ndarray, values: str) -> Tone:
    """From the lowest value to the highest, for a sample with too little in it to measure."""
    linear = _linear(planes, values)
    finite = linear[np.isfinite(linear)]
    black = finite.min(initial=0).item()
    return Tone(values, black, max(finite.max(initial=0).item(), black) or black + 1)


def _linear(values: np.ndarray, kind: str) -> np.ndarray:
    if kind == "decibels":
        return np.exp(values.clip(max=300) * np.float32(np.log(10) / 20))
    return np.sqrt(values.clip(0)) if kind == "power" else values


def _usable(cells: np.ndarray) -> np.ndarray:
    low, high = cells.min(axis=(1, 2)), cells.max(axis=(1, 2))
    return np.isfinite(low) & np.isfinite(high) & (low < high)


def _speckled(plane: np.ndarray) -> bool:
    """Speckle is in proportion to the signal, so it leaves no cell smooth, bright or dark."""
    cells = Cells.of(plane)
    if _in_decibels(cells):
        return True
    change = np.abs(cells.pixels[:, 2:] - cells.pixels[:, :-2]).mean(axis=(1, 2))
    bright = cells.mean >= np.percentile(cells.mean, 75)

    def least(variation: np.ndarray) -> float:
        share = variation / np.abs(cells.mean).clip(1e-30)
        return float(min(np.percentile(share, 10), np.percentile(share[bright], 10)))

    offset = np.abs(cells.pixels - cells.mean[:, None, None]).mean(axis=(1, 2))
    fine_grained = np.median(change / offset) > 0.84
    # Speckle that was enlarged has coarser grains, but still spreads as no optical picture does.
    return bool(least(change) > 0.13 and (fine_grained or least(cells.deviation) > 0.35))


def _in_decibels(cells: Cells) -> bool:
    """In decibels, speckle spreads by a few units whatever its level, and has a long low tail."""
    if not 0.3 < np.median(cells.deviation) < 40 or cells.pixels.max() > 130:
        return False
    return bool(cells.water < -3 or np.median(cells.skewness) < -0.15)


def _highlights(grey: np.ndarray) -> np.ndarray:
    """Each cell's brightest pixel among those that stand out from their surroundings, or 0.

    Roofs and hulls do; cloud, which is wide and soft, does not.
    """
    known = np.isfinite(grey)
    grey = np.where(known, grey, np.max(grey, where=known, initial=0))
    above = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((15, 15), np.uint8))
    brightest = cut_cells(np.where(above > np.abs(grey) / 4, grey, 0)).max(axis=(1, 2))
    return brightest[cut_cells(known).all(axis=(1, 2))]


def _clipping_level(plane: np.ndarray, estimate: float) -> float | None:
    """The white of a picture whose highlights were cut off, found from a flat top."""
    top = float(np.max(plane, where=np.isfinite(plane), initial=0))
    at_top = plane >= 0.985 * top
    flat = at_top[1:, 1:] & at_top[1:, :-1] & at_top[:-1, 1:] & at_top[:-1, :-1]
    return top if flat.any() and estimate / 5 < top < estimate * 6 else None


def _eight_bit_white(values: np.ndarray, estimate: float) -> float | None:
    """The white of an 8-bit picture that was saved in a wider type, found from its even steps."""
    levels, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    common = levels[counts * 100 >= np.sort(counts)[-min(len(counts), 8)]]
    if not 8 <= len(common) <= 256 * 4:
        return None
    gaps = np.diff(common)
    step = np.median(gaps).item()
    even = np.abs(gaps - step) <= 0.1 * step
    if even.mean() < 0.8:
        return None
    white = 255 * gaps[even].mean().item()
    if step == 1:  # any sensor counts in ones
        return white if levels[-1] == 255 else None
    return white if np.median(common) < white and estimate / 5 < white < estimate * 20 else None


def _eight_bit_black(values: np.ndarray, span: float, water: float) -> float:
    """What was added to an 8-bit picture whose 255 steps now cover ``span``.

    An offset shows as values past either end, or between the steps that start from zero.
    """
    finite, step = values[np.isfinite(values)], span / 255
    low, high = finite.min().item(), finite.max().item()
    in_step = abs(math.remainder(low, step)) < step / 5
    if high - low > span + step or (in_step and low >= 0 and high < span + step):
        return 0
    return min(max(water - span / 4, high - span, 0), low)
