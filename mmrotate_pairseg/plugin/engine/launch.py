"""The command lines of ``tools/train.py`` and ``tools/test.py``, as mim calls them."""

import argparse
import os
from pathlib import Path

from mmengine import Config, DictAction

from .runner import ShipRunner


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


def augment_testing(config: Config) -> None:
    """Switch to the config's ``tta_model`` and ``tta_pipeline``, as mmdet's ``--tta`` does."""
    config.model = dict(config.tta_model, module=config.model)
    config.test_dataloader.dataset.pipeline = config.tta_pipeline


def build_runner(config: Config) -> ShipRunner:
    """Whether or not the config names a ``runner_type``."""
    return ShipRunner.from_cfg(config)
