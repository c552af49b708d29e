"""Optimisers."""

from collections import defaultdict
from typing import Any

import torch
from mmrotate.registry import OPTIMIZERS
from torch import Tensor

_MIN_RANK = 16  # leaves depthwise filters and output layers to AdamW


@OPTIMIZERS.register_module()
class FusedAdamW(torch.optim.AdamW):
    """AdamW in one pass over the weights, where torch can: on a CPU, from version 2.4."""

    def __init__(self, params: Any, **kwargs: Any) -> None:
        super().__init__(params, fused=torch.__version__ >= "2.4", **kwargs)


@OPTIMIZERS.register_module()
class MuonAdamW(FusedAdamW):
    """Muon for weight matrices and convolutions, AdamW for the rest, with AdamW's arguments.

    ``torch.optim.Muon`` refuses convolutions and needs bfloat16.

    Muon (Jordan et al., 2024) steps along the orthogonalised momentum. The step is scaled to
    the size of a typical AdamW step, so that one learning rate serves both. A group with
    ``muon=False`` is left to AdamW: orthogonalising a wide layer can cost more than the step.
    """

    def __init__(self, params: Any, **kwargs: Any) -> None:
        super().__init__(params, **kwargs)
        # A fused optimiser claims to unscale gradients and skip overflowed steps by itself. Muon's
        # part does neither, so GradScaler must.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        groups, self.param_groups = self.param_groups, _merged(self.param_groups)
        try:
            for group in self.param_groups:
                if group.get("muon", True):
                    for weights in _matrices_by_shape(group["params"]):
                        self._muon_step(weights, group)
            super().step()
        finally:
            self.param_groups = groups

    def _muon_step(self, weights: list[Tensor], group: dict) -> None:
        """For weights of one shape, which a GPU takes as quickly together as it does one."""
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        momentum = group["betas"][0]
        for weight in weights:
            if not self.state[weight]:
                self.state[weight].update(step=torch.tensor(0.0), exp_avg=torch.zeros_like(weight))
            weight.grad = None  # so that AdamW passes it by
        averages = [self.state[weight]["exp_avg"] for weight in weights]
        torch._foreach_lerp_(averages, gradients, 1 - momentum)
        directions = torch.stack(torch._foreach_lerp(gradients, averages, momentum))
        updates = _orthogonalize(directions.flatten(2))
        size = 0.2 * max(updates.shape[1:]) ** 0.5
        updates = updates.reshape(directions.shape).to(directions.dtype)
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        torch._foreach_sub_(weights, updates.unbind(), alpha=group["lr"] * size)


def _merged(groups: list[dict]) -> list[dict]:
    """One group for each set of settings. mmengine's ``paramwise_cfg`` makes one per weight."""
    merged: dict[tuple, dict] = {}
    for group in groups:
        settings = tuple(str(value) for key, value in group.items() if key != "params")
        merged.setdefault(settings, dict(group, params=[]))["params"] += group["params"]
    return list(merged.values())


def _matrices_by_shape(weights: list[Tensor]) -> list[list[Tensor]]:
    by_shape = defaultdict(list)
    for weight in weights:
        if weight.grad is not None and min(len(weight), weight.numel() // len(weight)) >= _MIN_RANK:
            by_shape[weight.shape].append(weight)
    return list(by_shape.values())


def _orthogonalize(matrices: Tensor) -> Tensor:
    """Push all singular values of (N, rows, columns) toward 1 by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    x = x.bfloat16() if x.is_cuda else x  # exact enough, and quicker there
    for _ in range(5):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x
