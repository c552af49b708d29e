"""What the benchmarks share."""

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


# A child inherits its parent's peak memory, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def command(words, folder):
    """The seconds and the peak megabytes of one command."""
    measured = [sys.executable, "-c", _MEASURE, *map(str, words)]
    return tuple(map(float, subprocess.check_output(measured, cwd=folder).split()))
