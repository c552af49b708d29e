"""Lining up any detector's files with the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import PairSegError
from ..geometry.detections import Detections
from ..labels import coco, yolo
from ..labels.classes import ClassMap
from ..labels.dataset import LabelSet, abridge, read_labels
from ..labels.dota import one_word
from ..labels.record import LabelledImage
from ..scoring.matching import Matches, Truth
from .pairing import Pairing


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
    """With no ``split``, one that holds all the predicted images is used."""
    labels = read_labels(labels_path)
    images = [record.location for record in labels.records]
    predictions = read_labels(predictions_path, scored=True, images=images)
    notes = _name_classes(predictions, labels)
    pairing = Pairing(labels, predictions, split)
    if pairing.split != split:
        notes.append(f"All predictions are for the split {pairing.split}, so only it is scored.")
    records = labels.select(pairing.split)
    if not pairing.found and pairing.unscored:
        raise PairSegError(
            f"no prediction is for a labelled image: the labels have {records[0].name},"
            f" the predictions {min(pairing.unscored)}"
        )
    if extra := pairing.unscored:
        notes.append(f"{len(extra)} predicted image(s), such as {min(extra)}, are not scored.")
    if absent := [record.name for record in records if record not in pairing.found]:
        notes.append(f"{len(absent)} image(s), such as {min(absent)}, have no predictions.")

    labelled = ClassMap(labels.classes, classes, merge)
    predicted = _merged(predictions, labels, classes, merge) if merge else labelled
    known, given = set(map(one_word, labelled.names)), set(map(one_word, predictions.classes))
    if not merge and given and known and not known & given:
        raise PairSegError(
            f"the labels have the classes {sorted(known)} but the predictions {sorted(given)};"
            " to score them as one, add --merge ship"
        )
    if not merge and known - given:
        notes.append(
            f"Never predicted, yet in the mean AP (see --classes): {sorted(known - given)}"
        )
    if not merge and not classes and known and given - known:
        notes.append(f"Predicted, but in no label, and so not scored: {sorted(given - known)}")
    if any(shape.score is None for record in predictions.records for shape in record.shapes):
        notes.append("Some predictions have no score, and are given 1.")
    left_out = [note for record in predictions.records if not record.layer for note in record.notes]
    warnings = labels.warnings() + predictions.notes + pairing.notes + left_out
    notes += abridge(warnings, 5).splitlines()

    truths = [_truth(record, labelled) for record in records]
    found = [
        Detections.join([_found(one, predicted) for one in pairing.found.get(record, [])])
        for record in records
    ]
    names, files = [record.name for record in records], [record.image for record in records]
    return Evaluation(Matches(truths, found), labelled.names, names, files, notes)


def _name_classes(predictions: LabelSet, labels: LabelSet) -> list[str]:
    """Replace predictions' class numbers by the labels' names for them; returns a note on it."""
    records = [record for record in predictions.records if record.numbered and record.shapes]
    if not records:
        return []
    numbers = {int(shape.name) for record in records for shape in record.shapes}
    lister = next((record for record in labels.records if record.class_ids), None)
    names = dict(lister.class_ids) if lister else {}
    in_yolo = lister is not None and lister.format == yolo.FORMAT
    if records[0].format != coco.RESULT_LIST:
        shifts = [0] if in_yolo else []
    elif lister is None and len(numbers) == len(labels.classes) == 1:
        names, shifts = {min(numbers): labels.classes[0]}, [0]
    else:  # Ultralytics' lists count from 1, though they once did from 0
        shifts = [-1, 0] if in_yolo else [0, -1, 1]
    for shift in shifts:
        if all(number + shift in names for number in numbers):
            for record in records:
                record.shapes = [replace(s, name=names[int(s.name) + shift]) for s in record.shapes]
            pairs = ", ".join(f"{number} as {names[number + shift]}" for number in sorted(numbers))
            return [f"Predicted class numbers are read from the labels: {pairs}."]
    return []


def _merged(
    predictions: LabelSet, labels: LabelSet, classes: Sequence[str] | None, merge: str
) -> ClassMap:
    """``classes`` picks among predictions too, unless they use none of the labels' names."""
    familiar = set(map(one_word, [*labels.classes, *(classes or []), merge]))
    if classes and familiar & set(map(one_word, predictions.classes)):
        return ClassMap([], [*classes, merge], merge)
    return ClassMap(predictions.classes, None, merge)


def _truth(record: LabelledImage, classes: ClassMap) -> Truth:
    rows, labels = classes.select(record)
    return Truth(
        record.boxes[rows], labels, np.array([record.shapes[k].difficult for k in rows], bool)
    )


def _found(record: LabelledImage, classes: ClassMap) -> Detections:
    rows, labels = classes.select(record)
    scores = np.array([1.0 if shape.score is None else shape.score for shape in record.shapes])
    return Detections(record.boxes[rows], scores[rows], labels)
