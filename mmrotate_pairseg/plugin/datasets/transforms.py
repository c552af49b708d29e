"""Pipeline steps that mmdet and mmrotate lack."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.registry import TRANSFORMS as ROOT_TRANSFORMS
from mmengine.registry import Registry
from mmrotate.registry import TRANSFORMS

from ...imagery.rasters import read_image
from ...imagery.scenes import enlargement, resample

# mmdet's DetInferencer works only on a pipeline whose loader is called LoadImageFromFile.
_OWN_SCOPE = Registry("transform", parent=ROOT_TRANSFORMS, scope="mmrotate_pairseg")


@_OWN_SCOPE.register_module("LoadImageFromFile")
@TRANSFORMS.register_module()
class LoadShipImage(BaseTransform):
    """Read pixels as ``pairseg detect`` does, so that 16-bit and float images are stretched.

    ``bands`` are the red, green and blue ones, or one grey band, counting from 1. Each loader
    process keeps the first ``cache`` images decoded.
    """

    def __init__(self, bands: Sequence[int] | None = None, cache: int = 0) -> None:
        self.bands, self.cache = bands, cache
        self._held: dict[str, np.ndarray] = {}

    def transform(self, results: dict) -> dict:
        path = results["img_path"]
        image = (
            self._held[path].copy() if path in self._held else read_image(Path(path), self.bands)
        )
        if len(self._held) < self.cache and path not in self._held:
            self._held[path] = image.copy()
        shape = image.shape[:2]
        return dict(results, img=image, img_shape=shape, ori_shape=shape, scale_factor=(1.0, 1.0))


@TRANSFORMS.register_module()
class EnlargeSmall(BaseTransform):
    """Enlarge a small test image as ``pairseg detect`` does. It goes before the annotations.

    ``factor`` scales it further, for test-time augmentation.
    """

    def __init__(self, factor: float = 1) -> None:
        self.factor = factor

    def transform(self, results: dict) -> dict:
        height, width = results["img_shape"]
        scale = self.factor * enlargement((width, height))
        size = round(width * scale), round(height * scale)
        image, scales = resample(results["img"], size), (size[0] / width, size[1] / height)
        return dict(results, img=image, img_shape=size[::-1], scale_factor=scales)


@TRANSFORMS.register_module()
class GaussianSmooth(BaseTransform):
    def __init__(self, sigma: float) -> None:
        self.sigma = sigma

    def transform(self, results: dict) -> dict:
        return dict(results, img=cv2.GaussianBlur(results["img"], (0, 0), self.sigma))
