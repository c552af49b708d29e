"""The rows of a text label file, shared by the DOTA and YOLO readers."""

import re
from pathlib import Path

from .record import reading

Row = tuple[int, list[str]]
"""A line's number, from 1, and its fields."""

_HEADER = re.compile(r"\s*(#|(imagesource|gsd|acquisition dates?)\s*:)", re.IGNORECASE)


def read_rows(path: Path) -> list[Row]:
    """The lines that hold objects: not blank lines, ``#`` comments or DOTA's headers."""
    with reading(path):
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = enumerate(lines, start=1)
    return [
        (number, line.split()) for number, line in rows if line.strip() and not _HEADER.match(line)
    ]
