"""The packages of the training stack, and which of them are installed."""

from importlib import metadata

TORCH = ("torch==2.11.0", "torchvision==0.26.0")
BUILD_TOOLS = ("setuptools>=80", "wheel", "ninja")
ENGINE = "onedl-mmengine==0.10.12"
MMCV = "onedl-mmcv==2.3.6"
TOOLBOXES = ("onedl-mmdetection==3.5.1", "onedl-mmrotate==1.2.1", "onedl-mim==0.5.1")
# What this plugin needs beside either family.
EXTRAS = ("timm", "safetensors", "onnx")
# Both write the module cv2. mmcv asks for the second, which does not import without libGL.
HEADLESS_OPENCV, WINDOWED_OPENCV = "opencv-python-headless", "opencv-python"

# The same import names are served by two families of distributions, which must not be mixed.
FAMILIES = {
    "mmengine": ("onedl-mmengine", "mmengine"),
    "mmcv": ("onedl-mmcv", "mmcv", "mmcv-lite", "mmcv-full"),
    "mmdet": ("onedl-mmdetection", "mmdet"),
    "mmrotate": ("onedl-mmrotate", "mmrotate"),
    "mim": ("onedl-mim", "openmim"),
}


def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def providers(module: str) -> list[str]:
    """The installed distributions that provide an OpenMMLab module."""
    return [name for name in FAMILIES[module] if version(name)]
