"""Scored boxes: what every detector, stage and predictions file yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Detections:
    """(N, 5) ``boxes``, their (N,) ``scores`` from 0 to 1 and their (N,) class ``labels``."""

    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 5)))
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))
    labels: np.ndarray = field(default_factory=lambda: np.zeros(0, dtype=np.int64))

    @classmethod
    def unlabelled(cls, boxes: np.ndarray, scores: np.ndarray) -> "Detections":
        """Boxes that have no class yet, as anchors do."""
        return cls(boxes, scores, np.zeros(len(boxes), dtype=np.int64))

    @classmethod
    def join(cls, groups: Sequence["Detections"]) -> "Detections":
        groups = [cls(), *groups]
        return cls(
            np.concatenate([group.boxes for group in groups]),
            np.concatenate([group.scores for group in groups]),
            np.concatenate([group.labels for group in groups]),
        )

    def best_first(self) -> "Detections":
        return self[np.argsort(-self.scores, kind="stable")]

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, rows: np.ndarray | slice | int) -> "Detections":
        rows = np.array([rows]) if isinstance(rows, int) else rows
        return replace(
            self, boxes=self.boxes[rows], scores=self.scores[rows], labels=self.labels[rows]
        )
