"""The interchangeable parts of ``PairSegNeck``: the paper's, and Quad's lighter ones."""

import torch
from mmrotate.registry import MODELS
from torch import Tensor, nn

from ...geometry import votes
from ...geometry.parts import PARTS


def conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return _activated(nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False))


def _deconv(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    return _activated(nn.ConvTranspose2d(inputs, outputs, 3, stride, 1, stride - 1, bias=False))


def _separable(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    depthwise = nn.Conv2d(inputs, inputs, kernel, padding=kernel // 2, groups=inputs, bias=False)
    return nn.Sequential(depthwise, *conv(inputs, outputs, 1))


def _activated(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU(inplace=True))


@MODELS.register_module()
class LinkBlock(nn.Sequential):
    """The paper's block: 1x1 down to a quarter of the channels, deconvolution, then 3x3."""

    def __init__(self, in_channels: int, out_channels: int, upsample: bool) -> None:
        narrow = in_channels // 4
        super().__init__(
            conv(in_channels, narrow, 1),
            _deconv(narrow, narrow, 2 if upsample else 1),
            conv(narrow, out_channels, 3),
        )


@MODELS.register_module()
class SeparableBlock(nn.Sequential):
    """One depthwise-separable convolution per size in ``kernels``, then bilinear upsampling."""

    def __init__(
        self, in_channels: int, out_channels: int, upsample: bool, kernels: tuple[int, ...]
    ) -> None:
        super().__init__(
            *(_separable(in_channels, in_channels, kernel) for kernel in kernels[:-1]),
            _separable(in_channels, out_channels, kernels[-1]),
        )
        if upsample:
            self.append(nn.Upsample(scale_factor=2, mode="bilinear"))


@MODELS.register_module()
class DeconvPartHead(nn.Module):
    """The paper's four parallel two-class outputs, at four times its input's size.

    Returns (B, 4, H, W): each part's logit less its background's, whose sigmoid is the softmax.
    """

    def __init__(self, in_channels: int, channels: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(_deconv(in_channels, channels, 2), conv(channels, channels, 3))
        self.parts = nn.ConvTranspose2d(channels, 2 * len(PARTS), 2, stride=2)
        # Parts are rare. From even odds, the first thousands of steps go on learning only that.
        self.parts.bias = nn.Parameter(torch.tensor([1.5, -1.5]).repeat_interleave(len(PARTS)))

    def forward(self, features: Tensor) -> Tensor:
        background, part = self.parts(self.trunk(features)).chunk(2, dim=1)
        return part - background


@MODELS.register_module()
class VoteHead(nn.Conv2d):
    """Quad's (B, 12, H, W) maps, as laid out in :mod:`mmrotate_pairseg.geometry.votes`."""

    def __init__(self, in_channels: int) -> None:
        super().__init__(in_channels, votes.CHANNELS, 1)
        prior = torch.zeros(votes.CHANNELS)
        prior[votes.CENTRE], prior[votes.SHIP] = -4, -3  # ships are rare
        self.bias = nn.Parameter(prior)

    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):  # 16 bits blur the votes
            return super().forward(features.float())
