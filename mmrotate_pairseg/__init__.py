"""Ships as rotated boxes in satellite images. Importing this package does not import torch."""

import os
from typing import TYPE_CHECKING, Any

from .errors import PairSegError

if TYPE_CHECKING:
    from .inference import ShipDetector, Ships

__version__ = "0.3.0"
__all__ = ["PairSegError", "ShipDetector", "Ships"]

# ONNX Runtime reports to its makers unless it finds this when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import inference

    return getattr(inference, name)
