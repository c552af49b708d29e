"""The command lines of ``tools/train.py`` and ``tools/test.py``, as mim calls them."""

import argparse
import os
from pathlib import Path

import torch
from mmengine import Config, DictAction
from mmengine.model import MMDistributedDataParallel
from mmengine.registry import MODEL_WRAPPERS
from mmengine.runner import Runner


@MODEL_WRAPPERS.register_module()
class CpuDistributedDataParallel(MMDistributedDataParallel):
    """mmengine gives every wrapper a GPU's index, which torch refuses for a model on the CPU."""

    def __init__(self, module: torch.nn.Module, device_ids: object) -> None:
        super().__init__(module, broadcast_buffers=False)


def build_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("config", type=Path)
    parser.add_argument("--work-dir", help="for logs and checkpoints (default: work_dirs/CONFIG)")
    parser.add_argument("--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE")
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm"], default="none")
    parser.add_argument("--local_rank", "--local-rank", default="0")
    return parser


def load_config(args: argparse.Namespace) -> Config:
    os.environ.setdefault("LOCAL_RANK", args.local_rank)
    config = Config.fromfile(args.config)
    config.merge_from_dict(args.cfg_options or {})
    config.work_dir = args.work_dir or config.get("work_dir", f"work_dirs/{args.config.stem}")
    config.launcher = args.launcher
    return config


def feed_gpu(config: Config, cores: int) -> None:
    """The recipes load data in the training process, as suits a CPU but starves a GPU."""
    if torch.cuda.is_available():
        config.train_dataloader.update(num_workers=min(cores, 8), persistent_workers=True)


def build_runner(config: Config) -> Runner:
    """mmengine's runner, which this also lets run several ranks on CPUs."""
    if config.get("launcher") == "pytorch" and not torch.cuda.is_available():
        torch.distributed.init_process_group("gloo")
        config.model_wrapper_cfg = dict(type="CpuDistributedDataParallel")
    return Runner.from_cfg(config)
