"""Working on several images or windows at once.

Two single-threaded runs side by side beat two threads in one run: NumPy's share of the work is
serial, and the small networks spread poorly over cores.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, draw_ahead: bool = False
) -> Iterator[Result]:
    """Like ``map``, in threads. Unlike ``Executor.map``, it draws items only as it needs them.

    One worker is the calling thread, unless that is to ``draw_ahead`` while another works.
    """
    if workers == 1 and not draw_ahead:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
