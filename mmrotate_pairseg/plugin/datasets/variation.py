"""Random changes to a training view: its look, and extra ships moored side by side."""

import cv2
import numpy as np

from ...geometry.boxes import rotate
from ...geometry.overlaps import best_match
from ...scoring.matching import Truth

# A hull in its box's frame, narrowed at both ends because the bow could be either.
_HULL = np.array([(-5, -2), (-3, -5), (3, -5), (5, -2), (5, 2), (3, 5), (-3, 5), (-5, 2)]) / 10
_BOAT_LENGTH = 70  # pixels; shorter ships are also moored in long rows, as in a marina


def vary_look(pixels: np.ndarray, colour: float, rng: np.random.Generator) -> np.ndarray:
    """Vary the tone, hue, saturation, sharpness and noise of (H, W, 3) uint8 pixels."""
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
    if rng.random() < 0.15:
        noise, level = rng.integers(0, 256, pixels.shape, np.uint8), rng.uniform(0.02, 0.1)
        pixels = cv2.addWeighted(pixels, 1, noise, level, -128 * level)
    return pixels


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
