"""DOTA Task 1 submissions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.evaluator import BaseMetric
from mmrotate.registry import METRICS

from ...files import write_atomically
from ...labels.dota import SUBMISSION_PREFIX, format_corners, one_word
from ..arrays import to_detections


@METRICS.register_module()
class DotaSubmission(BaseMetric):
    """Writes ``Task1_CLASS.txt`` into ``folder``: original names and pixels, unrounded scores."""

    default_prefix = "submission"

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = Path(folder)

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            self.results.append(
                (Path(sample["img_path"]).stem, to_detections(sample["pred_instances"]))
            )

    def compute_metrics(self, results: list) -> dict[str, int]:
        for label, name in enumerate(self.dataset_meta["classes"]):
            lines = []
            for stem, found in results:
                own = found[found.labels == label]
                rows = zip(own.scores.tolist(), format_corners(own.boxes), strict=True)
                lines += [f"{stem} {score} {corners}\n" for score, corners in rows]
            write_atomically(
                self.folder / f"{SUBMISSION_PREFIX}{one_word(name)}.txt", "".join(lines)
            )
        return {"detections": sum(len(found) for _, found in results)}
