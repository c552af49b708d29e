"""The whole pipeline, as the ``model`` section of a config sets it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..geometry.detections import Detections
from ..geometry.votes import group_votes
from .levels import Picture, merge_levels, stitched_maps
from .networks import Networks
from .refining import Refiner, stages_of

# How far past the core a level looks, in its own pixels. The coarsest must see long ships whole.
_REACH, _COARSEST_REACH = 64, 128
_TILES = dict(size=1792, halo=128)  # unless test_cfg.tiles says; this only bounds the memory


class View(NamedTuple):
    """(H, W, 3) uint8 BGR pixels, and the ``x1, y1, x2, y2`` of them whose ships are wanted.

    Levels that only ships over ``longest`` pixels would need are left out.
    """

    pixels: np.ndarray
    core: tuple[int, int, int, int]
    longest: float = math.inf

    @classmethod
    def whole(cls, pixels: np.ndarray) -> "View":
        return cls(pixels, (0, 0, pixels.shape[1], pixels.shape[0]))


class _Level(NamedTuple):
    """Part of the view with this number, and where it starts once reduced."""

    view: int
    picture: Picture
    origin: tuple[int, int]


def blank_colour(model: dict) -> tuple[int, ...]:
    """The BGR colour that the model's normalisation turns into zeros."""
    return tuple(round(value) for value in reversed(model["data_preprocessor"]["mean"]))


class QuadPipeline:
    def __init__(self, model: dict, networks: Networks) -> None:
        self._networks, self._settings = networks, model["test_cfg"]
        self._factors, self._stride = model["reductions"], model["rpn_head"]["stride"]
        self._multiple = model["data_preprocessor"]["pad_size_divisor"]
        self._fill = blank_colour(model)
        self.refine = Refiner(stages_of(model), networks, self._fill)

    def __call__(self, views: Sequence[View], score: float, threads: int = 1) -> list[Detections]:
        """For each view, at least the ships of its core that reach ``score``."""
        anchors = self.anchors(views, score, threads)
        return self.refine([view.pixels for view in views], anchors, score, threads)

    def anchors(
        self, views: Sequence[View], score: float = 0, threads: int = 1
    ) -> list[Detections]:
        """Each view's anchors, less those that are unlikely to reach ``score``."""
        levels = [level for k, view in enumerate(views) for level in self._levels(k, view)]
        maps = stitched_maps(
            [level.picture for level in levels],
            self._networks,
            threads,
            self._stride,
            self._multiple,
            self._fill,
            **self._settings.get("tiles", _TILES),
        )
        by_view: list[dict[int, Detections]] = [{} for _ in views]
        for level, own_maps in zip(levels, maps, strict=True):
            grouping = dict(self._settings["rpn"], min_score=self._floor(views[level.view], score))
            anchors = group_votes(own_maps, self._stride, **grouping)
            anchors.boxes[:, :2] += level.origin
            by_view[level.view][level.picture.factor] = anchors
        return [merge_levels(found, **self._settings["merge"]) for found in by_view]

    def _floor(self, view: View, score: float) -> float:
        """Under a share of the threshold, an anchor passes it too seldom to earn a chip.

        Where all ships are short, as in a coarse scene, the maps are less sure of them.
        """
        share = self._settings.get("min_anchor_share", 0)
        if view.longest <= self._settings["merge"]["max_length"]:
            share = self._settings.get("min_coarse_anchor_share", share)
        least = self._settings["rpn"]["min_score"]
        return max(least, share * score, self.refine.hopeless_below(score))

    def _levels(self, number: int, view: View) -> list[_Level]:
        levels, (x1, y1, x2, y2) = [], view.core
        for factor in sorted(self._factors):
            reach = _COARSEST_REACH if factor == max(self._factors) else _REACH
            x, y = max(x1 // factor - reach, 0), max(y1 // factor - reach, 0)
            part = view.pixels[y * factor : y2 + reach * factor, x * factor : x2 + reach * factor]
            levels.append(_Level(number, Picture(part, factor), (x, y)))
            if view.longest <= factor * self._settings["merge"]["max_length"]:
                break
        return levels
