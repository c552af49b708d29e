"""The metric, and the pictures that ``--show-dir`` writes."""

from .metric import ShipMetric
from .pictures import ShipPictureHook

__all__ = ["ShipMetric", "ShipPictureHook"]
