"""Chips cut from a batch of images in one call, on the images' own device."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmrotate.registry import MODELS
from torch import Tensor, nn

from ...geometry.chips import ChipLayout, Panel


@MODELS.register_module()
class ChipRoIExtractor(nn.Module):
    """Takes the arguments of :class:`mmrotate_pairseg.geometry.chips.ChipLayout`."""

    num_inputs = 1

    def __init__(
        self,
        size: Sequence[int],
        context: Sequence[float],
        surroundings: Sequence[float] | None = None,
    ) -> None:
        super().__init__()
        self.layout = ChipLayout(size, context, surroundings)

    def forward(self, feats: Sequence["Tensor | Atlas"], rois: Tensor) -> Tensor:
        """(N, 3, height, width) chips of (N, 6) rows of image index and box.

        ``feats[0]`` holds the (B, 3, H, W) normalised images, or their ``Atlas``.
        """
        atlas = feats[0] if isinstance(feats[0], Atlas) else Atlas(feats[0])
        panels = [atlas.cut(rois[:, 0], panel) for panel in self.layout.panels(rois[:, 1:])]
        return torch.cat(panels, 3).contiguous(memory_format=torch.channels_last)


class Atlas:
    """A batch as one picture: the images below each other, and each one's halvings beside it."""

    def __init__(self, images: Tensor) -> None:
        count, _, self.height, self.width = images.shape
        self.coarsest = max(int(math.log2(min(self.height, self.width))) - 5, 1)
        canvas = images.new_zeros(count, self.height, 2 * self.width, 3)  # channels last is quicker
        self.pixels = canvas.view(1, -1, 2 * self.width, 3).permute(0, 3, 1, 2)
        rows, left = canvas.permute(0, 3, 1, 2), 0
        images = images.contiguous(memory_format=torch.channels_last)
        for octave in range(self.coarsest + 1):
            images = F.interpolate(images, scale_factor=0.5, mode="bilinear") if octave else images
            rows[..., : images.shape[2], left : left + images.shape[3]] = images
            left += images.shape[3]

    def cut(self, images: Tensor, panel: Panel) -> Tensor:
        """(N, 3, height, width) pictures from the (N,) images."""
        cx, cy, length, beam, angle = panel.boxes[:, :, None, None].unbind(1)
        u, v = ((torch.arange(n, device=cx.device) + 0.5) / n - 0.5 for n in panel.size)
        along, across = length * u, beam * v[:, None]
        x = (cx + along * angle.cos()) - across * angle.sin()
        y = (cy + along * angle.sin()) + across * angle.cos()
        if panel.mirrored:
            x, y = _mirror(x, self.width), _mirror(y, self.height)
        inside = (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)

        shrink = 0.5 ** panel.octaves().clamp(max=self.coarsest)[:, None, None]
        x = (x * shrink).clamp(min=0.5).minimum(self.width * shrink - 0.5)
        y = (y * shrink).clamp(min=0.5).minimum(self.height * shrink - 0.5)
        x, y = x + 2 * self.width * (1 - shrink), y + self.height * images[:, None, None]
        grid = torch.stack([x / self.width - 1, y * (2 / self.pixels.shape[2]) - 1], -1)
        sampled = F.grid_sample(self.pixels, grid.flatten(0, 1)[None], align_corners=False)
        return (sampled.reshape(3, *inside.shape) * inside).transpose(0, 1)


def _mirror(values: Tensor, limit: int) -> Tensor:
    """Fold coordinates back into 0 to ``limit``."""
    return limit - (values.abs() % (2 * limit) - limit).abs()
