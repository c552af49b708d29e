"""What a record says of the machine and the code that made it."""

import json
import os
import platform
import resource
import subprocess

import torch
from runs import HERE, RESULTS
from torch.utils.collect_env import get_cpu_info, run

from mmrotate_pairseg.files import write_atomically


def describe_machine():
    lines = get_cpu_info(run).splitlines()
    names = [line.split(":")[1].strip() for line in lines if line.startswith("Model name")]
    return dict(
        cpu=(names or lines)[0],
        threads=torch.get_num_threads(),
        gpu=torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        python=platform.python_version(),
        torch=torch.__version__,
    )


def peak_megabytes():
    """Of torch's tensors on a GPU, or else of the whole process."""
    if torch.cuda.is_available():
        return round(torch.cuda.max_memory_allocated() / 2**20)
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10)


def commit():
    """An offline bundle has no repository, and says its commit in the environment."""
    words = ["git", "-C", HERE, "describe", "--always", "--dirty", "--abbrev=12"]
    return os.environ.get("PAIRSEG_COMMIT") or subprocess.check_output(words, text=True).strip()


def add_to_record(name, key, figures):
    """Put ``figures`` under ``key`` in a benchmark's record, with where they come from."""
    path = RESULTS / f"{name}.json"
    record = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    record[key] = dict(commit=commit(), hardware=describe_machine(), figures=figures)
    write_atomically(path, json.dumps(record, indent=1) + "\n")
