import shutil
import zipfile
from datetime import datetime, timezone

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Transformer

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery.rasters import open_scene
from mmrotate_pairseg.imagery.sources import images_among, source_files, source_stem

WATER, LAND, CLOUD, UNCLASSIFIED = 6, 5, 9, 7
CORNER = Transformer.from_crs(32634, 4326, always_xy=True).transform(600_000, 4_200_000)
# Reflectances of 0.02, 0.08 and 0.12 at a white of 0.4.
TEN_THOUSANDTHS, GREYS = dict(B04=200, B03=800, B02=1200, B08=2400), [13, 51, 76]


def bands(offset=1000, side=64):
    """Of one reflectance each, with no data in the last 8 columns."""
    for name, value in TEN_THOUSANDTHS.items():
        yield name, np.pad(np.full((side, side - 8), value + offset, "u2"), ((0, 0), (0, 8)))


def check_tile(seen):
    assert_allclose(seen.rgb[:, 5, 5], GREYS, atol=1)
    assert seen.rgb[:, :, -8:].max() == 0
    assert_allclose(seen.georeference.locate(np.zeros(2)), CORNER)


def files_under(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("classes", [None, np.full((32, 32), WATER, "u1")], ids=["L1C", "L2A"])
@pytest.mark.parametrize("offset", [0, 1000])
@pytest.mark.parametrize("packing", [None, zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_sentinel_2_is_its_colours_in_reflectance(tmp_path, mock, look, classes, offset, packing):
    product = mock.sentinel_2(tmp_path, bands(offset), classes, -offset)
    check_tile(seen := look(product if packing is None else mock.zipped(product, packing)))
    assert seen.summary == "optical reflectance, bands B04 B03 B02"
    assert seen.time == datetime(2023, 6, 15, 9, 5, 59, tzinfo=timezone.utc)


def test_sentinel_2s_bands_are_chosen_by_their_numbers(tmp_path, mock, look):
    product = mock.sentinel_2(tmp_path, bands())
    assert_allclose(look(product, (8, 4, 3)).rgb[:, 5, 5], [153, 13, 51], atol=1)
    with pytest.raises(PairSegError, match="no file for band B01"):
        look(product, (1,))


def test_the_classification_keeps_ships_at_a_quay_and_drops_land_and_cloud(tmp_path, mock):
    classes = np.full((200, 200), WATER, "u1")  # of 20 m, so halve the scene's coordinates
    classes[:, :100], classes[140:, 100:] = LAND, CLOUD
    classes[10:30, 100:103] = LAND  # a ship at the quay
    classes[45:55, 140:160] = CLOUD  # a white ship, and the margin that cloud is given
    classes[90:100, 10:40] = UNCLASSIFIED  # a dock's murky water
    classes[20, 20] = classes[23, 22] = UNCLASSIFIED  # roofs
    boxes = dict(
        at_quay=(202, 40, 36, 5, 1.57),
        white=(300, 100, 24, 4, 0),
        in_dock=(50, 190, 20, 4, 0),
        roof=(42, 42, 20, 4, 0),
        in_cloud=(300, 350, 20, 4, 0),
        off_the_edge=(399, 1, 20, 4, 0.7),
    )
    with open_scene(mock.sentinel_2(tmp_path, bands(side=400), classes)) as scene:
        kept = scene.water.afloat(np.array(list(boxes.values())))
        assert np.array(list(boxes))[kept].tolist() == [
            "at_quay",
            "white",
            "in_dock",
            "off_the_edge",
        ]
        assert scene.water.has_water((100, 0, 199, 100))
        assert not scene.water.has_water((0, 0, 100, 100))


@pytest.mark.parametrize(("zipped", "points_in_tiff"), [(False, True), (True, True), (True, False)])
@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_sentinel_1_is_its_like_polarised_amplitude(
    tmp_path, mock, look, radar, zipped, points_in_tiff
):
    vv, vh = (radar() * 100).astype("u2"), (radar() * 30).astype("u2")
    vv[:, :50] = 0
    product = mock.sentinel_1(tmp_path, dict(vh=vh, vv=vv), points_in_tiff)
    seen = look(mock.zipped(product) if zipped else product)
    assert (seen.summary, seen.time.isoformat()) == (
        "SAR amplitude, band VV",
        "2023-06-15T16:23:10+00:00",
    )
    assert_allclose(seen.rgb[0], (vv * 0.358).clip(max=255), rtol=0.05, atol=1)
    assert_allclose(seen.georeference.locate(np.array([100.0, 200])), [23.01, 37.98], atol=1e-6)


def test_a_broken_product_gets_a_message_that_names_the_cause(tmp_path, mock, look):
    product = mock.sentinel_2(tmp_path, bands())
    archive = mock.zipped(product)
    archive.write_bytes(archive.read_bytes()[:3000])
    assert archive in images_among(files_under(tmp_path))
    with pytest.raises(PairSegError, match="unfinished download"):
        look(archive)
    metadata = product / "MTD_MSIL1C.xml"
    metadata.write_text(metadata.read_text().replace("-1000", "none"))
    with pytest.raises(PairSegError, match="metadata is damaged"):
        look(product)
    metadata.unlink()
    with pytest.raises(PairSegError, match="not a Sentinel-2"):
        look(product)


@pytest.fixture
def write_item(tmp_path, mock):
    def write(stored_offset=1000, version="1.0", **properties):
        assets = dict(thumbnail=dict(href="https://127.0.0.1/preview.jpg", roles=["thumbnail"]))
        for (name, plane), colour in zip(
            bands(stored_offset), ("red", "green", "blue", "nir"), strict=True
        ):
            mock.write_band(tmp_path / f"bands/{name}.tif", plane, "GTiff")
            if version == "1.0":
                fields = {"eo:bands": [dict(name=name, common_name=colour)]}
                fields["raster:bands"] = [dict(nodata=0, scale=1e-4, offset=-0.1)]
            else:
                fields = {"bands": [{"eo:common_name": colour}], "nodata": 0}
                fields |= {"raster:scale": 1e-4, "raster:offset": -0.1}
            assets[name] = dict(href=f"./bands/{name}.tif", **fields)
        mock.write_band(tmp_path / "bands/SCL.tif", np.full((32, 32), LAND, "u1"), "GTiff", 20)
        assets["scl"] = dict(href="bands/SCL.tif")
        return mock.stac_item(tmp_path / "item.json", assets, **properties)

    return write


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_stac_item_gives_bands_offsets_time_and_the_classification(write_item, look, version):
    check_tile(seen := look(item := write_item(version=version)))
    assert seen.time == datetime(2023, 6, 15, 9, 20, 1, tzinfo=timezone.utc)
    with open_scene(item) as scene:
        assert not scene.water.has_water((0, 0, 64, 64))


@pytest.mark.parametrize("flag", [True, False])
def test_an_offset_that_is_already_taken_off_is_not_taken_again(write_item, look, flag):
    check_tile(look(write_item(0, **{"earthsearch:boa_offset_applied": flag})))


def test_a_stac_item_may_have_one_image_or_polarisations(tmp_path, mock, save, look, rgb, radar):
    save(rgb[::-1], "bgr.tif"), save(radar(), "a.tif"), save(0 * radar(), "b.tif")
    names = [dict(common_name=colour) for colour in ("blue", "green", "red")]
    item = mock.stac_item(tmp_path / "i.json", dict(image={"href": "bgr.tif", "eo:bands": names}))
    assert_array_equal(look(item).rgb, rgb)
    item = mock.stac_item(item, dict(vh=dict(href="b.tif"), vv=dict(href="a.tif")))
    assert_array_equal(look(item).rgb, look(tmp_path / "a.tif").rgb)
    item = mock.stac_item(item, dict(depth=dict(href="b.tif"), wind=dict(href="a.tif")))
    with pytest.raises(PairSegError, match="depth, wind"):
        look(item)


def test_a_stac_item_is_read_from_its_address(write_item, server, look, tmp_path):
    (tmp_path / "items").mkdir()
    shutil.copy(write_item(), tmp_path / "items/S2B_34SGH")
    shutil.move(tmp_path / "bands", tmp_path / "items")
    check_tile(look(f"{server.address}/items/S2B_34SGH"))


def test_a_vrt_is_its_mosaic_and_depends_on_its_pieces(tmp_path, mock, save, look, rgb):
    pieces = [save(rgb[..., :300], "tiles/west.tif"), save(rgb[..., 300:], "tiles/east.tif")]
    bands = [[("west.tif", band, 0, 0), ("east.tif", band, 300, 0)] for band in (1, 2, 3)]
    inner = mock.vrt(tmp_path / "tiles/inner.vrt", (640, 480), bands)
    bands = [[("tiles/inner.vrt", band, 0, 0)] for band in (1, 2, 3)]
    outer = mock.vrt(tmp_path / "outer.vrt", (640, 480), bands)
    assert_array_equal(look(outer).rgb, rgb)
    assert source_files(outer) == [outer, inner, *pieces]
    assert images_among(files_under(tmp_path)) == [outer]
    pieces[1].unlink()
    with pytest.raises(PairSegError, match=r"east\.tif"):
        look(outer)


def test_a_product_in_a_folder_is_one_image(tmp_path, mock, write_item, save):
    product, item, loose = mock.sentinel_2(tmp_path, bands()), write_item(), save(np.eye(4))
    archive = mock.zipped(product)
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as other:
        other.writestr("a.txt", "")
    (tmp_path / "labels.json").write_text("{}")
    assert images_among(files_under(tmp_path)) == [product, archive, item, loose]
    assert images_among(files_under(product)) == [product]
    assert source_stem(product) == source_stem(archive) == product.name[:-5]
    assert set(files_under(product)) < set(source_files(product))


def test_a_product_that_was_unpacked_beside_its_zip_is_searched_once(pairseg, tmp_path, mock):
    mock.zipped(mock.sentinel_2(tmp_path / "in", bands()))
    mock.sentinel_2(tmp_path / "in", bands(), np.full((32, 32), WATER, "u1"))
    assert " in 2 image(s)" in pairseg("detect", "in")[1]
