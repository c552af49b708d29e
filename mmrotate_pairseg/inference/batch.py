"""Many images to many result files, on this machine or a Dask cluster."""

import math
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .. import __version__
from ..errors import PairSegError, out_of_memory
from ..geometry.boxes import rescale
from ..imagery.drawing import draw_detections, encode_picture
from ..imagery.rasters import IMAGE_SUFFIXES, image_size, open_scene
from ..imagery.scenes import overview
from ..labels.layout import walk
from ..model_folder import MANIFEST, find_model
from .detector import ShipDetector
from .lanes import map_in_lanes
from .output_folder import OutputFolder
from .outputs import FORMATS

PICTURE_ENDING = ".ships.jpg"
_PICTURE_SIDE = 4096
_SMALL_PIXELS = 2_000_000


@dataclass(frozen=True)
class Job:
    """What to do with each image. ``detector`` holds the arguments of ``ShipDetector``.

    ``revision`` tells apart two models that were at one path.
    """

    detector: tuple[tuple[str, Any], ...]
    format: str | None
    draw: bool
    out: Path
    revision: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Outcome:
    """An image's ship count and files, keyed by what follows the stem; or why it failed."""

    image: Path
    ships: int = 0
    files: dict[str, bytes] = field(default_factory=dict)
    error: str | None = None


@dataclass
class Summary:
    images: int = 0
    resumed: int = 0
    ships: int = 0
    failed: int = 0


def find_images(inputs: Sequence[Path]) -> list[Path]:
    """The files given, and the images anywhere under the folders given."""
    images = []
    for path in inputs:
        found = [path]
        if path.is_dir():
            found = [file for file in walk(path) if file.suffix.lower() in IMAGE_SUFFIXES]
            found = [file for file in found if not file.name.endswith(PICTURE_ENDING)]
        if not found:
            raise PairSegError(f"{path}: no images in this folder")
        images += found
    return list(dict.fromkeys(Path(os.path.abspath(image)) for image in images))


def run_batch(images: Sequence[Path], job: Job, overwrite: bool, scheduler: str | None) -> Summary:
    """Go on past bad images, naming each; stop at once if results cannot be written."""
    job = replace(job, revision=_revision(str(dict(job.detector)["model"])))
    _detector(job)  # so that bad settings fail once, not for each image
    folder, summary = OutputFolder(job.out, overwrite), Summary()
    stems = folder.assign_stems(images)
    settings = __version__, job.detector, job.format, job.draw, job.revision
    keys = {image: f"{settings} {_version(image)}" for image in images}
    waiting = []
    for image in images:
        if stems[image] != image.stem:
            tqdm.write(f"{image}: another image has this name, so its results are {stems[image]}.*")
        if (ships := folder.finished(image, keys[image])) is None:
            waiting.append(image)
        else:
            summary.resumed += 1
            summary.ships += ships
    outcomes = _on_cluster(job, waiting, scheduler) if scheduler else _here(job, waiting)
    for outcome in tqdm(outcomes, total=len(waiting), unit="image", disable=None, leave=False):
        image = outcome.image
        try:
            if outcome.error:
                raise PairSegError(outcome.error)
            folder.save(image, stems[image], keys[image], outcome.ships, outcome.files)
        except PairSegError as error:
            tqdm.write(f"pairseg: {error}", file=sys.stderr)
            summary.failed += 1
        else:
            summary.images += 1
            summary.ships += outcome.ships
    return summary


def process(job: Job, image: Path, callers: int = 1) -> Outcome:
    detector = _detector(job)
    progress = partial(tqdm, unit="window", disable=None, leave=False, delay=1)
    try:
        with open_scene(image, detector.bands) as scene:
            ships = detector.search(scene, progress, callers)
            ending, write = FORMATS[job.format or ("geojson" if ships.georeference else "json")]
            files = {
                ending: write(ships, Path(os.path.relpath(image, job.out)).as_posix()).encode()
            }
            if job.draw:
                picture, scales = overview(scene, _PICTURE_SIDE)
                draw_detections(picture, replace(ships, boxes=rescale(ships.boxes, *scales)))
                files[PICTURE_ENDING] = encode_picture(picture)
    except Exception as error:  # whatever one image does to a decoder, the batch goes on
        message = "out of memory" if out_of_memory(error) else str(error) or type(error).__name__
        return Outcome(image, error=message if str(image) in message else f"{image}: {message}")
    return Outcome(image, len(ships), files)


@lru_cache(maxsize=1)
def _detector(job: Job) -> ShipDetector:
    return ShipDetector(**dict(job.detector))


def _revision(model: str) -> tuple[int, int]:
    return _version(Path(model) if model.endswith(".pth") else find_model(model) / MANIFEST)


def _version(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0  # reported when the file is opened
    return status.st_mtime_ns, status.st_size


def _here(job: Job, images: Sequence[Path]) -> Iterator[Outcome]:
    """Runs of small images side by side; large ones in turn, so that memory stays bounded."""
    for small, group in groupby(images, _is_small):
        run = list(group)
        lanes = min(_detector(job).lanes, len(run)) if small else 1
        yield from map_in_lanes(partial(process, job, callers=lanes), run, lanes)


def _is_small(image: Path) -> bool:
    try:
        return math.prod(image_size(image)) <= _SMALL_PIXELS
    except Exception:  # reported when the image is read
        return True


def _on_cluster(job: Job, images: Sequence[Path], scheduler: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise PairSegError("--scheduler needs Dask; run: pip install distributed") from error
    with Client(scheduler) as client:
        pending = dict(
            zip(client.map(partial(process, job), images, pure=False), images, strict=True)
        )
        for future in as_completed(list(pending)):
            image = pending.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield Outcome(image, error=f"{image}: every worker that tried it died")
