"""The metric, and the pictures that ``--show-dir`` writes."""

from .augmentation import ShipTTAModel
from .metric import ShipMetric
from .pictures import ShipPictureHook
from .refinement import ChipRefinementHook
from .submission import DotaSubmission

__all__ = ["ChipRefinementHook", "DotaSubmission", "ShipMetric", "ShipPictureHook", "ShipTTAModel"]
