"""What Quad does between and after its two networks, whichever runtime runs them."""

from collections.abc import Callable, Mapping

import numpy as np

from .chips import take_steps
from .detections import Detections
from .overlaps import suppress
from .votes import sigmoid

Judge = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Takes (N, 5) anchors; returns their (N, C) class logits and (N, 5) steps."""


def merge_levels(levels: Mapping[int, Detections], max_length: float, max_iou: float) -> Detections:
    """Join the anchors found in an image and its reductions, keyed by the reduction's factor.

    An anchor over ``max_length`` in its own level's pixels is left to a coarser level.
    """
    found = []
    for factor, anchors in levels.items():
        if factor < max(levels):
            anchors = anchors[anchors.boxes[:, 2] <= max_length]
        boxes = anchors.boxes * [factor, factor, factor, factor, 1]
        found.append(Detections.unlabelled(boxes, anchors.scores))
    joined = Detections.join(found)
    return joined[suppress(joined.boxes, joined.scores, max_iou)]


def in_batches(judge: Judge, size: int) -> Judge:
    """The same judge, shown ``size`` anchors at a time, so that a crowd needs no more memory."""

    def batched(anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        verdicts = [judge(anchors[k : k + size]) for k in range(0, len(anchors), size)]
        logits, steps = zip(*verdicts, strict=True)
        return np.concatenate(logits), np.concatenate(steps)

    return batched


def refine(
    anchors: Detections,
    judge: Judge,
    rounds: int,
    anchor_weight: float,
    min_score: float,
    max_iou: float,
) -> Detections:
    """Score and move the anchors ``rounds`` times, dropping the weak and the doubled each time.

    The score is a geometric mean in which the anchor's own score has ``anchor_weight``.
    """
    found, priors = anchors, anchors.scores**anchor_weight
    for _ in range(rounds):
        if not len(found):
            break
        logits, steps = judge(found.boxes)
        scores = priors * sigmoid(logits.max(axis=1)) ** (1 - anchor_weight)
        found = Detections(take_steps(found.boxes, steps), scores, logits.argmax(axis=1))
        kept = np.flatnonzero(scores >= min_score)
        kept = kept[suppress(found.boxes[kept], scores[kept], max_iou)]
        found, priors = found[kept], priors[kept]
    return found
