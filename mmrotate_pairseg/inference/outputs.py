"""One image's ships as the text of each output format."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict

from ..labels.dota import format_dota
from ..labels.labelme import format_labelme
from ..labels.record import Shape
from .ships import Ships

PICTURE_ENDING = ".ships.jpg"


def to_json(ships: Ships, image: str) -> str:
    width, height = ships.size
    content = dict(image=image, width=width, height=height, **_search(ships), ships=ships.rows())
    return json.dumps(content) + "\n"


def to_geojson(ships: Ships, image: str) -> str:
    """RFC 7946. With no georeference each geometry is null, and only the pixel fields remain."""
    head = dict(type="FeatureCollection", image=image, **_search(ships))
    return json.dumps(head | ships.__geo_interface__) + "\n"


def to_csv(ships: Ships, image: str) -> str:
    columns = ships.columns()
    return format_csv([list(columns), *zip(*columns.values(), strict=True)])


def to_dota(ships: Ships, image: str) -> str:
    return format_dota(ships.boxes, ships.names, (f"{score:.6f}" for score in ships.scores))


def to_labelme(ships: Ships, image: str) -> str:
    rows = zip(ships.names, ships.corners, ships.scores.round(4).tolist(), strict=True)
    shapes = [Shape(name, (corners,), score=score) for name, corners, score in rows]
    content = json.loads(format_labelme(shapes, image, ships.size))
    return json.dumps(content | _search(ships), indent=1)


FORMATS: dict[str, tuple[str, Callable[[Ships, str], str]]] = {
    "geojson": (".geojson", to_geojson),
    "dota": (".txt", to_dota),
    "csv": (".csv", to_csv),
    "json": (".json", to_json),
    "labelme": (".json", to_labelme),
}
"""Each format's extension, and its writer, which takes the image's path as seen from the file."""


def format_csv(rows: Iterable[Sequence]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r'")) else value


def _search(ships: Ships) -> dict:
    return {} if ships.search is None else {"search": asdict(ships.search)}
