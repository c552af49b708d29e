"""Boxes and part maps drawn over BGR pictures."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..errors import PairSegError
from ..files import write_atomically
from ..geometry.boxes import to_corners
from ..geometry.detections import Detections

Colour = tuple[int, int, int]
GREEN, RED, YELLOW, CYAN = (60, 230, 60), (50, 50, 255), (0, 225, 255), (255, 230, 0)
_PART_COLOURS = np.array([RED, YELLOW, CYAN, GREEN], np.float32)
_CLASS_COLOURS = GREEN, YELLOW, CYAN, RED, (255, 80, 255), (0, 150, 255), (255, 255, 255)


def draw_boxes(picture: np.ndarray, boxes: np.ndarray, colour: Colour, thickness: int = 2) -> None:
    """Outline (N, 5) boxes, in place."""
    outlines = ((to_corners(boxes) - 0.5) * 16).clip(-1e8, 1e8).astype(np.int32)
    cv2.polylines(picture, list(outlines), True, colour, thickness, cv2.LINE_AA, 4)


def draw_detections(picture: np.ndarray, found: Detections, classes: Sequence[str] = ()) -> None:
    """Outline detections in place, with the score on each that is large enough to carry it.

    Where there are several ``classes``, each has a colour and is named: in a legend, and with
    the score.
    """
    named, large = len(classes) > 1, found.boxes[:, 2] >= 60
    for row, label in enumerate(np.unique(found.labels).tolist()):
        colour = _CLASS_COLOURS[label % len(_CLASS_COLOURS)] if named else GREEN
        name, own = f"{classes[label]} " if named else "", found.labels == label
        draw_boxes(picture, found.boxes[own & ~large], colour, 1)
        draw_boxes(picture, found.boxes[own & large], colour)
        for box, score in zip(found.boxes[own & large], found.scores[own & large], strict=True):
            text = f"{name}{score:.2f}"
            _write(picture, text, (int(box[0]) - 4 * len(text), int(box[1]) + 4), colour)
        if named:
            _write(picture, f"{name}({own.sum()})", (6, 18 * (row + 1)), colour)


def _write(picture: np.ndarray, text: str, place: tuple[int, int], colour: Colour) -> None:
    for ink, width in (((0, 0, 0), 3), (colour, 1)):
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.45, ink, width, cv2.LINE_AA)


def tint_parts(picture: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """A copy of the picture, tinted by (4, H, W) part probabilities of any resolution."""
    shares = cv2.resize(parts.transpose(1, 2, 0), picture.shape[1::-1])
    total = shares.sum(axis=2, keepdims=True)
    tint, alpha = shares @ _PART_COLOURS / total.clip(1e-6), 0.65 * total.clip(max=1)
    return (picture * (1 - alpha) + tint * alpha).astype(np.uint8)


def encode_picture(picture: np.ndarray, suffix: str = ".jpg") -> bytes:
    return cv2.imencode(suffix, picture)[1].tobytes()


def save_picture(path: Path, picture: np.ndarray) -> None:
    if not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise PairSegError(f"{path}: a picture's name must end in .jpg or .png")
    write_atomically(path, encode_picture(picture, path.suffix))
