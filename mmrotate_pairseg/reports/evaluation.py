"""Lining up any detector's files with the labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..geometry.detections import Detections
from ..labels.classes import ClassMap
from ..labels.dataset import LabelSet, read_labels
from ..labels.dota import one_word
from ..labels.record import LabelledImage
from ..scoring.matching import Matches, Truth


@dataclass(frozen=True)
class Evaluation:
    """Matches, with each image's name and file (if any), and what a reader should know."""

    matches: Matches
    classes: tuple[str, ...]
    names: Sequence[str]
    images: Sequence[Path | None]
    notes: list[str] = field(default_factory=list)


def evaluate_files(
    labels_path: Path,
    predictions_path: Path,
    split: str | None,
    classes: Sequence[str] | None,
    merge: str | None,
) -> Evaluation:
    """Files pair up by the image's stem. With no ``split``, one that holds them all is used."""
    labels = read_labels(labels_path)
    images = [record.image for record in labels.records if record.image]
    predictions = read_labels(predictions_path, scored=True, images=images)
    by_stem, notes = _by_stem(predictions), []
    if split is None and (split := _covering_split(labels, set(by_stem))):
        notes.append(f"All predictions are for the split {split}, so only it is scored.")
    records = labels.select(split)
    stems = Counter(record.stem for record in records)
    if twins := [stem for stem, count in stems.items() if count > 1]:
        raise PairSegError(f"{labels_path}: several images are called {twins[0]}; choose a --split")
    if not stems.keys() & by_stem.keys():
        raise PairSegError(
            f"no prediction is for a labelled image: the labels have {records[0].stem},"
            f" the predictions {next(iter(by_stem))}"
        )
    if extra := by_stem.keys() - stems.keys():
        notes.append(f"{len(extra)} predicted image(s), such as {min(extra)}, are not scored.")
    if absent := stems.keys() - by_stem.keys():
        notes.append(f"{len(absent)} image(s), such as {min(absent)}, have no predictions.")

    labelled = ClassMap(labels.classes, classes, merge)
    predicted = ClassMap(predictions.classes, None, merge) if merge else labelled
    known, said = set(map(one_word, labelled.names)), set(map(one_word, predictions.classes))
    if not merge and said and known and not known & said:
        raise PairSegError(
            f"the labels have the classes {sorted(known)} but the predictions {sorted(said)};"
            " to score them as one, add --merge ship"
        )
    if not merge and known - said:
        notes.append(f"Never predicted, yet in the mean AP (see --classes): {sorted(known - said)}")
    if any(shape.score is None for record in predictions.records for shape in record.shapes):
        notes.append("Some predictions have no score, and are given 1.")
    truths = [_truth(record, labelled) for record in records]
    found = [
        Detections.join([_found(r, predicted) for r in by_stem.get(stem, [])]) for stem in stems
    ]
    files = [record.image for record in records]
    return Evaluation(Matches(truths, found), labelled.names, list(stems), files, notes)


def _by_stem(predictions: LabelSet) -> dict[str, list[LabelledImage]]:
    groups: dict[str, list[LabelledImage]] = defaultdict(list)
    for record in predictions.records:
        group = groups[record.stem]
        if group and not (record.shares_file and group[0].shares_file):
            raise PairSegError(f"{group[0].source} and {record.source} are for one image; keep one")
        group.append(record)
    return groups


def _covering_split(labels: LabelSet, stems: set[str]) -> str | None:
    covering = [name for name, rs in labels.splits.items() if stems <= {r.stem for r in rs}]
    return min(covering, key=lambda name: len(labels.splits[name]), default=None)


def _truth(record: LabelledImage, classes: ClassMap) -> Truth:
    rows, labels = classes.select(record)
    return Truth(
        record.boxes[rows], labels, np.array([record.shapes[k].difficult for k in rows], bool)
    )


def _found(record: LabelledImage, classes: ClassMap) -> Detections:
    rows, labels = classes.select(record)
    scores = np.array([1.0 if shape.score is None else shape.score for shape in record.shapes])
    return Detections(record.boxes[rows], scores[rows], labels)
