"""The default detector."""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.structures import SampleList
from mmengine import ConfigDict
from mmrotate.registry import MODELS
from torch import Tensor

from ...pipeline.quad import QuadPipeline, View
from ...pipeline.refining import STAGES
from ..arrays import to_instances
from ..datasets.collate import BatchTargets
from .chip_extractor import Atlas
from .chip_head import ChipRoIHead
from .detectors import PairSeg
from .migration import migrate_quad
from .torch_networks import TorchNetworks


@MODELS.register_module()
class PairSegQuad(PairSeg):
    """Votes make the anchors, and chips of the image's own pixels refine them.

    ``predict`` is :class:`mmrotate_pairseg.pipeline.quad.QuadPipeline`, which exported models run
    too, and which ``test_cfg`` sets.

    Args:
        reductions: in testing, the first stage runs on the image reduced by each of these factors,
            so it need only learn ships that fit a training crop.
        screen_head: a cheap ``ChipRoIHead`` that sees all anchors before ``roi_head`` does. Its
            settings are ``train_cfg.screen`` and ``test_cfg.screen``.
    """

    def __init__(
        self, reductions: Sequence[int], screen_head: dict | None = None, **kwargs: Any
    ) -> None:
        settings = ConfigDict(migrate_quad(kwargs))
        super().__init__(**settings)
        self.settings = dict(settings, reductions=reductions, screen_head=screen_head)
        self.screen_head = None
        if screen_head:
            train_cfg = self.train_cfg.screen if self.train_cfg else None
            self.screen_head = MODELS.build(
                dict(screen_head, train_cfg=train_cfg, test_cfg=self.test_cfg.screen)
            )

    def extract_feat(self, images: Tensor) -> tuple[Tensor, ...]:
        """The images, which stand for the magnified features, and the maps."""
        images = images.contiguous(memory_format=torch.channels_last)
        return (images, *super().extract_feat(images))

    def loss(self, images: Tensor, samples: SampleList) -> dict[str, Tensor]:
        images, maps = self.extract_feat(images)
        x = Atlas(images), maps  # which both chip stages cut from
        samples = [BatchTargets.of(samples, maps.shape[2:], self.rpn_head.stride).to(maps.device)]
        map_losses, proposals = self.rpn_head.loss_and_predict(x, samples)
        losses = {f"rpn_{name}": loss for name, loss in map_losses.items()}
        if self.screen_head is not None:
            screen_losses = self.screen_head.loss(x, proposals, samples)
            losses |= {f"screen_{name}": loss for name, loss in screen_losses.items()}
        return losses | self.roi_head.loss(x, proposals, samples)

    def chip_heads(self) -> dict[str, ChipRoIHead]:
        """By the names of their stages, in order."""
        heads = {stage: getattr(self, name) for stage, name in STAGES.items()}
        return {stage: head for stage, head in heads.items() if head is not None}

    def pipeline(self) -> QuadPipeline:
        return QuadPipeline(self.settings, TorchNetworks(self))

    def predict(self, images: Tensor, samples: SampleList, rescale: bool = True) -> SampleList:
        networks, pipeline = TorchNetworks(self), self.pipeline()
        pairs = zip(images, samples, strict=True)
        pixels = [networks.pixels_of(image, sample.img_shape) for image, sample in pairs]
        anchors = pipeline.anchors([View.whole(one) for one in pixels])
        proposals = [to_instances(own, images.device) for own in anchors]
        results = [to_instances(own, images.device) for own in pipeline.refine(pixels, anchors)]
        maps = self.extract_feat(images)[-1] if self.keep_part_maps else None
        return self.add_results(samples, proposals, results, maps, images.shape[2:], rescale)

    def _forward(self, images: Tensor, samples: SampleList | None = None) -> tuple[Tensor, ...]:
        """The maps, and each chip stage's outputs for one anchor per image: its best peak."""
        x = self.extract_feat(images)
        proposals = self.rpn_head.peak_anchors(x[-1].detach().float(), count=1)
        heads = self.chip_heads().values()
        return (x[-1], *(output for head in heads for output in head(x, proposals)))
