"""Optimisers."""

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
    With ``bfloat16`` it is done in that precision, which is enough, and quicker where it is native.
    """

    def __init__(self, params: Any, bfloat16: bool = False, **kwargs: Any) -> None:
        super().__init__(params, **kwargs)
        self._precision = torch.bfloat16 if bfloat16 else torch.float32
        # A fused optimiser claims to unscale gradients and skip overflowed steps by itself. Muon's
        # part does neither, so GradScaler must.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in (group for group in self.param_groups if group.get("muon", True)):
            for weight in group["params"]:
                if (
                    weight.grad is None
                    or min(len(weight), weight.numel() // len(weight)) < _MIN_RANK
                ):
                    continue
                state, momentum = self.state[weight], group["betas"][0]
                if not state:
                    state.update(step=torch.tensor(0.0), exp_avg=torch.zeros_like(weight))
                average = state["exp_avg"].lerp_(weight.grad, 1 - momentum)
                direction = weight.grad.lerp(average, momentum).flatten(1)
                update = _orthogonalize(direction.to(self._precision))
                size = 0.2 * max(update.shape) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * size)
                weight.grad = None  # so that AdamW passes it by
        super().step()


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Push all singular values toward 1 by five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    x = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
