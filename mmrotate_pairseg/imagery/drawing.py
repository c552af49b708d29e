"""Boxes and part maps drawn over BGR pictures."""

from pathlib import Path

import cv2
import numpy as np

from ..files import write_atomically
from ..geometry.boxes import to_corners
from ..geometry.detections import Detections

Colour = tuple[int, int, int]
GREEN, RED, YELLOW, CYAN = (60, 230, 60), (50, 50, 255), (0, 225, 255), (255, 230, 0)
_PART_COLOURS = np.array([RED, YELLOW, CYAN, GREEN], np.float32)


def draw_boxes(picture: np.ndarray, boxes: np.ndarray, colour: Colour, thickness: int = 2) -> None:
    """Outline (N, 5) boxes, in place."""
    outlines = ((to_corners(boxes) - 0.5) * 16).clip(-1e8, 1e8).astype(np.int32)
    cv2.polylines(picture, list(outlines), True, colour, thickness, cv2.LINE_AA, 4)


def draw_detections(picture: np.ndarray, found: Detections) -> None:
    """Outline detections in place, with the score on each that is large enough to carry it."""
    large = found.boxes[:, 2] >= 60
    draw_boxes(picture, found.boxes[~large], GREEN, 1)
    draw_boxes(picture, found.boxes[large], GREEN)
    for (x, y), score in zip(found.boxes[large, :2], found.scores[large], strict=True):
        for colour, thickness in (((0, 0, 0), 3), (GREEN, 1)):
            place, font = (int(x) - 14, int(y) + 4), cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(picture, f"{score:.2f}", place, font, 0.45, colour, thickness, cv2.LINE_AA)


def tint_parts(picture: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A copy of the picture, tinted by (4, H, W) part probabilities of any resolution."""
    shares = cv2.resize(parts.transpose(1, 2, 0), picture.shape[1::-1])
    total = shares.sum(axis=2, keepdims=True)
    tint, alpha = shares @ _PART_COLOURS / total.clip(1e-6), 0.65 * total.clip(max=1)
    return (picture * (1 - alpha) + tint * alpha).astype(np.uint8)


def encode_picture(picture: np.ndarray, suffix: str = ".jpg") -> bytes:
    return cv2.imencode(suffix, picture)[1].tobytes()


def save_picture(path: Path, picture: np.ndarray) -> None:
    write_atomically(path, encode_picture(picture, path.suffix))
