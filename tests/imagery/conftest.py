import runpy
import warnings
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import rasterio

from mmrotate_pairseg.imagery.rasters import open_scene


@pytest.fixture(scope="session")
def mock(checkout):
    return SimpleNamespace(**runpy.run_path(checkout / "benchmarks/mock_products.py"))


@pytest.fixture
def save(tmp_path):
    def write(planes, name="scene.tif", names=None, **options):
        """(bands, H, W) or (H, W) values as a TIFF."""
        planes, path = np.reshape(planes, (-1, *np.shape(planes)[-2:])), tmp_path / name
        count, height, width = planes.shape
        path.parent.mkdir(exist_ok=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            with rasterio.open(
                path, "w", "GTiff", width, height, count, dtype=planes.dtype, **options
            ) as file:
                file.write(planes)
                if names:
                    file.descriptions = names
        return path

    return write


@pytest.fixture
def look():
    def read(image, *choices):
        """All of an image as (3, H, W) red, green and blue, with its scene's description."""
        with open_scene(image, *choices) as scene:
            pixels = scene.read((0, 0, *scene.size), scene.size)
            return SimpleNamespace(
                rgb=None if pixels is None else pixels.transpose(2, 0, 1)[::-1].astype(int),
                georeference=scene.georeference,
                notes=" ".join(scene.description.notes),
                time=scene.description.time,
                summary=str(scene.description),
            )

    return read


@pytest.fixture(scope="session")
def rgb(harbour):
    """The generated harbour as (3, H, W) uint8 red, green and blue."""
    return np.ascontiguousarray(harbour[0].transpose(2, 0, 1)[::-1])


@pytest.fixture
def radiance(rgb, rng):
    """The same, with no trace of its 8-bit steps."""
    return (rgb + rng.uniform(-0.5, 0.5, rgb.shape)).astype("f4").clip(0)


@pytest.fixture
def radar(rng):
    def amplitude(side=400, looks=4.4):
        """Speckled sea whose power is 1, with a hull 20 dB above it at (100, 100)."""
        power = cv2.ellipse(np.ones((side, side), "f4"), ((100, 100), (24, 6), 0), 100, -1)
        return np.sqrt(power * rng.gamma(looks, 1 / looks, power.shape)).astype("f4")

    return amplitude


@pytest.fixture
def server(mock, tmp_path, tmp_path_factory, monkeypatch):
    """Serves ``tmp_path`` on this machine; ``requests()`` lists the paths and ranges asked for."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    log = tmp_path_factory.mktemp("server") / "log"
    with mock.served(tmp_path, log) as address:
        yield SimpleNamespace(address=address, requests=lambda: log.read_text().splitlines())
