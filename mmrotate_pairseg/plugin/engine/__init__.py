"""Optimisers, loops, checkpoint formats and runner plumbing."""

from .checkpoint_hook import SafeCheckpointHook
from .checkpoints import load_exported
from .hard_negatives import HardNegativeHook
from .mixed_precision import BFloat16OptimWrapper
from .optimizers import FusedAdamW, MuonAdamW
from .runner import CpuDistributedDataParallel, ShipRunner
from .timed import StopwatchHook, TimedTrainLoop

__all__ = [
    "BFloat16OptimWrapper",
    "CpuDistributedDataParallel",
    "FusedAdamW",
    "HardNegativeHook",
    "MuonAdamW",
    "SafeCheckpointHook",
    "ShipRunner",
    "StopwatchHook",
    "TimedTrainLoop",
    "load_exported",
]
