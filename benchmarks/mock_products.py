"""Products in the layouts that ESA and STAC publish, holding any pixels. The tests use them too."""

import json
import multiprocessing
import shutil
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import rasterio
from rasterio.control import GroundControlPoint

CRS, WEST, NORTH = "EPSG:32634", 600_000, 4_200_000


def write_band(path, plane, driver, metres=10, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    place = dict(crs=CRS, transform=rasterio.Affine(metres, 0, WEST, 0, -metres, NORTH))
    with rasterio.open(
        path, "w", driver, *plane.shape[::-1], 1, dtype=plane.dtype, **place | options
    ) as file:
        file.write(plane, 1)
    return path


def sentinel_2(folder, bands, classes=None, offset=-1000):
    """A SAFE folder: L2A if it has 20 m ``classes``, else L1C. ``bands`` gives (name, plane)."""
    level, tile = "1C" if classes is None else "2A", "T34SGH_20230615T090559"
    safe = folder / f"S2B_MSIL{level}_20230615T090559_N0509_R050_T34SGH_20230615T104512.SAFE"
    images = f"GRANULE/L{level}_T34SGH_A032771_20230615T091234/IMG_DATA"
    lossless = dict(reversible=True, quality=100, blockxsize=1024, blockysize=1024)
    names = []
    for name, plane in bands:
        names.append(f"{tile}_{name}" if classes is None else f"R10m/{tile}_{name}_10m")
        write_band(safe / images / f"{names[-1]}.jp2", plane, "JP2OpenJPEG", **lossless)
    if classes is not None:
        names.append(f"R20m/{tile}_SCL_20m")
        write_band(safe / images / f"{names[-1]}.jp2", classes, "JP2OpenJPEG", 20, **lossless)
        coarse = safe / images / f"R20m/{tile}_B04_20m.jp2"  # L2A repeats bands at each size
        shutil.copy(safe / images / f"{names[-1]}.jp2", coarse)
    prefix, offset_tag = ("", "RADIO") if classes is None else ("BOA_", "BOA")
    offsets = [
        f'<{offset_tag}_ADD_OFFSET band_id="{index}">{offset}</{offset_tag}_ADD_OFFSET>'
        for index in range(13 if offset else 0)
    ]
    files = "".join(f"<IMAGE_FILE>{images}/{name}</IMAGE_FILE>" for name in names)
    (safe / f"MTD_MSIL{level}.xml").write_text(
        f"""<?xml version="1.0" encoding="UTF-8"?>
<n1:Level-{level}_User_Product
  xmlns:n1="https://psd-14.sentinel2.eo.esa.int/PSD/User_Product_Level-{level}.xsd">
<n1:General_Info><Product_Info>
  <PRODUCT_START_TIME>2023-06-15T09:05:59.024Z</PRODUCT_START_TIME>
  <Product_Organisation><Granule_List><Granule>{files}</Granule></Granule_List>
  </Product_Organisation>
</Product_Info><Product_Image_Characteristics>
  <{prefix}QUANTIFICATION_VALUE unit="none">10000</{prefix}QUANTIFICATION_VALUE>
  {"".join(offsets)}
</Product_Image_Characteristics></n1:General_Info></n1:Level-{level}_User_Product>"""
    )
    (safe / "manifest.safe").write_text("<XFDU/>")
    return safe


def sentinel_1(folder, polarisations, points_in_tiff=True):
    """A GRD SAFE folder whose top left corner is at 23° E, 38° N, with pixels of 0.0001°."""
    safe = folder / "S1A_IW_GRDH_1SDV_20230615T162310_20230615T162335_049000_05E470_A1B2.SAFE"
    (safe / "annotation/calibration").mkdir(parents=True)
    for number, (name, plane) in enumerate(polarisations.items(), 1):
        stem = f"s1a-iw-grd-{name}-20230615t162310-20230615t162335-049000-05e470-00{number}"
        points = [
            GroundControlPoint(row, column, 23 + column / 1e4, 38 - row / 1e4, 0)
            for row in np.linspace(0, plane.shape[0] - 1, 10).round().tolist()
            for column in np.linspace(0, plane.shape[1] - 1, 21).round().tolist()
        ]
        place = dict(crs="EPSG:4326", gcps=points) if points_in_tiff else dict(crs=None)
        measurement = safe / "measurement" / f"{stem}.tiff"
        write_band(measurement, plane, "GTiff", transform=None, blockysize=1, **place)
        grid = "".join(
            f"<geolocationGridPoint><line>{p.row:.0f}</line><pixel>{p.col:.0f}</pixel>"
            f"<latitude>{p.y}</latitude><longitude>{p.x}</longitude></geolocationGridPoint>"
            for p in points
        )
        (safe / "annotation" / f"{stem}.xml").write_text(
            f"<product><geolocationGrid><geolocationGridPointList>{grid}"
            "</geolocationGridPointList></geolocationGrid></product>"
        )
        (safe / "annotation/calibration" / f"noise-{stem}.xml").write_text("<noise/>")
    (safe / "manifest.safe").write_text("<XFDU/>")
    return safe


def zipped(safe, compression=zipfile.ZIP_DEFLATED):
    path = safe.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for file in sorted(safe.rglob("*")):
            archive.write(file, file.relative_to(safe.parent))
    return path


def stac_item(path, assets, **properties):
    """``assets`` maps keys to STAC's fields, of which ``href`` is enough."""
    item = dict(
        type="Feature",
        stac_version="1.0.0",
        id=path.stem,
        geometry=None,
        properties=dict(datetime="2023-06-15T09:20:01.5Z") | properties,
        assets=assets,
        links=[],
    )
    path.write_text(json.dumps(item))
    return path


def vrt(path, size, sources, dtype="Byte"):
    """A mosaic. ``sources`` has, for each band, a list of (file name, its band, left, top)."""
    bands = ""
    for number, pieces in enumerate(sources, 1):
        bands += f'<VRTRasterBand dataType="{dtype}" band="{number}">'
        for name, band, left, top in pieces:
            extent = f'xSize="{size[0] - left}" ySize="{size[1] - top}"'
            bands += (
                f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>'
                f'<SourceBand>{band}</SourceBand><SrcRect xOff="0" yOff="0" {extent}/>'
                f'<DstRect xOff="{left}" yOff="{top}" {extent}/></SimpleSource>'
            )
        bands += "</VRTRasterBand>"
    path.write_text(
        f'<VRTDataset rasterXSize="{size[0]}" rasterYSize="{size[1]}"><SRS>{CRS}</SRS>'
        f"<GeoTransform>{WEST}, 10, 0, {NORTH}, 0, -10</GeoTransform>{bands}</VRTDataset>"
    )
    return path


class _Ranges(SimpleHTTPRequestHandler):
    """Serves parts of files, and writes each request's path and length to ``log``."""

    def __init__(self, *arguments, log, **options):
        self._log = log
        super().__init__(*arguments, **options)

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            return self.send_error(404)
        size = path.stat().st_size
        first, _, last = self.headers.get("Range", "=0-").partition("=")[2].partition("-")
        first, last = int(first), min(int(last or size), size - 1)
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Range", f"bytes {first}-{last}/{size}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.end_headers()
        with path.open("rb") as file:
            file.seek(first)
            self.wfile.write(file.read(last + 1 - first))

    def log_message(self, *_):
        with self._log.open("a") as file:
            print(self.path, self.headers.get("Range", "whole"), file=file)


def _serve(folder, log, pipe):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Ranges, directory=folder, log=log))
    pipe.send(server.server_port)
    server.serve_forever()


@contextmanager
def served(folder, log):
    """The address of a folder on this machine. GDAL may hold Python's lock while it waits for an
    answer, so the server is a process and not a thread.
    """
    log.touch()
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("fork").Process(target=_serve, args=(folder, log, theirs))
    server.start()
    try:
        yield f"http://127.0.0.1:{ours.recv()}"
    finally:
        server.terminate()
        server.join()
