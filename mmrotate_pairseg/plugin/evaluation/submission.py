"""DOTA Task 1 submissions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmengine.evaluator import BaseMetric
from mmrotate.registry import METRICS

from ...labels.submission import join_tiles, write_submission
from ..arrays import to_detections


@METRICS.register_module()
class DotaSubmission(BaseMetric):
    """Writes ``Task1_CLASS.txt`` into ``folder``, and a zip of them, with unrounded scores.

    Args:
        merge_tiles: put tiles named like ``P0001__1024__824___0`` back into their scenes.
    """

    default_prefix = "submission"

    def __init__(self, folder: str, merge_tiles: bool = True) -> None:
        super().__init__()
        self.folder, self.merge_tiles = Path(folder), merge_tiles

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            self.results.append((Path(sample["img_path"]), to_detections(sample["pred_instances"])))

    def compute_metrics(self, results: list) -> dict[str, int]:
        found = join_tiles(dict(results)) if self.merge_tiles else dict(results)
        write_submission(self.folder, found, self.dataset_meta["classes"])
        return {"detections": sum(map(len, found.values()))}
