"""Ships as rotated boxes in satellite images. Importing this package does not import torch."""

from typing import TYPE_CHECKING, Any

from .errors import PairSegError

if TYPE_CHECKING:
    from .inference import ShipDetector, Ships

__version__ = "0.2.0"
__all__ = ["PairSegError", "ShipDetector", "Ships"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import inference

    return getattr(inference, name)
