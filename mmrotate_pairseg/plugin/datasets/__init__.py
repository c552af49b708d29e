"""Data sets and transforms."""

from .crops import ShipCrops
from .ship_dataset import GeneratedHarbours, ShipDataset
from .transforms import EnlargeSmall, GaussianSmooth, LoadShipImage

__all__ = [
    "EnlargeSmall",
    "GaussianSmooth",
    "GeneratedHarbours",
    "LoadShipImage",
    "ShipCrops",
    "ShipDataset",
]
