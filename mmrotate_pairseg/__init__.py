"""Ships as rotated boxes in satellite images. Importing this package does not import torch."""

__version__ = "0.1.0"
