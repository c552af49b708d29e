"""The folder of a ``pairseg train`` run: which labels it learnt from, and what precedes it."""

import hashlib
import shutil
from itertools import count
from pathlib import Path

from ...files import write_atomically
from ...labels.dataset import LabelSet

CONFIG, MODEL, REPORT = "config.py", "model", "report.html"
_LAST_CHECKPOINT, _LABELS = "last_checkpoint", "labels.sha256"


def has_started(out: Path) -> bool:
    return (out / _LAST_CHECKPOINT).exists()


def note_labels(out: Path, found: LabelSet) -> None:
    write_atomically(out / _LABELS, _digest(found))


def labels_changed(out: Path, found: LabelSet) -> bool:
    """Whether the labels are no longer those that the run in ``out`` started with."""
    if (out / _LABELS).exists():
        return (out / _LABELS).read_text() != _digest(found)
    # Release 0.2.0 kept no digest. Copying a file in sets its ctime, whatever its mtime says.
    trained = (out / _LAST_CHECKPOINT).stat().st_mtime
    return any(record.source.stat().st_ctime > trained for record in found.records)


def set_aside(out: Path) -> Path:
    """Move the run into a new folder under ``out``. Its model stays in use until replaced."""
    aside = next(path for k in count(1) if not (path := out / f"earlier_{k}").exists())
    aside.mkdir()
    if (out / MODEL).is_dir():
        shutil.copytree(out / MODEL, aside / MODEL)
    (out / _LAST_CHECKPOINT).unlink()
    for pattern in ("best_*.pth", "epoch_*.pth", CONFIG, REPORT, _LABELS):
        for path in list(out.glob(pattern)):
            path.rename(aside / path.name)
    return aside


def _digest(found: LabelSet) -> str:
    """Of all that training sees but the pixels, for which each image's size in bytes stands."""
    digest = hashlib.sha256()
    for record in found.records:
        shapes = [(shape.name, shape.difficult) for shape in record.shapes]
        size = record.image.stat().st_size if record.image else None
        digest.update(ascii((record.name, size, shapes, record.boxes.round(1).tolist())).encode())
    for split, records in found.splits.items():
        digest.update(ascii((split, [record.name for record in records])).encode())
    return digest.hexdigest()
