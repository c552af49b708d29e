"""Rasters as their files hold them, and which of their bands to look at."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .scenes import WaterMask, Window

if TYPE_CHECKING:
    from .georeference import Georeference

COLOURS = ("red", "green", "blue")
POLARISATIONS = ("vv", "hh", "vh", "hv")  # the like-polarised first, as the models were trained
# Sentinel-2 and Landsat 8 number their colours alike.
_NUMBERED = dict(b4="red", b04="red", b3="green", b03="green", b2="blue", b02="blue")
_INITIALS = dict(r="red", g="green", b="blue")
_NOT_A_PICTURE = {"edge", "ratio", "angle", "noise", "mask", "phase"}
# Red, green and blue of stacks that start with a coastal band: Landsat 8, WorldView, Sentinel-2.
_COLOURS_BY_COUNT = {7: (3, 2, 1), 8: (4, 2, 1), 12: (3, 2, 1), 13: (3, 2, 1)}


@dataclass(frozen=True)
class Band:
    """``tag`` is GDAL's colour interpretation. ``stored * scale + offset`` is in ``unit``."""

    dtype: str
    name: str = ""
    tag: str = ""
    nodata: float | None = None
    scale: float = 1
    offset: float = 0
    unit: str = ""

    @property
    def role(self) -> str | None:
        """The colour or polarisation in the name, as in ``SR_B4`` or ``Sigma0_VV``."""
        name = self.name.lower()
        words = name_words(name)
        roles = {_NUMBERED.get(word, word) for word in words} & {*COLOURS, *POLARISATIONS}
        if len(roles) != 1 or words & _NOT_A_PICTURE:  # such as "VV/VH" and "red edge"
            return _INITIALS.get(name)
        return roles.pop()

    def in_units(self, stored: np.ndarray) -> np.ndarray:
        return stored.astype(np.float32) * np.float32(self.scale) + np.float32(self.offset)


class Planes(NamedTuple):
    """Each band's (H, W) stored values, and the file's own mask of valid pixels if it has one."""

    values: Sequence[np.ndarray]
    valid: np.ndarray | None = None


class Raster:
    """Bands of one size. ``block`` is the width and height of the least that can be decoded."""

    name: str
    size: tuple[int, int]
    bands: Sequence[Band]
    block: tuple[int, int] = (1, 1)
    georeference: "Georeference | None" = None
    time: datetime | None = None
    water: WaterMask | None = None
    notes: tuple[str, ...] = ()

    def read(self, indexes: Sequence[int], window: Window, size: tuple[int, int]) -> Planes:
        """A window of some bands, counted from 0. It may be shrunk, but not to under ``size``."""
        raise NotImplementedError


def name_words(name: str) -> set[str]:
    return set(re.findall("[a-z0-9]+", name.lower()))


def colour_bands(bands: Sequence[Band]) -> list[int] | None:
    """The bands named red, green and blue, or else those so tagged."""
    for labels in ([band.role for band in bands], [band.tag for band in bands]):
        if set(COLOURS) <= set(labels):
            return [labels.index(colour) for colour in COLOURS]
    return None


def radar_bands(bands: Sequence[Band]) -> list[int]:
    """The bands named for a polarisation, best first."""
    roles = [band.role for band in bands]
    return [roles.index(name) for name in POLARISATIONS if name in roles]


def usual_bands(bands: Sequence[Band]) -> list[int]:
    """Where sensors with this many bands have their colours; or the first, of fewer than three."""
    if len(bands) < 3:
        return [0]
    return list(_COLOURS_BY_COUNT.get(len(bands), (0, 1, 2)))
