"""The error that users are meant to read."""

import re
from importlib import import_module
from types import ModuleType


class PairSegError(Exception):
    """Bad input or a broken environment. The message names the cause and, if known, the remedy."""


class StackError(PairSegError, ImportError):
    """The training stack is missing or broken."""


class MissingExtraError(PairSegError, ImportError):
    """A library that a plain installation leaves out is needed."""


def import_extra(module: str, purpose: str, extra: str = "geo") -> ModuleType:
    """Import a module that one of the package's extras brings, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module} ({error}); run: pip install 'mmrotate_pairseg[{extra}]'"
        ) from error


def out_of_memory(error: BaseException) -> bool:
    """OpenCV, GDAL, ONNX Runtime and torch each say it in their own words, not by a type."""
    words = "out of memory|insufficient memory|(to|can't|cannot) allocate|bad_alloc"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))
