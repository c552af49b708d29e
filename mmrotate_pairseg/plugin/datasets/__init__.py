"""Data sets and transforms."""

from .crops import ShipCrops
from .ship_dataset import GeneratedHarbours, ShipDataset
from .transforms import GaussianSmooth, LoadShipImage

__all__ = ["GaussianSmooth", "GeneratedHarbours", "LoadShipImage", "ShipCrops", "ShipDataset"]
