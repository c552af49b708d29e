"""CSV files, as programs write them and as spreadsheets save them again."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

_DELIMITERS = ",;\t|"
_MAX_FIELD = 1 << 30
_LINES_TO_HEADER = 20
_SUMMARY = re.compile(r"((sub|grand )?totals?|sum|average|mean)?:?", re.IGNORECASE)  # or empty
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def read_table(
    path: Path, landmarks: Collection[str], numeric: Collection[str]
) -> dict[str, list[str]] | None:
    """A table's columns by lower-case name, or None if its header has none of the ``landmarks``.

    Titles, empty rows and totals are skipped. The ``numeric`` columns get decimal points.
    """
    stream = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")
    csv.field_size_limit(_MAX_FIELD)  # an outline as WKT soon passes the default of 128 kB
    if (start := _find_header(stream, landmarks)) is None:
        return None
    header, delimiter = start
    reader, rows = csv.reader(stream, delimiter=delimiter, skipinitialspace=True), []
    for row in reader:
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise ValueError(f"row {reader.line_num} under the header has more cells than it")
        if not _SUMMARY.fullmatch(next(filter(None, cells), "")):
            rows.append(cells + [""] * (len(header) - len(cells)))
    columns = {name: [row[k] for row in rows] for k, name in enumerate(header) if name}
    for name in {*landmarks, *numeric}:
        if header.count(name) > 1:
            raise ValueError(f"two columns are called {name}")
    numbers = [name for name in columns if name in numeric]
    if _has_decimal_commas([cell for name in numbers for cell in columns[name]]):
        for name in numbers:
            columns[name] = [cell.replace(",", ".") for cell in columns[name]]
    return columns


def _find_header(stream: io.StringIO, landmarks: Collection[str]) -> tuple[list[str], str] | None:
    """The column names and the delimiter, leaving the stream at the first row."""
    for _ in range(_LINES_TO_HEADER):
        line = stream.readline()
        delimiter = max(_DELIMITERS, key=line.count)
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        header = [cell.strip().lower() for cell in cells]
        if any(name in landmarks for name in header):
            return header, delimiter
    return None


def _has_decimal_commas(cells: list[str]) -> bool:
    with_comma = [cell for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    if not with_comma:
        return False
    with_point = any(map(_DECIMAL_POINT.fullmatch, cells))
    if with_point or all(map(_THOUSANDS.fullmatch, with_comma)):
        raise ValueError(
            f"the comma in {with_comma[0]} may mark decimals or thousands;"
            " save the numbers with no thousands separator"
        )
    return True
