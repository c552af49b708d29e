"""An encoder made for speed on a CPU."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from mmrotate.registry import MODELS
from torch import Tensor, nn


@MODELS.register_module()
class ThinBackbone(BaseModule):
    """Features at strides 4, 8, 16 and 32, for about 1,400 multiplications per pixel.

    One convolution goes straight to stride 4, since layers at finer strides cost the most. There
    are no ImageNet weights for it: start from ``pairseg://general``.

    Args:
        widths: the channels at each stride.
        kernels: for each stride after the first, the kernel sizes of its residual blocks.
    """

    def __init__(self, widths: Sequence[int], kernels: Sequence[Sequence[int]]) -> None:
        super().__init__()
        entries = [
            [_conv(widths[0], widths[1], 3, stride=2)],
            [_conv(widths[1], widths[2], 3, stride=2)],
            [_depthwise(widths[2], 3, stride=2), _conv(widths[2], widths[3], 1)],
        ]
        self.stages = nn.ModuleList([_conv(3, widths[0], 6, stride=4)])
        for entry, width, sizes in zip(entries, widths[1:], kernels, strict=True):
            self.stages.append(nn.Sequential(*entry, *(_Residual(width, size) for size in sizes)))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        features = [images]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return tuple(features[1:])


class _Residual(nn.Sequential):
    def __init__(self, width: int, kernel: int) -> None:
        narrow = _normalised(nn.Conv2d(2 * width, width, 1, bias=False))
        nn.init.constant_(
            narrow.get_parameter("1.weight"), 0.2
        )  # so that a new block is nearly the identity
        super().__init__(_depthwise(width, kernel), _conv(width, 2 * width, 1), narrow)

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return _normalised(layer).append(nn.ReLU(inplace=True))


def _depthwise(width: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return _normalised(
        nn.Conv2d(width, width, kernel, stride, kernel // 2, groups=width, bias=False)
    )


def _normalised(layer: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels))
