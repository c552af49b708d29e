"""Views of one data set's images, cut at the scale that a ship calls for."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch

from ...geometry.boxes import rotate, shorten_to, transform
from ...geometry.rafts import side_by_side
from ...geometry.warps import REPEAT, halve, warp
from ...scoring.matching import Truth
from .image_pool import ImagePool
from .variation import add_wake, coarsen, moor_copies, vary_look, vary_radar

Size = tuple[int, int]
Range = tuple[float, float]

ALARMS_PER_IMAGE = 8
_MIN_VISIBLE = 0.6  # a ship of which a view shows less counts neither way
_MIN_LENGTH = 6  # pixels; nor does one that a view shows shorter
_LONGEST_BOAT = 50  # pixels
_COARSEST_SHIP = 7  # pixels of a coarsened view's own scene
_BLANK_BORDER = 0.2  # the share of views that end at the image's edge; in the rest it repeats
_SQUARE_ON = 0.25  # the share of views whose pixel grid is the image's, as in testing


@dataclass(frozen=True)
class ViewSettings:
    """How one source is shown. Shares are of its views.

    Attributes:
        weight: its part of all views, relative to the other sources'.
        whole_weight: if given, the same for the views that fill a crop. A boat gains nothing there.
        level_difficult: whether its difficult ships are plain ones with a level, loose box. Where
            such a ship stands out from the water, a rotated box is fitted to it, and it counts.
        min_zoom, max_zoom: the least and most that an image is enlarged round a ship.
        background: the share of views that show a random place instead.
        background_zoom: the range of their scale.
        alarms: the share that show one of the model's false alarms; see ``HardNegativeHook``.
        labelled_from: the length in pixels under which the source leaves ships unlabelled.
        raft: the share in which copies of the ship are moored beside it.
        wake: the share in which a boat gets a wake, which its box must leave out.
        stubby: the share that are widened across the ship, up to 2.2 times, since a set of
            warships holds few hulls shaped like a tug's or a yacht's.
        coarse: the share that are blurred like an enlarged scene of coarse pixels.
        colour: how far colours stray, from 0 (only brightness and sharpness vary) to 1.
        radar: the share whose speckle, gain and stretch vary as between SAR products.
    """

    weight: float = 1
    whole_weight: float | None = None
    level_difficult: bool = False
    min_zoom: float = 0
    max_zoom: float = 2
    background: float = 0.15
    background_zoom: Range = (0.35, 1.5)
    alarms: float = 0
    labelled_from: float = 0
    raft: float = 0
    wake: float = 0
    stubby: float = 0
    coarse: float = 0
    colour: float = 1
    radar: float = 0


class View(NamedTuple):
    """BGR pixels, their ships, and the length in them under which a ship may lack a label."""

    pixels: np.ndarray
    truth: Truth
    labelled_from: float


class _Aim(NamedTuple):
    """An image's number in the pool, and what to show: a box, or with None a random place."""

    image: int
    box: np.ndarray | None
    is_ship: bool = False


class ViewSource:
    """The views of some of a pool's images. ``truths`` holds their ships, by number in the pool.

    ``alarms`` holds each image's worst false alarms as (images, ALARMS_PER_IMAGE, 5) boxes, or
    zeros. It is in shared memory, so the loader's processes see what the trainer writes there.
    """

    def __init__(self, pool: ImagePool, truths: dict[int, Truth], settings: ViewSettings) -> None:
        self.pool, self.truths, self.settings = pool, truths, settings
        self.images = list(truths)
        self.alarms = torch.zeros(len(truths), ALARMS_PER_IMAGE, 5).share_memory_()
        self._ships, odds = [], []
        for image, truth in truths.items():
            boxes = truth.boxes[~truth.difficult]
            self._ships += [_Aim(image, box, is_ship=True) for box in boxes]
            # A view of one ship in a crowd shows its neighbours too, so each is picked less often.
            odds.append((1 + side_by_side(boxes)) / max(len(boxes), 1) ** 0.5)
        self._cumulative_odds = np.concatenate(odds).cumsum()

    def view(self, size: Size, lengths: Range, rng: np.random.Generator) -> View:
        """A view turned and mirrored at random, in which the chosen ship has one of ``lengths``."""
        settings, octaves = self.settings, None
        while octaves is None:
            aim = self._aim(rng)
            octaves = self.pool.take(aim.image)
        zoom = self._zoom(aim, lengths, rng)
        linear, place = self._turn(aim, zoom, rng), np.divide(size, 2)
        if aim.box is None:
            focus, length = rng.uniform(0.1, 0.9, 2) * octaves[0].shape[1::-1], np.inf
        else:
            focus, length = aim.box[:2], aim.box[2] * zoom
            place += rng.triangular(-0.45, 0, 0.45, 2) * max(min(size) - 0.7 * length, 0)
        matrix = np.column_stack([linear, place - linear @ focus])
        pixels, truth = _cut(octaves, self.truths[aim.image], matrix, size, zoom, rng)
        if aim.is_ship and length > 24 and rng.random() < settings.raft:
            truth = moor_copies(pixels, truth, place, rng)
        elif aim.is_ship and length < _LONGEST_BOAT and rng.random() < settings.wake:
            pixels = add_wake(pixels, transform(np.array([aim.box]), matrix)[0], rng)
        if rng.random() < settings.coarse:
            pixels = coarsen(pixels, min(rng.uniform(1.5, 3.2), length / _COARSEST_SHIP))
        if rng.random() < settings.radar:
            pixels = vary_radar(pixels, rng)
        pixels = vary_look(pixels, settings.colour, rng)
        return View(pixels, _visible(truth, size), settings.labelled_from * zoom)

    def _aim(self, rng: np.random.Generator) -> _Aim:
        draw = rng.random()
        if draw < self.settings.alarms:
            alarms = self.alarms.numpy()
            if len(held := np.argwhere(alarms[..., 2] > 0)):
                row, slot = held[rng.integers(len(held))]
                return _Aim(self.images[row], alarms[row, slot].astype(float))
        if not self._ships or draw < self.settings.alarms + self.settings.background:
            return _Aim(self.images[rng.integers(len(self.images))], None)
        odds = self._cumulative_odds
        return self._ships[np.searchsorted(odds, rng.random() * odds[-1])]

    def _zoom(self, aim: _Aim, lengths: Range, rng: np.random.Generator) -> float:
        settings = self.settings
        if aim.box is None:
            return log_uniform(settings.background_zoom, rng)
        if not aim.is_ship:
            return min(log_uniform(settings.background_zoom, rng), lengths[1] / max(aim.box[2], 1))
        longest = min(lengths[1], aim.box[2] * settings.max_zoom)
        shortest = max(min(lengths[0], longest / 2.3), aim.box[2] * settings.min_zoom, 8)
        return log_uniform((min(shortest, longest), longest), rng) / aim.box[2]

    def _turn(self, aim: _Aim, zoom: float, rng: np.random.Generator) -> np.ndarray:
        """The (2, 2) linear part of the map from the image to the view."""
        stretch = np.exp(rng.normal(0, 0.06)) ** np.array([1, -1]) * [rng.choice([-1, 1]), 1]
        quarters = rng.integers(4) if rng.random() < _SQUARE_ON else rng.uniform(0, 4)
        linear = rotate(np.diag(zoom * stretch), quarters * np.pi / 2).T
        ship = aim.box if aim.is_ship else None
        if ship is not None and ship[2] > 4.5 * ship[3] and rng.random() < self.settings.stubby:
            return linear @ np.diag([1, rng.uniform(1.3, 2.2)]) @ rotate(np.eye(2), ship[4])
        return linear


def log_uniform(bounds: Range, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def _cut(
    octaves: list[np.ndarray],
    truth: Truth,
    matrix: np.ndarray,
    size: Size,
    zoom: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Truth]:
    """An image and its ships, moved by the (2, 3) ``matrix`` into a view of ``size``."""
    octave = int(np.clip(0.3 - np.log2(zoom), 0, np.log2(min(octaves[0].shape[:2]))))
    source, back = halve(octaves, octave), cv2.invertAffineTransform(matrix)
    if rng.random() < _BLANK_BORDER:
        pixels = warp(source, back / 2**octave, size, [int(rng.choice([0, 114]))] * 3)
    else:
        pixels = warp(source, back / 2**octave, size, REPEAT)
        truth = _repeated(truth, np.multiply(source.shape[1::-1], 2**octave), back, size)
    return pixels, Truth(transform(truth.boxes, matrix), truth.labels, truth.difficult)


def _repeated(truth: Truth, period: np.ndarray, back: np.ndarray, size: Size) -> Truth:
    """The ships of each repetition that a view touches; ``back`` maps the view to the image."""
    corners = np.array([(x, y, 1) for x in (0, size[0]) for y in (0, size[1])]) @ back.T // period
    (x1, y1), (x2, y2) = corners.min(axis=0), corners.max(axis=0) + 1
    shifts = np.mgrid[x1:x2, y1:y2].reshape(2, -1).T * period
    boxes = np.tile(truth.boxes, (len(shifts), 1))
    boxes[:, :2] += shifts.repeat(len(truth.boxes), axis=0)
    return Truth(boxes, np.tile(truth.labels, len(shifts)), np.tile(truth.difficult, len(shifts)))


def _visible(truth: Truth, size: Size) -> Truth:
    boxes, visible = shorten_to(truth.boxes, (0, 0, *size))
    difficult = truth.difficult | (visible < _MIN_VISIBLE) | (boxes[:, 2] < _MIN_LENGTH)
    seen = (visible > 0) & (boxes[:, 3] > 0)
    return Truth(boxes[seen], truth.labels[seen], difficult[seen])
