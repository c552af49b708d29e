"""What the paper's baselines need beyond mmdet and mmrotate."""

from .iou_loss import PortableIoULoss
from .rdfpn import (
    AngleRuleOverlaps,
    DenseFPN,
    MultiAngleAnchorGenerator,
    MultiShapeRoIExtractor,
    UnsharedRPNHead,
)
from .ssd import ShipSSDHead

__all__ = [
    "AngleRuleOverlaps",
    "DenseFPN",
    "MultiAngleAnchorGenerator",
    "MultiShapeRoIExtractor",
    "PortableIoULoss",
    "ShipSSDHead",
    "UnsharedRPNHead",
]
