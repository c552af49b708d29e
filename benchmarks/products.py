"""Time and memory for each kind of input, at its usual size and at ten times the pixels.

`reading` opens each input and reads it in the detector's windows, with no network. `tile` runs
`pairseg detect` from a whole Sentinel-2 zip to a GeoPackage, and then over 1% of it.
"""

import argparse
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import cv2
import mock_products as mock
import numpy as np
import rasterio
from pyproj import Transformer
from timing import command

from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.model_folder import DEFAULT_MODEL

TILE_SIDE = 10_980
_READ = """
import sys
from mmrotate_pairseg.imagery.rasters import open_scene
from mmrotate_pairseg.inference.tiling import WHOLE_SHIPS
with open_scene(sys.argv[1]) as scene:
    columns, rows = WHOLE_SHIPS.spans(scene.size, (1, 1))
    for y in rows:
        for x in columns:
            scene.read((x.start, y.start, x.end, y.end), (x.end - x.start, y.end - y.start))
"""


class Inputs:
    """Each method writes an input of about ``side`` squared pixels, and returns its name."""

    def __init__(self, port: Path, radar: Path | None, cleanup: ExitStack):
        with rasterio.open(port) as file:
            reflectance = file.read([1, 2, 3]) / np.iinfo(file.dtypes[0]).max
        self._colours = (reflectance * 10_000 + 1000).astype("u2")
        self._picture, self._radar, self._cleanup = read_image(port), radar, cleanup

    def sentinel_2_zip(self, folder, side):
        """L2A, all classed as water, so that no window is skipped."""
        planes = (repeated(plane, side, side) for plane in self._colours)
        bands = zip(("B04", "B03", "B02"), planes, strict=True)
        safe = mock.sentinel_2(folder, bands, np.full((side // 2, side // 2), 6, "u1"))
        archive = mock.zipped(safe)
        shutil.rmtree(safe)
        return archive

    def sentinel_1_zip(self, folder, side):
        with rasterio.open(self._radar) as file:
            amplitude = repeated((file.read(1) * 4).astype("u2"), side, side)
        return mock.zipped(mock.sentinel_1(folder, dict(vv=amplitude)))

    def stac_item(self, folder, side):
        assets = {}
        for colour, plane in zip(("red", "green", "blue"), self._colours, strict=True):
            mock.write_band(folder / f"{colour}.tif", repeated(plane, side, side), "COG")
            stored = [dict(nodata=0, scale=1e-4, offset=-0.1)]
            assets[colour] = {"href": f"{colour}.tif", "raster:bands": stored}
        return mock.stac_item(folder / "item.json", assets)

    def vrt(self, folder, side):
        corners = [(x, y) for y in range(0, side, 512) for x in range(0, side, 512)]
        for x, y in corners:
            mock.write_band(folder / f"{x}_{y}.tif", repeated(self._colours[0], 512, 512), "GTiff")
        pieces = [(f"{x}_{y}.tif", 1, x, y) for x, y in corners]
        return mock.vrt(folder / "mosaic.vrt", (side, side), [pieces], "UInt16")

    def remote_cog(self, folder, side):
        mock.write_band(folder / "scene.tif", repeated(self._colours[0], side, side), "COG")
        return f"{self._cleanup.enter_context(mock.served(folder, folder / 'log'))}/scene.tif"

    def striped_tiff(self, folder, side):
        """Three 16-bit bands."""
        width, path = side**2 // 3072, folder / "wide.tif"
        place = mock.CRS, rasterio.Affine(10, 0, mock.WEST, 0, -10, mock.NORTH)
        with rasterio.open(
            path, "w", "GTiff", width, 3072, 3, *place, "uint16", compress="lzw"
        ) as file:
            file.write(np.array([repeated(plane, 3072, width) for plane in self._colours]))
        return path

    def wide_jpeg(self, folder, side):
        cv2.imwrite(str(folder / "wide.jpg"), repeated(self._picture, 3072, side**2 // 3072))
        return folder / "wide.jpg"


class Kind(NamedTuple):
    """What a table calls an input, and the side of a square of its usual pixels."""

    title: str
    side: int = 4344


KINDS = {
    "sentinel_2_zip": Kind("Sentinel-2 zip", 1736),
    "sentinel_1_zip": Kind("Sentinel-1 zip"),
    "stac_item": Kind("STAC item of three COGs", 2500),
    "vrt": Kind("VRT of 512 px files"),
    "remote_cog": Kind("COG on a loopback server", 2500),
    "striped_tiff": Kind("Striped TIFF, 3,072 px high"),
    "wide_jpeg": Kind("JPEG, 3,072 px high"),
}


def repeated(pixels, height, width):
    """Mirrored, or cut, to a size."""
    padding = [(0, max(height - pixels.shape[0], 0)), (0, max(width - pixels.shape[1], 0))]
    if pixels.ndim == 3:
        padding.append((0, 0))
    return np.pad(pixels, padding, "symmetric")[:height, :width]


def time_reading(inputs, names, root):
    print("| Input | Megapixels | Seconds | Peak MB |\n|---|---|---|---|")
    for name in names:
        kind, figures = KINDS[name], []
        for times in (1, 10):
            with tempfile.TemporaryDirectory(dir=root) as folder:
                source = getattr(inputs, name)(Path(folder), round(kind.side * times**0.5))
                figures.append(command([sys.executable, "-c", _READ, source], folder))
        (seconds, megabytes), (more_seconds, more_megabytes) = figures
        print(
            f"| {kind.title} | {kind.side**2 / 1e6:.0f}, {kind.side**2 / 1e5:.0f}"
            f" | {seconds:.1f}, {more_seconds:.1f} | {megabytes:.0f}, {more_megabytes:.0f} |",
            flush=True,
        )


def time_tile(archive, model, root):
    to_degrees = Transformer.from_crs(mock.CRS, 4326, always_xy=True).transform
    west, north = to_degrees(mock.WEST + 60_000, mock.NORTH - 60_000)
    east, south = to_degrees(mock.WEST + 60_000 + TILE_SIDE, mock.NORTH - 60_000 - TILE_SIDE)
    print("| Search | Seconds | Peak MB |\n|---|---|---|")
    searches = {"1% of the tile": [f"--aoi={west},{south},{east},{north}"], "The whole tile": []}
    for index, (name, options) in enumerate(searches.items()):
        words = ["detect", archive, "--model", model, "--out", f"{index}.gpkg", *options]
        seconds, megabytes = command([sys.executable, "-m", "mmrotate_pairseg", *words], root)
        print(f"| {name} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["reading", "tile"])
    parser.add_argument("port", type=Path, help="Sentinel-2's red, green, blue; 65535 is 100%%")
    parser.add_argument("--radar", type=Path, help="SAR amplitude, for sentinel_1_zip")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--keep", type=Path, help="a folder in which the tile's zip is reused")
    args = parser.parse_args()
    with ExitStack() as cleanup:
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        inputs = Inputs(args.port, args.radar, cleanup)
        if args.what == "reading":
            kinds = [kind for kind in args.kinds if args.radar or kind != "sentinel_1_zip"]
            time_reading(inputs, kinds, root)
        else:
            folder = (args.keep or root).absolute()
            archive = next(folder.glob("*.zip"), None) or inputs.sentinel_2_zip(folder, TILE_SIDE)
            time_tile(archive, args.model, root)


if __name__ == "__main__":
    main()
