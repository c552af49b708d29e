"""A folder of results that remembers where each came from, so that batches can resume."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import PairSegError
from ..files import write_together
from .journal import Entry, append_entry, digest, digest_of, read_journal
from .naming import choose_stems, file_name
from .outputs import PICTURE_ENDING


class OutputFolder:
    """``pictures`` starts the path of each picture, if they are to lie elsewhere."""

    def __init__(self, path: Path, overwrite: bool, pictures: str = "") -> None:
        path.mkdir(parents=True, exist_ok=True)
        self.path, self._overwrite, self._pictures = path.resolve(), overwrite, pictures
        self._history: dict[str, list[Entry]] = defaultdict(list)
        for entry in read_journal(self.path):
            self._history[entry.stem].append(entry)

    def latest(self) -> dict[str, Entry]:
        """The last search of each image, by its stem."""
        return {stem: entries[-1] for stem, entries in self._history.items() if entries}

    def assign_stems(self, versions: Mapping[str, list[str]]) -> dict[str, str]:
        """A stem for each image, given with its version. It keeps its stem, also if it has moved.

        An image has moved if one of the same name, time and size is no longer where it was.
        """
        latest = self.latest().values()
        stems = {entry.image: entry.stem for entry in latest}
        gone = defaultdict(list)
        for entry in reversed(latest):
            if entry.image not in versions and not os.path.exists(entry.image):
                gone[os.path.basename(entry.image), entry.version[0]].append(entry)
        for image, version in versions.items():
            if image not in stems and (former := gone[os.path.basename(image), version[0]]):
                stems[image] = former.pop().stem
        stems |= choose_stems([image for image in versions if image not in stems], stems)
        return {image: stems[image] for image in versions}

    def finished(self, wanted: Entry, draw: bool) -> Entry | None:
        """The entry of this very search, if it was done and its files are still as written."""
        for entry in [] if self._overwrite else reversed(self._history[wanted.stem]):
            same = replace(entry, ships=0, files={}, search=None) == wanted
            drawn = self._name(wanted.stem, PICTURE_ENDING) in entry.files
            if same and (drawn or not draw) and all(self._intact(entry, n) for n in entry.files):
                return entry
        return None

    def save(self, entry: Entry, contents: Mapping[str, bytes]) -> None:
        """Write ``contents``, keyed by what follows the stem, unless that would lose any work."""
        files = {self._name(entry.stem, ending): content for ending, content in contents.items()}
        entry = replace(entry, files={name: digest(content) for name, content in files.items()})
        history = self._history[entry.stem]
        for name in [] if self._overwrite else files:
            check_ours(self.path / name, [each.files.get(name) for each in (*history, entry)])
        append_entry(self.path, entry)
        write_together({self.path / name: content for name, content in files.items()})
        for earlier in history:
            self._remove_stale(earlier, entry)
        history.append(entry)

    def _remove_stale(self, earlier: Entry, entry: Entry) -> None:
        """Remove results of the image as it was, and a picture of other ships, unless edited."""
        changed = (earlier.image, earlier.version) != (entry.image, entry.version)
        for name in earlier.files.keys() - entry.files.keys():
            other_ships = name.endswith(PICTURE_ENDING) and earlier.settings != entry.settings
            if (changed or other_ships) and self._intact(earlier, name):
                (self.path / name).unlink()

    def _name(self, stem: str, ending: str) -> str:
        return (self._pictures if ending == PICTURE_ENDING else "") + file_name(stem, ending)

    def _intact(self, entry: Entry, name: str) -> bool:
        return digest_of(self.path / name) == entry.files[name]


def check_ours(path: Path, digests: Collection[str | None]) -> None:
    """Raise an error if the file exists, and is none of those that we wrote or would write."""
    if (found := digest_of(path)) is not None and found not in digests:
        raise PairSegError(
            f"{path} was edited or made by something else, and is kept;"
            " use --overwrite or another --out"
        )
