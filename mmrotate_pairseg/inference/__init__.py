"""From an image or a whole scene to ships. Only ``torch_runtime`` needs torch."""

from .detector import ShipDetector
from .ships import Ships

__all__ = ["ShipDetector", "Ships"]
