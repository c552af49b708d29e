"""Quad's networks as ONNX graphs that take uint8 BGR pixels, and its weights as safetensors."""

import copy
import inspect
import io
import warnings
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from ...model_folder import MAPS_NETWORK, STAGE_NETWORKS, WEIGHTS
from ..models import ChipRoIHead, PairSegQuad


class _Maps(nn.Module):
    def __init__(self, model: PairSegQuad) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        return self.model.neck(self.model.backbone(_centred(images, self.model)))[-1]


class _Chips(nn.Module):
    def __init__(self, model: PairSegQuad, head: ChipRoIHead) -> None:
        super().__init__()
        self.model, self.head = model, head

    def forward(self, chips: Tensor, aspects: Tensor) -> tuple[Tensor, ...]:
        return self.head.bbox_head(_centred(chips, self.model), aspects)


def export_files(model: PairSegQuad) -> dict[str, bytes]:
    """The binary files of a model folder. Only torch's filters are rounded, to 16 bits."""
    weights = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).contiguous()
        for name, tensor in model.state_dict().items()
    }
    model = _folded(model)
    images = torch.zeros(2, 64, 96, 3, dtype=torch.uint8)
    files = {MAPS_NETWORK: _graph(_Maps(model), {"images": images}, ["maps"], (0, 1, 2))}
    for stage, head in model.chip_heads().items():
        width, height = head.bbox_roi_extractor.layout.full_size
        inputs = dict(chips=images.new_zeros(2, height, width, 3), aspects=torch.ones(2))
        outputs = ["logits", "deltas", *(["quality"] if head.bbox_head.with_quality else [])]
        files[STAGE_NETWORKS[stage]] = _graph(_Chips(model, head), inputs, outputs, (0,))
    return files | {WEIGHTS: safetensors.torch.save(weights)}


def _centred(pixels: Tensor, model: PairSegQuad) -> Tensor:
    """(B, H, W, 3) uint8 BGR as (B, 3, H, W), less the mean. The rest is in :func:`_folded`."""
    return pixels.permute(0, 3, 1, 2).float() - model.data_preprocessor.mean.flip(0)


def _folded(model: PairSegQuad) -> PairSegQuad:
    """A copy whose first filters take BGR and divide by the deviation, saving two passes."""
    model = copy.deepcopy(model)
    for backbone in (model.backbone, *(h.bbox_head.backbone for h in model.chip_heads().values())):
        first = next(layer for layer in backbone.modules() if isinstance(layer, nn.Conv2d))
        first.weight.data = (first.weight.data / model.data_preprocessor.std).flip(1)
    return model


def _graph(
    network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: tuple[int, ...]
) -> bytes:
    content: Any = io.BytesIO()
    traced: dict = (
        {"dynamo": False} if "dynamo" in inspect.signature(torch.onnx.export).parameters else {}
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's remarks on timm's assertions
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            content,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {axis: f"axis{axis}" for axis in free_axes} for name in inputs},
            opset_version=17,
            **traced,
        )
    return content.getvalue()
