"""The optimiser, checkpoint formats and runner plumbing."""

from .checkpoints import load_exported
from .launch import CpuDistributedDataParallel
from .muon import MuonAdamW
from .timed import StopwatchHook, TimedTrainLoop

__all__ = [
    "CpuDistributedDataParallel",
    "MuonAdamW",
    "StopwatchHook",
    "TimedTrainLoop",
    "load_exported",
]
