"""A torch model's networks, in the form that the inference pipeline calls."""

import numpy as np
import torch
from mmdet.models import BaseDetector
from torch import Tensor

from ...pipeline.networks import ChipOutputs
from ...pipeline.refining import STAGES
from ..arrays import to_array


class TorchNetworks:
    """torch spreads each call over its own threads, so ``threads`` is not used."""

    def __init__(self, detector: BaseDetector) -> None:
        self._detector, self._preprocessor = detector, detector.data_preprocessor
        self._on_gpu = on_gpu = self._preprocessor.mean.is_cuda
        self.batch_pixels, self.batch_chips = (16_000_000, 1024) if on_gpu else (500_000, 32)

    @torch.no_grad()
    def maps(self, images: np.ndarray, threads: int) -> np.ndarray:
        return to_array(self._detector.extract_feat(self._normalised(images))[-1].contiguous())

    @torch.no_grad()
    def refine(self, stage: str, chips: np.ndarray, aspects: np.ndarray) -> ChipOutputs:
        head, count = getattr(self._detector, STAGES[stage]).bbox_head, len(chips)
        if self._on_gpu:  # cuDNN plans anew for each size of batch, which takes longer than a pass
            rows = np.arange(max(1 << (count - 1).bit_length(), 16)) % count
            chips, aspects = chips[rows], aspects[rows]
        pixels = self._normalised(chips)
        outputs = head(pixels, pixels.new_tensor(aspects))
        return ChipOutputs(*(to_array(output[:count]) for output in outputs))

    def pixels_of(self, image: Tensor, shape: tuple[int, int]) -> np.ndarray:
        """The uint8 BGR pixels, of ``shape``, that became a padded and normalised (3, H, W)."""
        rgb = image[:, : shape[0], : shape[1]] * self._preprocessor.std + self._preprocessor.mean
        return (
            rgb.round_().clamp_(0, 255).byte().flip(0).permute(1, 2, 0).contiguous().cpu().numpy()
        )

    def _normalised(self, pixels: np.ndarray) -> Tensor:
        mean, std = self._preprocessor.mean, self._preprocessor.std
        rgb = torch.from_numpy(pixels).to(mean.device).flip(3).permute(0, 3, 1, 2)
        return (rgb - mean).div_(std)
