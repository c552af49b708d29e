"""Random changes to a training view: its look, wakes, and extra ships moored side by side."""

import cv2
import numpy as np

from ...geometry.boxes import rotate
from ...geometry.overlaps import best_match
from ...scoring.matching import Truth

# A hull in its box's frame, narrowed at both ends because the bow could be either.
_HULL = np.array([(-5, -2), (-3, -5), (3, -5), (5, -2), (5, 2), (3, 5), (-3, 5), (-5, 2)]) / 10
_BOAT_LENGTH = 70  # pixels; shorter ships are also moored in long rows, as in a marina


def vary_look(pixels: np.ndarray, colour: float, rng: np.random.Generator) -> np.ndarray:
    """Vary the tone, hue, saturation, sharpness, exposure, haze and noise of uint8 pixels."""
    saturation = 0 if rng.random() < 0.08 * colour else np.exp(rng.normal(0, 0.35 * colour))
    hue = np.full(3, rng.normal(0, 0.4 * colour) / np.sqrt(3))  # a turn about the grey axis
    grey = np.full((3, 3), 1 / 3)
    pixels = cv2.transform(pixels, grey + saturation * (cv2.Rodrigues(hue)[0] - grey))
    gain = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.04 * colour, 3))
    tones = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2)) - 0.4
    tones = (tones * np.exp(rng.normal(0, 0.15)) + 0.4) * gain
    pixels = cv2.LUT(pixels, (255 * tones).clip(0, 255).astype(np.uint8)[None])
    sharpness = rng.random()
    if sharpness < 0.15:
        pixels = cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.4, 1.2))
    elif sharpness > 0.65:  # warping softens; a picture at its own size is crisper
        amount = rng.uniform(0.3, 1.3)
        blurred = cv2.GaussianBlur(pixels, (3, 3), 0)
        pixels = cv2.addWeighted(pixels, 1 + amount, blurred, -amount, 0)
    if rng.random() < 0.1 * colour:  # overexposure, in which white hulls swell and lose their decks
        exposure, white = rng.uniform(1.5, 3), rng.uniform(190, 255)
        curve = white * np.tanh((exposure * np.linspace(0, 1, 256)) ** 1.5)
        pixels = cv2.LUT(
            cv2.GaussianBlur(pixels, (5, 5), rng.uniform(0.3, 1.1)), curve.astype("u1")
        )
    if rng.random() < 0.12 * colour:  # haze
        clear = rng.uniform(0.4, 0.85)
        pixels = cv2.addWeighted(pixels, clear, pixels, 0, (1 - clear) * rng.uniform(60, 220))
    elif rng.random() < 0.2 * colour:
        pixels = _restretched(pixels, rng)
    if rng.random() < 0.15:
        noise, level = rng.integers(0, 256, pixels.shape, np.uint8), rng.uniform(0.02, 0.1)
        pixels = cv2.addWeighted(pixels, 1, noise, level, -128 * level)
    if rng.random() < 0.1:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))]
        pixels = np.asarray(
            cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
        )
    return pixels


def _restretched(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The view at another level and contrast: in a deep image of open sea, both are a guess."""
    level, wanted = max(pixels[::4, ::4].mean(), 8), rng.uniform(35, 110)
    contrast = np.clip(wanted / level * np.exp(rng.uniform(-0.9, 0.6)), 0.45, 4)
    curve = (np.arange(256) - level) * contrast + wanted
    return cv2.LUT(pixels, curve.clip(0, 255).astype(np.uint8))


def coarsen(pixels: np.ndarray, factor: float) -> np.ndarray:
    """The view as a scene of pixels ``factor`` times the size looks, once enlarged."""
    if factor <= 1:
        return pixels
    small = cv2.resize(pixels, None, None, 1 / factor, 1 / factor, cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def vary_radar(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary a SAR view's noise floor, speckle, gain and stretch."""
    amplitude, (height, width) = pixels[..., 0].astype(np.float32) / 255, pixels.shape[:2]
    amplitude = np.hypot(amplitude, np.float32(rng.uniform(0, 0.25) * rng.random()))
    if rng.random() < 0.6:
        looks, grain = np.exp(rng.uniform(0.3, 3)), rng.uniform(1, 2.5)
        power = rng.gamma(looks, 1 / looks, (int(height / grain) + 1, int(width / grain) + 1))
        amplitude = amplitude * cv2.resize(np.sqrt(power, dtype=np.float32), (width, height))
    # An exponent of 2 shows power, and one of 0.5 looks much like decibels.
    shown = (amplitude * np.exp(rng.normal(0, 0.35))) ** np.exp(rng.uniform(-0.6, 0.6))
    return cv2.cvtColor((255 * shown).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def add_wake(pixels: np.ndarray, ship: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The view with foam that trails from one end of a (5,) ship, and spreads and fades."""
    _, _, length, beam, angle = ship
    points = np.dstack(np.meshgrid(*(np.arange(n) + 0.5 for n in pixels.shape[1::-1])))
    local = rotate(points - ship[:2], -angle + np.pi * rng.integers(2))
    astern, across = local[..., 0] / length, np.abs(local[..., 1]) / beam
    start, reach = rng.uniform(-0.4, 0.4), rng.uniform(0.7, 4)
    run = (astern - start).clip(0)
    width = rng.uniform(0.3, 0.75) + rng.uniform(0, 0.35) * run
    foam = np.exp(-((across / width) ** 4) - run / reach) * (6 * run).clip(max=1)
    foam *= 1 - rng.uniform(0, 0.8) * np.exp(
        -((3 * across / width) ** 2)
    )  # calmer between two arms
    foam *= 1 - np.exp(-((2 * astern) ** 4) - (2.3 * across) ** 4)  # the hull stays in sight
    grain = cv2.GaussianBlur(rng.normal(1, rng.uniform(0, 1), foam.shape), (0, 0), 1)
    alpha = (foam * grain * rng.uniform(0.35, 1.5)).clip(0, 1).astype(np.float32)
    return cv2.blendLinear(np.full_like(pixels, rng.integers(190, 256)), pixels, alpha, 1 - alpha)


def moor_copies(
    pixels: np.ndarray, truth: Truth, place: np.ndarray, rng: np.random.Generator
) -> Truth:
    """Paste copies of the ship at ``place`` beside it, in place, on the side with calmer water."""
    there = np.flatnonzero(np.hypot(*(truth.boxes[:, :2] - place).T) < 1)
    if not len(there):
        return truth
    ship, size, source = truth.boxes[there[0]], pixels.shape[1::-1], pixels.copy()

    def hull(box: np.ndarray) -> np.ndarray:
        outline = (box[:2] + rotate(_HULL * box[2:4], box[4]) - 0.5) * 16
        mask = np.zeros(pixels.shape[:2], np.uint8)
        return cv2.fillConvexPoly(mask, outline.astype(np.int32), (255,), cv2.LINE_AA, 4)

    def abreast(box: np.ndarray, side: int) -> np.ndarray:
        shift = np.array([rng.normal(0, 0.06), side * rng.uniform(0.9, 1.1)]) * box[2:4]
        return np.r_[box[:2] + rotate(shift, box[4]), box[2:]]

    side = min((-1, 1), key=lambda s: cv2.meanStdDev(source, mask=hull(abreast(ship, s)))[1].sum())
    boxes, copy = truth.boxes, ship
    for _ in range(rng.integers(1, 4 if ship[2] > _BOAT_LENGTH else 10)):
        copy = abreast(copy, side)
        if best_match(copy[None], boxes)[1][0] > 0.1:
            break
        sign = rng.choice([-1, 1])  # bow to bow, or bow to stern
        shift = copy[:2] - 0.5 - sign * (ship[:2] - 0.5)
        moved = cv2.warpAffine(source, np.column_stack([sign * np.eye(2), shift]), size)
        alpha = hull(copy).astype(np.float32) / 255
        pixels[:] = cv2.blendLinear(moved, pixels, alpha, 1 - alpha)
        boxes = np.vstack([boxes, copy])
    rows = np.r_[: len(truth.boxes), there[:1].repeat(len(boxes) - len(truth.boxes))]
    return Truth(boxes, truth.labels[rows], truth.difficult[rows])
