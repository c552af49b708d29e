"""Many images to many result files: what is left to do, and what to tell the user."""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from .. import __version__
from ..errors import PairSegError
from ..imagery.sources import Source, images_among, public_name, source_stem
from ..labels.layout import walk
from ..model_folder import MANIFEST, find_model
from .journal import Entry, digest, image_version, seen_from, stamps
from .output_folder import OutputFolder
from .outputs import PICTURE_ENDING
from .workers import Job, Task, load_detector, run_here, run_on_cluster

_MAX_REMARKS = 30


@dataclass
class Summary:
    """``stems`` are those of the images that have results, in the batch's order."""

    stems: list[str] = field(default_factory=list)
    resumed: int = 0
    ships: int = 0
    failed: int = 0
    left_out: Counter[str] = field(default_factory=Counter)


def find_images(inputs: Sequence[Source]) -> list[Source]:
    """The files, products and addresses given, and those anywhere under the folders given."""
    images: dict[str, Source] = {}
    for source in inputs:
        found: Sequence[Source] = [source]
        if isinstance(source, Path) and source.is_dir():
            files = (file for file in walk(source) if not file.name.endswith(PICTURE_ENDING))
            found = _without_unpacked(images_among(files))
        if not found:
            raise PairSegError(f"{source}: no images in this folder")
        for image in found:
            if images.setdefault(name := public_name(image), image) != image:
                raise PairSegError(f"{name} is given with two queries; give each its own --out")
    return list(images.values())


def _without_unpacked(images: Sequence[Path]) -> list[Path]:
    """A product that is there both as a zip and unpacked counts once, as its zip."""
    zipped = {source_stem(image) for image in images if image.suffix.lower() == ".zip"}
    return [image for image in images if not (source_stem(image) in zipped and image.is_dir())]


def prepare(job: Job) -> Job:
    """The job with its ``revision``. Bad settings fail here, once, and not for each image."""
    settings = dict(job.detector)
    model = settings["model"]
    files = [Path(model) if model.endswith(".pth") else find_model(model) / MANIFEST]
    files += [area for area in (settings["aoi"], settings["exclude"]) if isinstance(area, Path)]
    job = replace(job, revision=tuple(stamps(files)))
    load_detector(job)
    return job


def run_batch(
    images: Sequence[Source], job: Job, folder: OutputFolder, scheduler: str | None
) -> Summary:
    """Go on past bad images, naming each; stop at once if results cannot be written."""
    wanted = _plan(images, job, folder)
    tally, tasks = _Tally(len(images)), []
    for image, entry in wanted.items():
        if finished := folder.finished(entry, job.draw):
            tally.add(image, finished)
            tally.summary.resumed += 1
        else:
            tasks.append(Task(image, seen_from((folder.path / entry.stem).parent, image)))
    outcomes = run_on_cluster(job, tasks, scheduler) if scheduler else run_here(job, tasks)
    for outcome in tqdm(outcomes, total=len(tasks), unit="image", disable=None, leave=False):
        entry = replace(wanted[outcome.image], ships=outcome.ships, search=outcome.search)
        try:
            if outcome.error:
                raise PairSegError(outcome.error)
            folder.save(entry, outcome.files)
        except PairSegError as error:
            tqdm.write(f"pairseg: {error}", file=sys.stderr)
            tally.summary.failed += 1
            del wanted[outcome.image]
        else:
            tally.add(outcome.image, entry)
    return replace(tally.summary, stems=[entry.stem for entry in wanted.values()])


def _plan(images: Sequence[Source], job: Job, folder: OutputFolder) -> dict[Source, Entry]:
    """Each image's entry in the journal, but for what the search will find."""
    deciding = [setting for setting in job.detector if setting[0] != "threads"]
    settings = digest(ascii((__version__, deciding, job.revision)).encode())
    versions = {public_name(image): image_version(image) for image in images}
    stems = folder.assign_stems(versions)
    return {
        image: Entry(name, stems[name], versions[name], settings, job.format, 0, {}, None)
        for image, name in zip(images, versions, strict=True)
    }


class _Tally:
    """Counts the finished images, and prints what was decided of them, each thing once."""

    def __init__(self, images: int) -> None:
        self.summary, self._several = Summary(), images > 1
        self._printed: set[str] = set()

    def add(self, image: Source, entry: Entry) -> None:
        assert entry.search is not None
        self.summary.ships += entry.ships
        self.summary.left_out.update(entry.search.left_out)
        name = entry.image.replace("\\", "/").rpartition("/")[2]
        remarks = [str(entry.search), *entry.search.notes]
        if "/" in entry.stem:
            self._print("Images share names, so results lie in folders like theirs.")
        if entry.stem.rpartition("/")[2] != source_stem(image):
            self._print(f"{name}: another image has this name, so its results are {entry.stem}.*")
        for remark in remarks:
            self._print(remark, f"{name} and any like it: " if self._several else f"{name}: ")

    def _print(self, remark: str, subject: str = "") -> None:
        if remark in self._printed or len(self._printed) > _MAX_REMARKS:
            return
        self._printed.add(remark)
        too_many = len(self._printed) > _MAX_REMARKS
        tqdm.write("Further remarks are in the results only." if too_many else subject + remark)
