import numpy as np
import pytest
import rasterio

from mmrotate_pairseg import ShipDetector


@pytest.fixture(scope="session")
def detector():
    return ShipDetector("optical", score=0.3)


@pytest.fixture
def write_tiff(tmp_path):
    def write(
        pixels, name="scene.tif", crs="EPSG:32634", origin=(500_000, 4_200_000), step=1.0, **more
    ):
        """(H, W, bands) pixels, north up; ``step`` is a pixel's side in the CRS's units."""
        planes = np.atleast_3d(pixels).transpose(2, 0, 1)
        count, height, width = planes.shape
        place = dict(crs=crs, transform=rasterio.Affine(step, 0, origin[0], 0, -step, origin[1]))
        path = tmp_path / name
        with rasterio.open(
            path, "w", "GTiff", width, height, count, dtype=planes.dtype, **place | more
        ) as file:
            file.write(planes)
        return path

    return write
