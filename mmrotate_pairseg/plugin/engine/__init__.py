"""Optimisers, loops, checkpoint formats and runner plumbing."""

from .checkpoint_hook import SafeCheckpointHook
from .checkpoints import load_exported
from .launch import CpuDistributedDataParallel
from .optimizers import FusedAdamW, MuonAdamW
from .timed import StopwatchHook, TimedTrainLoop

__all__ = [
    "CpuDistributedDataParallel",
    "FusedAdamW",
    "MuonAdamW",
    "SafeCheckpointHook",
    "StopwatchHook",
    "TimedTrainLoop",
    "load_exported",
]
