"""Lets one function serve NumPy arrays in inference and torch tensors in training."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

Array = Any
"""A NumPy array or a torch tensor. What a function returns is of the kind that it was given."""


def library_of(array: Array) -> ModuleType:
    """``torch`` for a tensor and ``numpy`` for anything else, without importing torch."""
    return sys.modules["torch"] if type(array).__module__.startswith("torch") else np
