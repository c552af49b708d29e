"""What the paper's baselines need beyond mmdet and mmrotate."""

from .angle_coder import BatchedPSCCoder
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
    "BatchedPSCCoder",
    "DenseFPN",
    "MultiAngleAnchorGenerator",
    "MultiShapeRoIExtractor",
    "PortableIoULoss",
    "ShipSSDHead",
    "UnsharedRPNHead",
]
