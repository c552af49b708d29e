"""ImageNet backbones by name, through timm."""

from collections.abc import Sequence

import timm
import torch
from mmengine.model import BaseModule
from mmrotate.registry import MODELS
from timm.models import create_feature_extractor
from torch import Tensor, nn


@MODELS.register_module()
class TimmBackbone(BaseModule):
    """A timm model, cut off after the last of ``out_layers``.

    Args:
        model_name: timm's name, such as ``resnet18.tv_in1k``.
        out_layers: the submodules whose outputs are returned, finest first.
        pretrained: fetch ImageNet weights from Hugging Face when training starts.
        frozen_layers: submodules that keep their weights and batch statistics.
        norm_eval: keep ImageNet's batch statistics throughout, as batches of one image need.
    """

    def __init__(
        self,
        model_name: str,
        out_layers: Sequence[str],
        pretrained: bool = True,
        frozen_layers: Sequence[str] = (),
        norm_eval: bool = False,
    ) -> None:
        super().__init__()
        self.model_name, self.pretrained, self.norm_eval = model_name, pretrained, norm_eval
        self.net = create_feature_extractor(timm.create_model(model_name), list(out_layers))
        self.frozen = [self.net.get_submodule(name).requires_grad_(False) for name in frozen_layers]

    def init_weights(self) -> None:
        if self.pretrained and not self.is_init:
            source = timm.create_model(self.model_name, pretrained=True).state_dict()
            self.net.load_state_dict({name: source[name] for name in self.net.state_dict()})
        self._is_init = True

    def train(self, mode: bool = True) -> "TimmBackbone":
        super().train(mode)
        norms = [m for m in self.modules() if self.norm_eval and isinstance(m, nn.BatchNorm2d)]
        for layer in (*self.frozen, *norms):
            layer.eval()
        return self

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        """Convolutions are quicker with channels last, but mmcv's pooling ops misread that layout.

        So the outputs are laid out as the images were.
        """
        levels = self.net(images.contiguous(memory_format=torch.channels_last)).values()
        return tuple(level.contiguous() if images.is_contiguous() else level for level in levels)
