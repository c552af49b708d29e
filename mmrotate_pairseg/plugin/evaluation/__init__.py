"""The metric, and the pictures that ``--show-dir`` writes."""

from .metric import ShipMetric
from .pictures import ShipPictureHook
from .submission import DotaSubmission

__all__ = ["DotaSubmission", "ShipMetric", "ShipPictureHook"]
