"""The chip stages: they score and move the anchors of several images, in shared batches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..geometry.chips import ChipCutter, ChipLayout
from ..geometry.deltas import apply_deltas
from ..geometry.detections import Detections
from ..geometry.overlaps import suppress
from ..geometry.votes import sigmoid
from .networks import ChipOutputs, Networks, spread

STAGES = {"screen": "screen_head", "rcnn": "roi_head"}
"""In order: each stage's name in ``test_cfg`` and ``train_cfg``, and its head's in the model."""

_MIN_BATCH = 2  # chips; fewer are not worth another thread


@dataclass(frozen=True)
class Stage:
    """A chip stage, with the settings that it has in ``test_cfg``.

    Attributes:
        rounds: how often it moves each box.
        anchor_weight: its score is a geometric mean, in which the score that a box came with has
            this weight, and the stage's own the rest.
        min_score, max_iou: after each round, weaker boxes and doubles are dropped.
        max_inside: so is a box of which more than this share lies in a better one.
        min_length: shorter boxes, in pixels, pass the stage by.
        min_move: a box whose deltas add up to less than this has settled, and gets no more rounds.
        later_step: under 1, every second round sees the ship from its other end, and rounds after
            the first move a box by only this share of their deltas. That averages two opinions.
        quality_weight: the exponent of the box's predicted quality in the final score. Keep it
            small: enough to rank exact boxes first, but not to push small boats under a threshold.
        keep_labels: whether boxes keep the classes that they came with.
    """

    name: str
    layout: ChipLayout
    rounds: int
    anchor_weight: float
    min_score: float
    max_iou: float
    max_inside: float = 1
    min_length: float = 0
    min_move: float = 0
    later_step: float = 1
    quality_weight: float = 0
    keep_labels: bool = False


def stages_of(model: dict) -> list[Stage]:
    """The chip stages in the ``model`` section of a config."""
    stages = []
    for name, head in STAGES.items():
        if model.get(head):
            layout = {k: v for k, v in model[head]["bbox_roi_extractor"].items() if k != "type"}
            stages.append(Stage(name, ChipLayout(**layout), **model["test_cfg"][name]))
    return stages


@dataclass(frozen=True, eq=False)
class _Candidates:
    """The boxes of all images.

    ``entry_scores`` are those with which they entered the current stage, ``bonus`` is their
    quality's factor in the final score, and ``due`` flags those that get the next round.
    """

    images: np.ndarray
    boxes: np.ndarray
    labels: np.ndarray
    scores: np.ndarray
    entry_scores: np.ndarray
    bonus: np.ndarray
    due: np.ndarray

    def select(self, rows: np.ndarray) -> "_Candidates":
        return _Candidates(**{name: values[rows] for name, values in vars(self).items()})


class Refiner:
    """Runs ``stages`` in turn. ``fill`` is the BGR colour of a chip beyond its image's edge."""

    def __init__(self, stages: Sequence[Stage], networks: Networks, fill: Sequence[int]) -> None:
        self._stages, self._networks, self._fill = stages, networks, fill

    def hopeless_below(self, score: float) -> float:
        """The anchor score under which even perfect chips leave any box short of ``score``."""
        return _hopeless_below(score, self._stages, np.array([np.inf]))[0]

    def __call__(
        self,
        images: Sequence[np.ndarray],
        anchors: Sequence[Detections],
        score: float = 0,
        threads: int = 1,
    ) -> list[Detections]:
        """Each image's ships, best first. No work is spent on what is far under ``score``."""
        cutters = [ChipCutter(image, self._fill) for image in images]
        joined = Detections.join(anchors)
        owners = np.repeat(np.arange(len(images)), [len(own) for own in anchors])
        ones = np.ones(len(joined))
        found = _Candidates(
            owners, joined.boxes, joined.labels, joined.scores, ones, ones, ones > 0
        )
        for done, stage in enumerate(self._stages):
            floors = _hopeless_below(score, self._stages[done:], found.boxes[:, 2])
            found = found.select(found.scores >= floors)
            due = found.boxes[:, 2] >= stage.min_length
            found = replace(found, entry_scores=found.scores.copy(), due=due)
            for number in range(stage.rounds):
                rows = np.flatnonzero(found.due)
                if not len(rows):
                    break
                if stage.later_step < 1 and number % 2:
                    found.boxes[rows, 4] += np.pi
                outputs = self._run(stage, cutters, found.select(rows), threads)
                if number:
                    outputs = outputs._replace(deltas=outputs.deltas * stage.later_step)
                _update(found, rows, outputs, stage)
                found = found.select(found.scores >= max(stage.min_score, score / 2))
                ranks = found.scores * found.bonus
                kept = suppress(found.boxes, ranks, stage.max_iou, stage.max_inside, found.images)
                found = found.select(kept)
        ships = Detections(found.boxes, found.scores * found.bonus, found.labels)
        return [ships[found.images == image] for image in range(len(images))]

    def _run(
        self, stage: Stage, cutters: Sequence[ChipCutter], found: _Candidates, threads: int
    ) -> ChipOutputs:
        def run_batch(rows: np.ndarray) -> ChipOutputs:
            boxes, images = found.boxes[rows], found.images[rows]
            chips = np.empty((len(rows), *stage.layout.full_size[::-1], 3), np.uint8)
            for image in set(images.tolist()):
                chips[images == image] = cutters[image](boxes[images == image], stage.layout)
            aspects = (boxes[:, 2] / boxes[:, 3]).astype(np.float32)
            return self._networks.refine(stage.name, chips, aspects)

        count = len(found.boxes)
        batches = max(-(-count // self._networks.batch_chips), min(threads, count // _MIN_BATCH), 1)
        results = spread(run_batch, np.array_split(np.arange(count), batches), threads)
        columns = zip(*results, strict=True)
        return ChipOutputs(*(np.concatenate(parts) for parts in columns if parts[0] is not None))


def _hopeless_below(score: float, stages: Sequence[Stage], lengths: np.ndarray) -> np.ndarray:
    """For boxes of these lengths. The more stages a box has before it, the more it can gain."""
    weights = np.ones(len(lengths))
    for stage in stages:
        if stage.rounds:
            weights[lengths >= stage.min_length] *= stage.anchor_weight
    return np.minimum(score ** (1 / weights.clip(1e-6)), 0.99)


def _update(found: _Candidates, rows: np.ndarray, outputs: ChipOutputs, stage: Stage) -> None:
    own_scores = sigmoid(outputs.logits.max(axis=1)) ** (1 - stage.anchor_weight)
    found.scores[rows] = found.entry_scores[rows] ** stage.anchor_weight * own_scores
    found.boxes[rows] = apply_deltas(found.boxes[rows], outputs.deltas)
    found.due[rows] = np.abs(outputs.deltas).sum(axis=1) >= stage.min_move
    if not stage.keep_labels:
        found.labels[rows] = outputs.logits.argmax(axis=1)
    if outputs.quality is not None:
        found.bonus[rows] = sigmoid(outputs.quality) ** stage.quality_weight
