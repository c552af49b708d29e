"""Pipeline steps that mmdet and mmrotate lack."""

from pathlib import Path

import cv2
from mmcv.transforms import BaseTransform
from mmrotate.registry import TRANSFORMS

from ...imagery.rasters import read_image
from ...imagery.scenes import enlargement, resample


@TRANSFORMS.register_module()
class LoadShipImage(BaseTransform):
    """Read pixels as ``pairseg detect`` does, so that 16-bit and float images are stretched."""

    def transform(self, results: dict) -> dict:
        image = read_image(Path(results["img_path"]))
        shape = image.shape[:2]
        return dict(results, img=image, img_shape=shape, ori_shape=shape, scale_factor=(1.0, 1.0))


@TRANSFORMS.register_module()
class EnlargeSmall(BaseTransform):
    """Enlarge a small test image as ``pairseg detect`` does. It goes before the annotations."""

    def transform(self, results: dict) -> dict:
        height, width = results["img_shape"]
        scale = enlargement((width, height))
        size = round(width * scale), round(height * scale)
        image, scales = resample(results["img"], size), (size[0] / width, size[1] / height)
        return dict(results, img=image, img_shape=size[::-1], scale_factor=scales)


@TRANSFORMS.register_module()
class GaussianSmooth(BaseTransform):
    def __init__(self, sigma: float) -> None:
        self.sigma = sigma

    def transform(self, results: dict) -> dict:
        return dict(results, img=cv2.GaussianBlur(results["img"], (0, 0), self.sigma))
