"""A folder of results that remembers where each came from, so that batches can resume."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..errors import PairSegError
from ..files import write_atomically

JOURNAL = ".pairseg-journal"


class OutputFolder:
    """Each line of the journal names an image, its stem here, its job and its files' digests."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path, self._overwrite = path, overwrite
        self._stems: dict[str, str] = {}
        self._jobs: dict[tuple[str, str], dict] = {}
        self._digests: dict[str, set[str]] = defaultdict(set)
        path.mkdir(parents=True, exist_ok=True)
        with (path / JOURNAL).open("a+", encoding="ascii") as journal:
            journal.seek(0)
            for line in journal:
                with suppress(json.JSONDecodeError):  # a line that a crash cut short
                    self._note(json.loads(line))

    def assign_stems(self, images: Sequence[Path]) -> dict[Path, str]:
        """Each image's own stem, or with a number added if another image has that here."""
        stems = {image: self._stems[str(image)] for image in images if str(image) in self._stems}
        taken = {stem.casefold() for stem in self._stems.values()}
        numbers: dict[str, count] = defaultdict(lambda: count(2))
        for numbered in (False, True):  # so that no added number takes a real image's stem
            for image in (image for image in images if image not in stems):
                stem = image.stem
                while numbered and stem.casefold() in taken:
                    stem = f"{image.stem}-{next(numbers[image.stem])}"
                if stem.casefold() not in taken:
                    stems[image] = stem
                    taken.add(stem.casefold())
        return stems

    def finished(self, image: Path, job: str) -> int | None:
        """The number of ships, if this very job was done and its files are still as written."""
        entry = self._jobs.get((str(image), job))
        if entry is None or self._overwrite:
            return None
        intact = all(self._digest_of(name) == digest for name, digest in entry["files"].items())
        return entry["ships"] if intact else None

    def save(
        self, image: Path, stem: str, job: str, ships: int, files: Mapping[str, bytes]
    ) -> None:
        """Write ``files``, keyed by what follows the stem, unless that would lose any work."""
        digests = {stem + ending: _digest(content) for ending, content in files.items()}
        for name, digest in digests.items():
            ours = {None, digest, *self._digests[name]}
            if not self._overwrite and self._digest_of(name) not in ours:
                raise PairSegError(
                    f"{self.path / name} was edited or made by something else, and is kept;"
                    " use --overwrite or another --out"
                )
        entry = dict(image=str(image), stem=stem, job=job, ships=ships, files=digests)
        with (self.path / JOURNAL).open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps(entry))
        self._note(entry)
        for ending, content in files.items():
            write_atomically(self.path / (stem + ending), content)

    def _note(self, entry: dict) -> None:
        self._stems[entry["image"]] = entry["stem"]
        self._jobs[entry["image"], entry["job"]] = entry
        for name, digest in entry["files"].items():
            self._digests[name].add(digest)

    def _digest_of(self, name: str) -> str | None:
        path = self.path / name
        return _digest(path.read_bytes()) if path.exists() else None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
