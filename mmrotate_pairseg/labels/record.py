"""The one record that every label reader yields."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import enclose

_MAX_COORDINATE = 1e7
_MIN_SIDE = 0.1  # pixels; anything thinner is a slip of the mouse


@dataclass(frozen=True, eq=False)
class Shape:
    """One object: (P, 2) ``polygons`` in pixels, which are its box's corners or its outline."""

    name: str
    polygons: tuple[np.ndarray, ...]
    difficult: bool = False
    score: float | None = None

    def __post_init__(self) -> None:
        if not self.name:
            raise ValueError("the object has no class name")
        if not min(map(len, self.polygons), default=0):
            raise ValueError("the object has no points")
        for polygon in self.polygons:
            if not np.vdot(polygon, polygon) < polygon.size * _MAX_COORDINATE**2:
                raise ValueError("a coordinate is not a number, or is absurdly large")
        if self.score is not None and not math.isfinite(self.score):
            raise ValueError("the score is not a finite number")


@dataclass(eq=False)
class LabelledImage:
    """The objects of one image.

    Attributes:
        source, format: the label file, and the name of its format.
        image_name, size: the image's file name and (width, height), if the labels state them.
        image: the image file, once it has been found.
        outlines: real shapes from a second label file, by position in ``shapes``.
        notes: what was left out in reading, and why.
    """

    source: Path
    format: str
    shapes: list[Shape]
    image_name: str | None = None
    size: tuple[int, int] | None = None
    image: Path | None = None
    outlines: dict[int, tuple[np.ndarray, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    shares_file: bool = False

    @property
    def stem(self) -> str:
        """What the image is called, less its extension."""
        if self.image is not None:
            return self.image.stem
        return Path(self.image_name or "").stem if self.shares_file else self.source.stem

    @cached_property
    def boxes(self) -> np.ndarray:
        """(N, 5), in the convention of :mod:`mmrotate_pairseg.geometry`."""
        return enclose(np.concatenate(shape.polygons) for shape in self.shapes)

    @property
    def degenerate(self) -> np.ndarray:
        """(N,) flags of the boxes that have no area."""
        return self.boxes[:, 3] < _MIN_SIDE

    def polygons(self, index: int) -> tuple[np.ndarray, ...]:
        """An object's real shape if known, or else its corners."""
        return self.outlines.get(index, self.shapes[index].polygons)


def points(values: Iterable) -> np.ndarray:
    """Flat or paired coordinates, as numbers or as text, as (P, 2) points."""
    flat = np.array(list(values), dtype=np.float64).ravel()
    if len(flat) % 2:
        raise ValueError("the coordinates do not come in x, y pairs")
    return flat.reshape(-1, 2)


def rectangle(x1: float, y1: float, x2: float, y2: float) -> np.ndarray:
    return points([x1, y1, x2, y1, x2, y2, x1, y2])


def base_name(path: str | None) -> str | None:
    """The file name in a path stored on any system; the rest of such a path is usually stale."""
    return path.replace("\\", "/").rsplit("/", 1)[-1] if path else None


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Turn whatever a malformed label trips over into a message that says where it is."""
    try:
        yield
    except KeyError as error:
        raise PairSegError(f"{place}: {error} is missing") from error
    except MemoryError as error:
        raise PairSegError(f"{place}: out of memory") from error
    except UnicodeDecodeError as error:
        raise PairSegError(f"{place}: the text is not UTF-8; save it as UTF-8") from error
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise PairSegError(f"{place}: {error}") from error
