"""mmengine's runner, fitted to the machine. Configs ask for it through ``runner_type``."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine import Config
from mmengine.model import MMDistributedDataParallel, is_model_wrapper
from mmengine.registry import MODEL_WRAPPERS, RUNNERS
from mmengine.runner import Runner

from ...cores import cores
from ...errors import PairSegError
from ..datasets import ShipCrops

_MAX_WORKERS = 16
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


@MODEL_WRAPPERS.register_module()
class CpuDistributedDataParallel(MMDistributedDataParallel):
    """mmengine gives every wrapper a GPU's index, which torch refuses for a model on the CPU."""

    def __init__(self, module: torch.nn.Module, device_ids: object) -> None:
        super().__init__(module, broadcast_buffers=False)


@RUNNERS.register_module()
class ShipRunner(Runner):
    """Feeds a GPU, runs several ranks on CPUs, and refuses data whose classes the model lacks."""

    @classmethod
    def from_cfg(cls, cfg: Config) -> "ShipRunner":
        if torch.cuda.is_available():
            feed_gpu(cfg, cores() // torch.cuda.device_count())
        elif cfg.get("launcher") == "pytorch":
            torch.distributed.init_process_group("gloo")
            cfg.model_wrapper_cfg = dict(type="CpuDistributedDataParallel")
        return super().from_cfg(cfg)

    def train(self) -> torch.nn.Module:
        loader = self.train_dataloader
        self._check_classes(loader.dataset)
        if isinstance(loader.dataset, ShipCrops) and loader.num_workers > 1:
            loader.dataset.pool.fill(loader.num_workers)  # or each would decode every image
        reuse_freed_memory()
        return super().train()

    def test(self) -> dict:
        self._check_classes(self.test_dataloader.dataset)
        with exact_convolutions():
            return super().test()

    def _check_classes(self, dataset: torch.utils.data.Dataset) -> None:
        classes = getattr(dataset, "metainfo", {}).get("classes")
        model = self.model.module if is_model_wrapper(self.model) else self.model
        for name, module in model.named_modules():
            count = getattr(module, "num_classes", None)
            if classes and name.endswith("bbox_head") and count not in (None, len(classes)):
                raise PairSegError(
                    f"model.{name}.num_classes is {count}, but the data has {len(classes)}:"
                    f" {', '.join(classes)}. Change num_classes, or give the dataset `classes` to"
                    " keep or a name to `merge` them under"
                )


def feed_gpu(config: Config, cores: int) -> None:
    """A training loader with no workers suits a CPU, and starves a GPU."""
    if loader := config.get("train_dataloader"):
        loader.setdefault("pin_memory", True)
        if not loader.get("num_workers"):
            loader.update(num_workers=min(max(cores - 1, 1), _MAX_WORKERS), persistent_workers=True)


@contextmanager
def exact_convolutions() -> Iterator[None]:
    """By default a GPU rounds their inputs to 10 bits, so that it scores unlike a CPU."""
    before, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = before


def reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the system, so every step faults its pages in anew."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, 2**30)
