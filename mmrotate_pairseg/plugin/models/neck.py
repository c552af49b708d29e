"""The segmentation decoder."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from mmrotate.registry import MODELS
from torch import Tensor, nn

from .decoder_blocks import conv


@MODELS.register_module()
class PairSegNeck(BaseModule):
    """A decoder that adds each encoder block's output to the input of its own block.

    Blocks are numbered as in the paper: block 1 is the finest, and keeps its input's stride.

    Args:
        in_channels: the encoder's widths, finest first. Block k ends at the width of encoder
            block k - 1.
        out_channels: the width of block 1's output.
        blocks: one config per block, finest first.
        head: the config of the layers that turn block 1's output into maps.
        magnified_block: the block whose output becomes the magnified features, if any.
        magnified_channels: their width.
        skip_gain: if given, each skip is batch-normalised and starts at this scale. Left as it
            is, MobileNetV4's at stride 16 is 25 times as strong as the decoder, and drowns it.

    Returns ``(magnified features, maps)``, or ``(maps,)`` with no ``magnified_block``.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        out_channels: int,
        blocks: Sequence[dict],
        head: dict,
        magnified_block: int | None = None,
        magnified_channels: int = 512,
        skip_gain: float | None = None,
    ) -> None:
        super().__init__()
        if magnified_block is not None and not 1 <= magnified_block <= len(blocks):
            raise ValueError(f"magnified_block must be 1 to {len(blocks)}, not {magnified_block}")
        widths = [out_channels, *in_channels]
        self.blocks = nn.ModuleList(
            MODELS.build(dict(block, in_channels=width, out_channels=widths[k], upsample=k > 0))
            for k, (block, width) in enumerate(zip(blocks, in_channels, strict=True))
        )
        self.skips = nn.ModuleList(_skip(width, skip_gain) for width in in_channels[:-1])
        self.head = MODELS.build(dict(head, in_channels=out_channels))
        self.magnified_block = magnified_block
        if magnified_block is not None:
            self.magnify = conv(widths[magnified_block - 1], magnified_channels, 3)

    def forward(self, encoded: Sequence[Tensor]) -> tuple[Tensor, ...]:
        decoded = [self.blocks[-1](encoded[-1])]
        for k in reversed(range(len(self.blocks) - 1)):
            decoded.insert(0, self.blocks[k](decoded[0] + self.skips[k](encoded[k])))
        maps = self.head(decoded[0])
        if self.magnified_block is None:
            return (maps,)
        # mmcv's RoI layers read channels-last memory as if it were plain, and say nothing.
        return self.magnify(decoded[self.magnified_block - 1]).contiguous(), maps


def _skip(channels: int, gain: float | None) -> nn.Module:
    if gain is None:
        return nn.Identity()
    norm = nn.BatchNorm2d(channels)
    nn.init.constant_(norm.weight, gain)
    return norm
