"""The one record that every label reader yields."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import enclose, rotate, to_corners
from ..imagery.sources import source_stem

Unit = Literal["pixels", "fractions", "degrees"]

_MAX_COORDINATE = 1e7
_MIN_SIDE = 0.1  # pixels; anything thinner is a slip of the mouse
_CIRCLE = rotate(np.array([1.0, 0.0]), np.linspace(0, 2 * np.pi, 32, endpoint=False))
_FLAGS = dict.fromkeys(("1", "1.0", "2", "true", "yes", "y", "t"), True)
_FLAGS |= dict.fromkeys(("0", "0.0", "false", "no", "n", "f", "", "none"), False)


@dataclass(frozen=True, eq=False)
class Shape:
    """One object: (P, 2) ``polygons``, which are its box's corners or its outline.

    ``ship_type`` is HRSC2016's ``Class_ID``.
    """

    name: str
    polygons: tuple[np.ndarray, ...]
    difficult: bool = False
    score: float | None = None
    ship_type: str | None = None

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
        image_name, size, split: the image's path, (width, height) and split, as the labels state.
        image: the image file, once it has been found.
        name: the image's stem or, if it has namesakes, its path under the set's folder.
        unit: of the shapes. Readers may give others, which become pixels once the image is found.
        outlines: real shapes from a second label file, by position in ``shapes``.
        notes: what was left out in reading, and why.
        shares_file: the label file holds many images, so its own name is none of theirs.
        trusts_name: ``image_name`` outranks the label file's own name, as it does in results.
        image_id, class_ids: what COCO and YOLO call the image and the classes in their results.
        numbered: the shapes have class numbers for names, which the file does not explain.
        layer: the vector layer that the shapes are from, as messages name it.
        pixel_shapes: what the pixel fields of a result in degrees say, if nobody has edited it.
    """

    source: Path
    format: str
    shapes: list[Shape]
    image_name: str | None = None
    size: tuple[int, int] | None = None
    split: str | None = None
    image: Path | None = None
    name: str = ""
    unit: Unit = "pixels"
    outlines: dict[int, tuple[np.ndarray, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    shares_file: bool = False
    trusts_name: bool = False
    image_id: str | None = None
    class_ids: Mapping[int, str] = field(default_factory=dict)
    numbered: bool = False
    layer: str | None = None
    pixel_shapes: list[Shape] | None = None

    @property
    def location(self) -> Path:
        """What the image is known by: its path or, if it is missing, one made from the labels'."""
        if self.image is not None:
            return self.image
        if self.image_name and (self.shares_file or self.trusts_name):
            parts = [part for part in self.image_name.split("/") if part != ".."]
            return Path(self.source.with_suffix(""), *parts)
        return self.source.with_suffix(".image")

    @property
    def stem(self) -> str:
        """What the image is called, less its extension."""
        return source_stem(self.location)

    @property
    def origin(self) -> str:
        """Where the shapes are from, for messages."""
        entry = f" (as {self.image_name})" if self.shares_file else ""
        return self.layer or f"{self.source}{entry}"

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


def turned(cx: float, cy: float, width: float, height: float, angle: float) -> np.ndarray:
    """The corners of a box turned clockwise about its centre, by radians."""
    box = np.array([[cx, cy, width, height, angle]], np.float64)
    if not np.isfinite(box).all():
        raise ValueError("the box holds a value that is not a finite number")
    return to_corners(box)[0]


def turned_rectangle(x1: float, y1: float, x2: float, y2: float, degrees: float) -> np.ndarray:
    """The corners of a box as CVAT stores it: level, with its turn about its centre."""
    return turned((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1, math.radians(degrees))


def ellipse(cx: float, cy: float, rx: float, ry: float, degrees: float = 0) -> np.ndarray:
    return rotate(_CIRCLE * (rx, ry), math.radians(degrees)) + np.array([cx, cy])


def flag(value: object) -> bool:
    """A yes or no, as a boolean, a number or text."""
    if (text := str(value).strip().lower()) not in _FLAGS:
        raise ValueError(f"the flag {value!r} is neither true nor false")
    return _FLAGS[text]


def score_of(value: Any) -> float | None:
    return None if value in (None, "") else float(value)


def size_of(width: Any, height: Any) -> tuple[int, int] | None:
    """A stated size. Tools that do not know it write 0, or nothing."""
    size = round(float(width or 0)), round(float(height or 0))
    return size if min(size) > 0 else None


def stated_path(path: str | None) -> str | None:
    """A path that was stored on any system, with forward slashes."""
    return path.strip().replace("\\", "/") if path else None


def no_area(place: object, kind: str) -> str:
    """The note on a point or a line."""
    return f"{place} is a {kind}, which has no area, and is left out"


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise PairSegError(f"{path}:{error.lineno}: not valid JSON ({error.msg})") from error


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Turn whatever a malformed label trips over into a message that says where it is."""
    try:
        yield
    except KeyError as error:
        raise PairSegError(f"{place}: {error} is missing") from error
    except MemoryError as error:
        raise PairSegError(f"{place}: out of memory") from error
    except RecursionError as error:
        raise PairSegError(f"{place}: nested too deeply") from error
    except UnicodeDecodeError as error:
        raise PairSegError(f"{place}: the text is not UTF-8; save it as UTF-8") from error
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError, csv.Error) as error:
        raise PairSegError(f"{place}: {error}") from error
