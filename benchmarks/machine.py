"""What a record says of the machine that made it."""

import platform
import resource

import torch
from torch.utils.collect_env import get_cpu_info, run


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
