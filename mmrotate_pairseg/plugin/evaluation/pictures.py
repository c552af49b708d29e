"""The pictures that ``mim test --show-dir`` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.structures import DetDataSample
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmrotate.registry import HOOKS

from ...errors import PairSegError
from ...imagery import drawing
from ...imagery.rasters import read_image
from ..arrays import boxes_of, to_array, to_detections


@HOOKS.register_module()
class ShipPictureHook(Hook):
    """Draws each test image's detections, part maps and anchors side by side.

    ``draw``, ``show`` and ``wait_time`` are what mmrotate's test script sets. A relative
    ``test_out_dir`` is taken from the current folder.
    """

    def __init__(
        self,
        test_out_dir: str | None = None,
        min_score: float = 0.3,
        draw: bool = True,
        show: bool = False,
        wait_time: float = 0,
    ) -> None:
        if show:
            raise PairSegError("pictures are not shown in a window; use --show-dir FOLDER")
        self.folder = Path(test_out_dir) if draw and test_out_dir else None
        self.min_score = min_score

    def before_test(self, runner: Runner) -> None:
        getattr(runner.model, "module", runner.model).keep_part_maps = self.folder is not None

    def after_test_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any, outputs: Sequence[DetDataSample]
    ) -> None:
        if self.folder is None:
            return
        for sample in outputs:
            path = Path(sample.img_path)
            image, found = read_image(path), to_detections(sample.pred_instances)
            panels = [image.copy()]
            drawing.draw_detections(panels[0], found[found.scores >= self.min_score])
            if "part_maps" in sample:
                panels += [drawing.tint_parts(image, to_array(sample.part_maps)), image]
                drawing.draw_boxes(image, boxes_of(sample.anchors), drawing.YELLOW, 1)
            drawing.save_picture(self.folder / f"{path.stem}.jpg", np.hstack(panels))
