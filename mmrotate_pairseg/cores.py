"""How many cores there are to use, and keeping libraries to that."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

from .errors import PairSegError

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Read by OpenMP (so by torch), NumPy's BLAS and OpenCV as they load, and by GDAL as it reads.
_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "GDAL_NUM_THREADS"
_limit: int | None = None


def cores() -> int:
    """How many cores this process may use, by its affinity, its CPU quota and its own limit."""
    return math.ceil(min(_visible_cores(), _quota(), _limit or math.inf))


def limit_threads(count: int | None) -> None:
    """Keep the process's libraries to ``count`` threads, or by default to a container's quota.

    They see every core of the host, and a quota throttles all the threads that they start.
    """
    global _limit
    if count is not None and count < 1:
        raise PairSegError(f"there must be at least one thread, not {count}")
    _limit = count
    if count is None and cores() == _visible_cores():
        return
    for name in _VARIABLES:
        if count is not None or name not in os.environ:
            os.environ[name] = str(cores())
    if opencv := sys.modules.get("cv2"):
        opencv.setNumThreads(cores() if count else min(cores(), opencv.getNumThreads()))


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _quota() -> float:
    """The least CPU time, in cores, that this process's control group or one above it allows."""
    quotas = [math.inf]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers:  # version 2
            root, names = _CGROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):
            root, names = _CGROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (own, *own.parents):
            with suppress(OSError):
                text = " ".join((root / folder / name).read_text() for name in names)
                allowed, period = text.split()
                if allowed.isdecimal():  # no quota is "max", or -1
                    quotas.append(int(allowed) / int(period))
    return min(quotas)
