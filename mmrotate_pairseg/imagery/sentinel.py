"""Sentinel-2 L1C and L2A, and Sentinel-1 GRD, in ESA's SAFE layout."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from lxml import etree
from rasterio import Affine
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS

from ..errors import PairSegError
from .bands import POLARISATIONS, Band, Raster
from .classification import Classification
from .placing import Placing, place, place_by_points
from .safe import Product
from .stack import BandFile, Stack
from .times import parse_time

# In the order of the metadata's band_id, with each band's finest pixels in metres.
_BANDS = dict(B01=60, B02=10, B03=10, B04=10, B05=20, B06=20, B07=20, B08=10, B8A=20)
_BANDS |= dict(B09=60, B10=60, B11=20, B12=20)
_RED = list(_BANDS).index("B04")
_IMAGE = r"\.(jp2|tiff?)"


@contextmanager
def open_product(path: Path) -> Iterator[Raster]:
    product = Product(path)
    try:
        if metadata := product.find(r"MTD_MSIL(1C|2A)\.xml"):
            stack = _sentinel_2(product, product.xml(metadata))
        elif any("-grd-" in name.lower() for name in product.names):
            stack = _sentinel_1(product)
        else:
            raise PairSegError(f"{path}: not a Sentinel-2 L1C or L2A or a Sentinel-1 GRD product")
    except (ValueError, ZeroDivisionError) as error:
        raise PairSegError(f"{path}: the product's metadata is damaged ({error})") from error
    with stack:
        yield stack


def _sentinel_2(product: Product, metadata: etree._Element) -> Stack:
    """Reflectance is (stored + offset) / quantification. Products before 2022 have no offset."""
    quantification = _text(metadata, "BOA_QUANTIFICATION_VALUE", "QUANTIFICATION_VALUE")
    scale = 1 / float(quantification or 10_000)
    offsets = {
        int(element.get("band_id", "")): float(element.text or "")
        for element in metadata.iter("{*}BOA_ADD_OFFSET", "{*}RADIO_ADD_OFFSET")
    }
    files = []
    for index, (name, metres) in enumerate(_BANDS.items()):
        offset = offsets.get(index, 0) * scale
        band = Band("uint16", name, nodata=0, scale=scale, offset=offset, unit="reflectance")
        file = product.find(f"IMG_DATA/.*_{name}(_{metres}m)?{_IMAGE}")
        files.append(BandFile(band, partial(product.open, file, f"band {name}")))
    stack = Stack(str(product.path), files, _RED)
    stack.time = parse_time(_text(metadata, "PRODUCT_START_TIME"))
    if stack.georeference is None and (tile := product.find(r"MTD_TL\.xml")):
        stack.georeference, stack.notes = _place_tile(product.xml(tile), stack.size)
    if classes := product.find(f"_SCL_20m{_IMAGE}"):
        stack.water = Classification(stack.enter_context(product.open(classes, "SCL")), stack.size)
    return stack


def _sentinel_1(product: Product) -> Stack:
    names = {name: product.find(f"measurement/.*-grd-{name}-.*{_IMAGE}") for name in POLARISATIONS}
    present = [name for name, file in names.items() if file] or [POLARISATIONS[0]]
    files = [
        BandFile(
            Band("uint16", name.upper(), nodata=0, unit="amplitude"),
            partial(product.open, names[name], "any polarisation"),
        )
        for name in present
    ]
    stack = Stack(str(product.path), files, 0)
    stack.time = parse_time(Path(names[present[0]] or "").name)
    annotation = product.find(rf"annotation/[^/]*-grd-{present[0]}-[^/]*\.xml")
    if stack.georeference is None and annotation:
        stack.georeference, stack.notes = _place_swath(product.xml(annotation), stack.size)
    return stack


def _place_tile(tile: etree._Element, size: tuple[int, int]) -> Placing:
    x, y = float(_text(tile, "ULX")), float(_text(tile, "ULY"))
    crs = CRS.from_epsg(int(_text(tile, "HORIZONTAL_CS_CODE").removeprefix("EPSG:")))
    return place(crs, Affine(10, 0, x, 0, -10, y), size)


def _place_swath(annotation: etree._Element, size: tuple[int, int]) -> Placing:
    fields = ("line", "pixel", "longitude", "latitude")
    points = [
        GroundControlPoint(*(float(_text(point, field)) for field in fields))
        for point in annotation.iter("{*}geolocationGridPoint")
    ]
    return place_by_points(CRS.from_epsg(4326), points, size)


def _text(root: etree._Element, *tags: str) -> str:
    """Of the first element with one of these tags; empty if there is none."""
    element = next(root.iter(*(f"{{*}}{tag}" for tag in tags)), None)
    return "" if element is None else (element.text or "").strip()
