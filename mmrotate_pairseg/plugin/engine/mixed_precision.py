"""Training in bfloat16, on a GPU or a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from mmengine.optim import OptimWrapper
from mmengine.registry import OPTIM_WRAPPERS
from torch import Tensor, nn


@OPTIM_WRAPPERS.register_module()
class BFloat16OptimWrapper(OptimWrapper):
    """Mixed precision that needs no loss scaling, and works on a CPU, unlike mmengine's."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = next(model.parameters()).device.type
        depthwise = [
            layer
            for layer in model.modules()
            if device == "cpu" and type(layer) is nn.Conv2d and layer.groups > 1
        ]
        for layer in depthwise:
            vars(layer)["forward"] = partial(_depthwise_on_cpu, layer)
        try:
            with super().optim_context(model), torch.autocast(device, torch.bfloat16):
                yield
        finally:
            for layer in depthwise:
                del layer.forward


def _depthwise_on_cpu(layer: nn.Conv2d, features: Tensor) -> Tensor:
    """oneDNN has quick 16-bit gradients only for 3x3 filters of stride 1 that fit their input.

    The others take up to 20 times as long as in 32 bits: a third of a whole step of Quad.
    """
    if layer.kernel_size == (3, 3) and layer.stride == (1, 1) and min(features.shape[2:]) >= 3:
        return nn.Conv2d.forward(layer, features)
    with torch.autocast("cpu", enabled=False):
        return nn.Conv2d.forward(layer, features.float()).to(features.dtype)
