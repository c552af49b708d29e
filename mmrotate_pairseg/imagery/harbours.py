"""Generated harbours. They exercise the plumbing, and show nothing of accuracy."""

import cv2
import numpy as np

from ..geometry.boxes import normalize, rotate
from ..geometry.overlaps import best_match

_HULL = np.array([(-50, -38), (-42, -48), (22, -48), (50, 0), (22, 48), (-42, 48), (-50, 38)]) / 100
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def generate_harbour(
    seed: int, size: tuple[int, int], lengths: tuple[float, float], berths: int
) -> tuple[np.ndarray, np.ndarray]:
    """A BGR picture of ``size`` (width, height) with a quay, and the (N, 5) boxes of its ships.

    Each of up to ``berths`` berths holds one to three ships side by side.
    """
    rng = np.random.default_rng(seed)
    width, height = size
    swell = cv2.resize(rng.normal(0, 3, (height // 8 + 1, width // 8 + 1)), size)
    image = (rng.uniform((55, 50, 25), (80, 70, 45)) + swell[..., None]).astype(np.uint8)
    quay = np.array([width / 2, 0, 2 * width, height * rng.uniform(0.1, 0.25), rng.normal(0, 0.05)])
    _paint(image, quay, _SQUARE, rng.uniform(130, 170) + np.array([-12, 0, 8]))
    taken = quay[None]
    for _ in range(berths):
        length = rng.uniform(*lengths)
        beam, angle = length / rng.uniform(5, 7), rng.uniform(-np.pi, np.pi)
        centre = rng.uniform(length / 2, np.subtract(size, length / 2))
        for place in range(rng.choice([1, 1, 2, 3])):
            abreast = rotate(np.array([0, 1.05 * beam * place]), angle)
            ship = np.r_[centre + abreast, length, beam, angle]
            if best_match(ship[None], taken)[1][0] > 0 or (ship[:2] > size).any():
                break
            _paint_ship(image, ship, rng)
            taken = np.vstack([taken, ship])
    noisy = cv2.GaussianBlur(image, (3, 3), 0.6) + rng.normal(0, 2, image.shape)
    return noisy.clip(0, 255).astype(np.uint8), normalize(taken[1:])


def _paint_ship(image: np.ndarray, ship: np.ndarray, rng: np.random.Generator) -> None:
    grey = rng.uniform(105, 150)
    _paint(image, ship, _HULL, np.full(3, grey + 35))
    _paint(image, ship, _HULL * (0.97, 0.82), np.full(3, grey))
    for along in np.linspace(-0.3, 0.25, 7):
        house = _SQUARE * rng.uniform((0.03, 0.25), (0.1, 0.65)) + (along, 0)
        _paint(image, ship, house + np.array([0.012, 0.07]), np.full(3, grey * 0.4))
        _paint(image, ship, house, np.full(3, grey + rng.uniform(0, 70)))


def _paint(image: np.ndarray, box: np.ndarray, shape: np.ndarray, colour: np.ndarray) -> None:
    """Fill a (P, 2) shape given in the box's own frame, in lengths and beams."""
    outline = (box[:2] + rotate(shape * box[2:4], box[4]) - 0.5) * 16
    cv2.fillConvexPoly(image, outline.astype(np.int32), colour.tolist(), cv2.LINE_AA, 4)
