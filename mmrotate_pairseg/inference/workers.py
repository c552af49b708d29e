"""Searching a batch's images, on this machine or a Dask cluster."""

import math
import queue
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import PairSegError, import_extra, out_of_memory
from ..imagery.drawing import encode_picture
from ..imagery.rasters import image_size
from ..imagery.scenes import Scene
from ..imagery.sources import Source, public_name
from .decisions import Search
from .detector import GROUP_SIZE, SMALL_PIXELS, ShipDetector
from .outputs import FORMATS, PICTURE_ENDING
from .parallel import map_in_threads
from .ships import Ships

_PICTURE_SIDE = 4096
_SMALL_BYTES = 64 << 20


@dataclass(frozen=True)
class Job:
    """What to do with each image. ``detector`` holds the arguments of ``ShipDetector``.

    ``revision`` tells apart two models, or two areas, that were at one path.
    """

    detector: tuple[tuple[str, Any], ...]
    format: str | None
    draw: bool
    revision: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """An image, and how its results refer to it."""

    image: Source
    reference: str


@dataclass(frozen=True)
class Outcome:
    """An image's ship count and files, keyed by what follows the stem; or why it failed."""

    image: Source
    ships: int = 0
    search: Search | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    error: str | None = None


@lru_cache(maxsize=1)
def load_detector(job: Job) -> ShipDetector:
    return ShipDetector(**dict(job.detector))


def process(job: Job, tasks: Sequence[Task], callers: int = 1) -> list[Outcome]:
    """Search some images together. If that fails, search each alone, so that only bad ones do."""
    detector = load_detector(job)
    progress = partial(tqdm, unit="window", disable=None, leave=False, delay=1)
    try:
        with ExitStack() as stack:
            scenes = [stack.enter_context(detector.open(task.image)) for task in tasks]
            found = detector.search_together(scenes, progress=progress, callers=callers)
            return [_outcome(job, *each) for each in zip(tasks, scenes, found, strict=True)]
    except Exception as error:  # whatever one image does to a decoder, the batch goes on
        message = "out of memory" if out_of_memory(error) else str(error) or type(error).__name__
    if len(tasks) > 1:
        return [outcome for task in tasks for outcome in process(job, [task], callers)]
    return [_failure(tasks[0].image, message)]


def run_here(job: Job, tasks: Sequence[Task]) -> Iterator[Outcome]:
    """Small images in groups, side by side; large ones in turn, so that memory stays bounded."""
    for small, neighbours in groupby(tasks, _is_small) if len(tasks) > 1 else [(False, tasks)]:
        run = list(neighbours)
        workers = min(load_detector(job).workers, len(run)) if small else 1
        size = min(GROUP_SIZE, math.ceil(len(run) / workers)) if small else 1
        groups = [run[start : start + size] for start in range(0, len(run), size)]
        for outcomes in map_in_threads(partial(process, job, callers=workers), groups, workers):
            yield from outcomes


def run_on_cluster(job: Job, tasks: Sequence[Task], scheduler: str) -> Iterator[Outcome]:
    """Give up if the cluster has no workers for as long as Dask waits for a connection."""
    distributed = import_extra("distributed", "--scheduler", "dask")
    from dask import config, utils

    patience = utils.parse_timedelta(config.get("distributed.comm.timeouts.connect"))
    with distributed.Client(scheduler) as client:
        futures = client.map(partial(process, job), [[task] for task in tasks], pure=False)
        pending, done = dict(zip(futures, tasks, strict=True)), queue.SimpleQueue[Any]()
        while futures:
            futures.pop().add_done_callback(done.put)
        if pending and not client.nthreads():
            tqdm.write(f"Waiting up to {patience:g} s for a worker at {scheduler}", file=sys.stderr)
        while pending:
            try:
                future = done.get(timeout=patience)
            except queue.Empty:
                if client.nthreads():
                    continue
                raise PairSegError(f"the cluster at {scheduler} has no workers") from None
            task = pending.pop(future)
            try:
                yield from future.result()
            except distributed.KilledWorker:
                yield _failure(task.image, "every worker that tried it died")


def _outcome(job: Job, task: Task, scene: Scene, ships: Ships) -> Outcome:
    ending, write = FORMATS[job.format or ("geojson" if ships.georeference else "json")]
    files = {ending: write(ships, task.reference).encode()}
    if job.draw and ships.search is not None and ships.search.window is not None:
        files[PICTURE_ENDING] = encode_picture(ships.draw(scene, _PICTURE_SIDE))
    return Outcome(task.image, len(ships), ships.search, files)


def _failure(image: Source, message: str) -> Outcome:
    name = public_name(image)
    message = message.replace(str(image), name)
    return Outcome(image, error=message if name in message else f"{name}: {message}")


def _is_small(task: Task) -> bool:
    try:
        if not isinstance(task.image, Path) or task.image.stat().st_size > _SMALL_BYTES:
            return False
        return math.prod(image_size(task.image)) <= SMALL_PIXELS
    except Exception:  # reported when the image is read
        return True
