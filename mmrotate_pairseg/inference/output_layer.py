"""One vector layer for a whole batch.

Each image's ships go as GeoJSON into a hidden ``OutputFolder`` beside the layer, which is how the
batch resumes. The layer is put together from those at the end.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import PairSegError, import_extra
from ..files import write_atomically, write_together
from .journal import Entry, digest, seen_from
from .layer_formats import FIELDS, LAYER_FORMATS, Layer
from .naming import file_name
from .output_folder import OutputFolder, check_ours

_RECORD = "layer.json"  # the images that the layer holds, their stems, and its files' digests


def is_layer(out: Path) -> bool:
    return out.suffix.lower() in LAYER_FORMATS and not out.is_dir()


class OutputLayer:
    """Like a folder of results, it keeps the images of earlier batches, unless ``overwrite``."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self._path, self._overwrite = path.parent.resolve() / path.name, overwrite
        self._format = LAYER_FORMATS[path.suffix.lower()]
        for module in self._format.modules:
            import_extra(module, f"writing {path.name}")
        hidden = self._path.with_name(file_name(f".{path.name}", ".pairseg"))
        self._held: list[str] = []
        self._digests: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):  # then no file counts as ours
            record = json.loads((hidden / _RECORD).read_bytes())
            self._held, self._digests = list(record["stems"]), dict(record["digests"])
        if overwrite or not path.exists():
            self._held = []
        self._check({path.suffix.lower(), *self._digests}, {})  # now, not after a long search
        self.parts = OutputFolder(hidden, overwrite, pictures=f"../{path.stem}.pictures/")

    def write(self, stems: Iterable[str]) -> Layer:
        """Write the ships of the images with these stems, and of those that it held before."""
        latest = self.parts.latest()
        stems = [stem for stem in dict.fromkeys([*self._held, *stems]) if stem in latest]
        layer = self._gather([latest[stem] for stem in stems])
        contents = self._format.write(layer)
        digests = {suffix: digest(content) for suffix, content in contents.items()}
        self._check(contents, digests)
        # Until all files are replaced, the old ones and the new ones both count as ours.
        both = {suffix: [*self._digests.get(suffix, []), new] for suffix, new in digests.items()}
        record = dict(images=list(layer.searches), stems=stems, digests=both)
        write_atomically(self.parts.path / _RECORD, json.dumps(record))
        files = {self._file(suffix): content for suffix, content in contents.items()}
        files[self._path] = files.pop(self._path)  # last, as the one that readers start from
        write_together(files)
        if ".shp" in contents:  # a GIS's index of the former shapes
            self._file(".qix").unlink(missing_ok=True)
        return layer

    def _check(self, suffixes: Iterable[str], new: dict[str, str]) -> None:
        """Raise an error if writing these files would lose someone's work."""
        if os.path.exists(f"{self._path}-wal"):  # where SQLite keeps edits until it is closed
            raise PairSegError(f"{self._path} is open in another program, and is kept; close it")
        for suffix in [] if self._overwrite else suffixes:
            check_ours(self._file(suffix), [*self._digests.get(suffix, []), new.get(suffix)])

    def _file(self, suffix: str) -> Path:
        return self._path if suffix == self._path.suffix.lower() else self._path.with_suffix(suffix)

    def _gather(self, entries: Iterable[Entry]) -> Layer:
        features, searches, ids = [], {}, Counter[str]()
        for entry in entries:
            part = json.loads((self.parts.path / file_name(entry.stem, ".geojson")).read_bytes())
            source = seen_from(self._path.parent, entry.image)
            source = source.encode(errors="backslashreplace").decode()  # a name may not be UTF-8
            searches[source] = part["search"]
            for feature in part["features"]:
                ship = feature["properties"] | dict(source=source, time=part["search"]["time"])
                ids[name := _ship_id(ship)] += 1
                ship["id"] = name if ids[name] == 1 else f"{name}-{ids[name]}"
                features.append(feature | {"properties": {key: ship.get(key) for key in FIELDS}})
        return Layer(features, searches)


def _ship_id(ship: dict) -> str:
    """The same in any batch and folder. It starts with a letter, or it might read as a number."""
    image = ship["source"].rpartition("/")[2]
    return "s" + digest(f"{image} {ship['time']} {ship['cx']:.0f} {ship['cy']:.0f}".encode())[:12]
