"""The rows of a text label file, shared by the DOTA and YOLO readers."""

import re
from pathlib import Path
from typing import NamedTuple

from .record import reading

_HEADER = re.compile(r"\s*(#|(imagesource|gsd|acquisition dates?)\s*:)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w/])\d[\d.]*(?![\w/])")


class Row(NamedTuple):
    """A line's number, from 1, and its fields."""

    number: int
    fields: list[str]


def read_rows(path: Path) -> list[Row]:
    """The lines that hold objects: not blank lines, ``#`` comments or DOTA's headers."""
    with reading(path):
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    rows = enumerate(lines, start=1)
    return [
        Row(number, line.split())
        for number, line in rows
        if line.strip() and not _HEADER.match(line)
    ]


def is_prose(rows: list[Row]) -> bool:
    """Whether there is text, but no row with enough numbers for a box."""
    return bool(rows) and all(len(_NUMBER.findall(" ".join(row.fields))) < 4 for row in rows)
