"""SSD's head, made to test."""

from mmdet.models import SSDHead
from mmrotate.registry import MODELS


@MODELS.register_module()
class ShipSSDHead(SSDHead):
    """mmdet's dense heads look at ``loss_cls`` when they predict, and ``SSDHead`` has none."""

    loss_cls = None
