"""An angle code for RTMDet-R with no jump at a quarter turn."""

from mmrotate.models.task_modules import PSCCoder
from mmrotate.registry import TASK_UTILS
from torch import Tensor


@TASK_UTILS.register_module()
class BatchedPSCCoder(PSCCoder):
    """mmrotate's phase-shifting coder, for RTMDet-R's head, which decodes a whole batch at once.

    Only ``loss_angle`` trains the code, since the angle's gradient is unbounded near a code of 0.
    """

    def decode(self, angle_preds: Tensor, keepdim: bool = False) -> Tensor:
        codes = angle_preds.detach().float().reshape(-1, self.encode_size)
        angles = super().decode(codes, keepdim)
        return angles.reshape(*angle_preds.shape[:-1], *angles.shape[1:])
