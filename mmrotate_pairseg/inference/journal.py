"""The record, kept among a batch's results, of where each came from."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePath

from ..imagery.sources import Source, as_source, public_name, source_files
from ..labels.results import JOURNAL
from .decisions import Search


@dataclass(frozen=True)
class Entry:
    """One line of the journal: one search of one image.

    Attributes:
        image: its absolute path or its address. The file holds paths relative to itself.
        stem: what its results are called, less their endings; it may start with folders.
        version: the :func:`stamps` of the files that make up the image, its own first.
        settings: a digest of all else that decides the ships.
        files: the digest of each file that was written, by its path from the journal's folder.
    """

    image: str
    stem: str
    version: list[str]
    settings: str
    format: str | None
    ships: int
    files: dict[str, str]
    search: Search | None


def read_journal(folder: Path) -> Iterator[Entry]:
    """The entries, oldest first. A damaged line only means that its image is searched again."""
    with (folder / JOURNAL).open("a+b") as journal:
        journal.seek(0)
        for line in journal:
            with suppress(ValueError, TypeError, KeyError, AttributeError, RecursionError):
                yield _entry(json.loads(line), folder)


def append_entry(folder: Path, entry: Entry) -> None:
    stored = replace(entry, image=seen_from(folder, entry.image))
    with (folder / JOURNAL).open("a", encoding="ascii") as journal:
        journal.write("\n" + json.dumps(asdict(stored)))  # so a line cut short spoils no other


def seen_from(folder: Path, image: Source) -> str:
    """An image's path relative to a folder, or its address."""
    if isinstance(source := as_source(image), str):
        return public_name(source)
    try:
        return Path(os.path.relpath(source, folder)).as_posix()
    except ValueError:  # on another of Windows' drives
        return source.as_posix()


def image_version(image: Source) -> list[str]:
    if isinstance(image, str):
        return [digest(image.encode(errors="replace"))]
    try:
        return stamps(source_files(image))
    except Exception:  # reported when the image is read
        return [""]


def stamps(paths: Iterable[Path]) -> list[str]:
    """Each file's time of change and size, which moving it leaves as they are."""
    return [f"{status.st_mtime_ns}, {status.st_size}" for status in map(os.stat, paths)]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def digest_of(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.exists() else None


def _entry(line: dict, folder: Path) -> Entry:
    if "job" in line:  # as release 0.2.0 wrote it: the settings, and then the stamp in brackets
        version = re.findall(r"\((\d+, \d+)\)$", line["job"])
        line |= dict(version=version, settings=line["job"], format=None, search=None)
    stem, image = PurePath(line["stem"]), line["image"]
    if stem.anchor or ".." in stem.parts or not stem.name or not line["version"]:
        raise ValueError("not a line of ours")
    return Entry(
        image=image if isinstance(as_source(image), str) else os.path.normpath(folder / image),
        stem=line["stem"],
        version=[str(stamp) for stamp in line["version"]],
        settings=line["settings"],
        format=line["format"],
        ships=int(line["ships"]),
        files={name: str(value) for name, value in line["files"].items()},
        search=None if line["search"] is None else Search(**line["search"]),
    )
