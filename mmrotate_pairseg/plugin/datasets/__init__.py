"""Data sets and transforms."""

from .collate import collate_crops
from .crops import ShipCrops
from .ship_dataset import GeneratedHarbours, ShipDataset
from .targets import PartTargets, VoteTargets
from .transforms import EnlargeSmall, GaussianSmooth, LoadShipImage

__all__ = [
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
