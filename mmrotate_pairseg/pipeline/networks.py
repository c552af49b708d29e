"""What the pipeline asks of a runtime, and how it spreads those calls over threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

Task = TypeVar("Task")
Result = TypeVar("Result")


class ChipOutputs(NamedTuple):
    """(N, C) class logits, (N, 5) deltas and, from a head that has them, (N,) quality logits."""

    logits: np.ndarray
    deltas: np.ndarray
    quality: np.ndarray | None = None


class Networks(Protocol):
    """A model's networks. Pixels are uint8 BGR. ``threads`` is how many one call may use.

    Attributes:
        batch_pixels, batch_chips: how much one call should be given, where there is that much.
    """

    batch_pixels: int
    batch_chips: int

    def maps(self, images: np.ndarray, threads: int) -> np.ndarray:
        """(B, H, W, 3) images to (B, 12, H/4, W/4) maps."""

    def refine(self, stage: str, chips: np.ndarray, aspects: np.ndarray) -> ChipOutputs:
        """Run a chip stage on (N, height, width, 3) chips and their (N,) lengths over beams."""


def spread(work: Callable[[Task], Result], tasks: Sequence[Task], threads: int) -> list[Result]:
    """``work`` on each task, in up to ``threads`` threads, of which the caller's is one.

    Single-threaded calls side by side beat several threads in one call: the networks are too thin
    to spread well, and NumPy's share of the work would stay serial.
    """
    results, waiting = {}, iter(list(enumerate(tasks)))

    def take_tasks() -> None:
        for index, task in waiting:
            results[index] = work(task)

    helpers = [_pool().submit(take_tasks) for _ in range(min(threads, len(tasks)) - 1)]
    take_tasks()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(tasks))]


@cache
def _pool() -> ThreadPoolExecutor:
    """Starting threads anew for each call would cost as much as a small call."""
    return ThreadPoolExecutor(max_workers=64, thread_name_prefix="pairseg")
