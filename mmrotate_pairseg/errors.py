"""The error that users are meant to read."""

import re


class PairSegError(Exception):
    """Bad input or a broken environment. The message names the cause and, if known, the remedy."""


class StackError(PairSegError, ImportError):
    """The training stack is missing or broken."""


def out_of_memory(error: BaseException) -> bool:
    """OpenCV, GDAL, ONNX Runtime and torch each say it in their own words, not by a type."""
    words = "out of memory|insufficient memory|(to|can't|cannot) allocate|bad_alloc"
    return isinstance(error, MemoryError) or bool(re.search(words, str(error), re.IGNORECASE))
