"""Precision, recall and average precision. Every figure is a share from 0 to 1, or NaN."""

from dataclasses import dataclass

import numpy as np

from .matching import Matches

IOU_THRESHOLDS = np.arange(50, 100, 5) / 100


@dataclass(frozen=True, eq=False)
class Curve:
    """Precision and recall as the score threshold falls through ``scores``."""

    precision: np.ndarray
    recall: np.ndarray
    scores: np.ndarray

    def all_point_ap(self) -> float:
        ceiling = np.maximum.accumulate(self.precision[::-1])[::-1]
        return float(np.diff(self.recall, prepend=0) @ ceiling)

    def eleven_point_ap(self) -> float:
        levels = np.arange(11) / 10
        return float(np.mean([self.precision[self.recall >= r].max(initial=0) for r in levels]))

    def best_f1(self) -> tuple[float, float]:
        """The highest F1 and the score threshold that gives it."""
        if not len(self.scores):
            return 0.0, float("nan")
        f1 = 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)
        f1[:-1][self.scores[:-1] == self.scores[1:]] = 0  # no threshold can part equal scores
        return float(f1.max()), float(self.scores[f1.argmax()])


def curve(
    matches: Matches,
    min_iou: float,
    label: int | None = None,
    lengths: tuple[float, float] = (0, np.inf),
) -> Curve:
    """The precision-recall curve of one class, or of all classes pooled.

    Ships outside the range of ``lengths`` count neither way, nor do false alarms outside it.
    """
    hit, false_alarm = matches.outcomes(min_iou)
    ships = ~matches.truth.difficult & within(matches.truth.boxes, lengths)
    rows = false_alarm & within(matches.found.boxes, lengths)
    rows[hit] = ships[matches.ship[hit]]
    if label is not None:
        rows &= matches.found.labels == label
        ships &= matches.truth.labels == label
    hits = np.cumsum(hit[rows])
    precision = hits / np.arange(1, len(hits) + 1)
    return Curve(precision, hits / max(ships.sum(), 1), matches.found.scores[rows])


def average_precision(matches: Matches, min_iou: float, eleven_point: bool = False) -> float:
    """The mean AP over the classes that have ships."""
    rule = Curve.eleven_point_ap if eleven_point else Curve.all_point_ap
    labels = np.unique(matches.truth.labels[~matches.truth.difficult])
    return mean(np.array([rule(curve(matches, min_iou, label)) for label in labels]))


def summarize(matches: Matches) -> dict[str, float]:
    """The headline figures. AP is all-point unless named otherwise; recall is at IoU 0.5."""
    ap = {round(100 * iou): average_precision(matches, iou) for iou in IOU_THRESHOLDS}
    counted, found = ~matches.truth.difficult, matches.best_ious() >= 0.5
    f1, threshold = curve(matches, 0.5).best_f1()
    return {
        "AP50": ap[50],
        "AP50_11pt": average_precision(matches, 0.5, eleven_point=True),
        **{f"AP{iou}": ap[iou] for iou in (60, 70, 75)},
        "AP50_95": float(np.mean(list(ap.values()))),
        "recall": mean(found[counted]),
        "raft_recall": mean(found[counted & matches.rafted]),
        "best_F1": f1,
        "best_F1_score": threshold,
    }


def within(boxes: np.ndarray, lengths: tuple[float, float]) -> np.ndarray:
    return (boxes[:, 2] >= lengths[0]) & (boxes[:, 2] < lengths[1])


def mean(values: np.ndarray) -> float:
    """The mean, or NaN where there is nothing to measure."""
    return float(values.mean()) if len(values) else float("nan")
