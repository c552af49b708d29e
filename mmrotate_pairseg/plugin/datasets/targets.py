"""The last step of a training pipeline: the targets of a detector's maps, made in the loader."""

import numpy as np
from mmcv.transforms import BaseTransform
from mmdet.structures import DetDataSample
from mmengine.structures import PixelData
from mmrotate.registry import TRANSFORMS

from ...geometry.cell_targets import cell_targets
from ...geometry.parts import label_parts
from ..arrays import boxes_of, to_truth


class _Targets(BaseTransform):
    """Follows ``PackDetInputs``, and gives the sample its maps as ``gt_cells``.

    They stay NumPy arrays, so that a whole batch's go to the device at once.
    """

    def transform(self, results: dict) -> dict:
        results["data_samples"].gt_cells = self.of(results["data_samples"])
        return results

    def of(self, sample: DetDataSample) -> PixelData:
        """The sample's maps. They are made now, more slowly, if its pipeline lacks this step."""
        if "gt_cells" in sample:
            return sample.gt_cells
        return PixelData(**self.make(sample))

    def make(self, sample: DetDataSample) -> dict[str, np.ndarray]:
        raise NotImplementedError


@TRANSFORMS.register_module()
class VoteTargets(_Targets):
    """Quad's ``CellTargets``, and ``labelled_from``: how short a ship may lack a label there."""

    def __init__(self, stride: int = 4) -> None:
        self.stride = stride

    def make(self, sample: DetDataSample) -> dict[str, np.ndarray]:
        truth = to_truth(sample.gt_instances, sample.ignored_instances)
        height, width = (-(-side // self.stride) for side in sample.img_shape[:2])
        targets = cell_targets(truth.boxes, truth.difficult, (height, width), self.stride)
        return dict(targets._asdict(), labelled_from=np.zeros((1, height, width), np.float32))


@TRANSFORMS.register_module()
class PartTargets(_Targets):
    """The paper's ``parts``: 1 to 4 on a ship, 0 off the ships, and -1 on a difficult one.

    They follow real shapes where the sample has ``masks``, and else the boxes.
    """

    def make(self, sample: DetDataSample) -> dict[str, np.ndarray]:
        ships, shape = sample.gt_instances, sample.img_shape[:2]
        masks = ships.masks.to_ndarray() if "masks" in ships else None
        parts = label_parts(boxes_of(ships), shape, masks=masks)[1] + 1
        difficult = label_parts(boxes_of(sample.ignored_instances), shape)[0] >= 0
        parts[difficult & (parts == 0)] = -1
        return dict(parts=parts[None])
