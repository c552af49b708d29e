"""The optimiser, checkpoint formats and runner plumbing."""

from .checkpoints import load_exported
from .launch import CpuDistributedDataParallel
from .muon import MuonAdamW

__all__ = ["CpuDistributedDataParallel", "MuonAdamW", "load_exported"]
