"""Data sets and transforms."""

from .collate import BatchTargets, collate_crops
from .crops import ShipCrops
from .ship_dataset import GeneratedHarbours, ShipDataset
from .targets import PartTargets, VoteTargets
from .transforms import EnlargeSmall, GaussianSmooth, LoadShipImage

__all__ = [
    "BatchTargets",
    "EnlargeSmall",
    "GaussianSmooth",
    "GeneratedHarbours",
    "LoadShipImage",
    "PartTargets",
    "ShipCrops",
    "ShipDataset",
    "VoteTargets",
    "collate_crops",
]
