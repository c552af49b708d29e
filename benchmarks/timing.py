"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time


def in_turn(runs, rounds):
    """Each function's median seconds. They take turns, so that a busy moment slows them all."""
    times = {name: [] for name in runs}
    for index in range(-2, rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            run(max(index, 0))
            if index >= 0:
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def command(*arguments):
    """The seconds and the peak megabytes of one ``pairseg`` command."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "mmrotate_pairseg", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"pairseg {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024
