import os

import cv2
import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery import gdal_raster
from mmrotate_pairseg.imagery.rasters import image_size, open_scene, read_image


@pytest.mark.parametrize("suffix", [".png", ".BMP", ".tif"])
def test_8_bit_pixels_come_back_exactly(tmp_path, harbour, suffix):
    path = tmp_path / f"港 [1]!{suffix}"
    path.write_bytes(cv2.imencode(suffix, harbour[0])[1])
    assert_array_equal(read_image(path), harbour[0])


def test_a_png_named_jpg_and_a_palette_read_as_colours(tmp_path):
    picture = Image.new("RGB", (4, 4), (200, 100, 0)).convert("P", palette=Image.Palette.ADAPTIVE)
    picture.save(tmp_path / "a.jpg", "PNG")
    assert read_image(tmp_path / "a.jpg")[0, 0].tolist() == [0, 100, 200]


@pytest.mark.parametrize("code", range(1, 9))
@pytest.mark.parametrize(
    ("name", "bands"), [("a.jpg", None), ("a.jpg", (1, 2, 3)), ("a.png", None)]
)
def test_exif_rotation_is_applied_as_opencv_applies_it(tmp_path, harbour, code, name, bands):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = code
    for saved in (name, "reference.jpg"):
        Image.fromarray(harbour[0]).save(tmp_path / saved, exif=exif, quality=100, subsampling=0)
    expected = cv2.imread(str(tmp_path / "reference.jpg"))
    assert image_size(tmp_path / name) == expected.shape[1::-1]
    with open_scene(tmp_path / name, bands) as scene:
        assert np.abs(scene.read((0, 0, *scene.size), scene.size) - expected.astype(int)).max() < 8


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp"])
def test_a_truncated_image_is_refused(tmp_path, harbour, suffix):
    content = cv2.imencode(suffix, harbour[0])[1].tobytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(content[: len(content) // 2])
    with pytest.raises(PairSegError, match="damaged"):
        read_image(path)


def test_an_oversized_image_is_refused_from_its_header(save):
    with pytest.raises(PairSegError, match="over the limit"):
        read_image(save(np.zeros((1, 200_001), np.uint8)))


def test_a_16_bit_png_keeps_its_depth(tmp_path, harbour):
    cv2.imwrite(str(tmp_path / "a.png"), harbour[0].astype("u2") * 4)
    assert_array_equal(read_image(tmp_path / "a.png"), harbour[0])


@pytest.mark.parametrize(("dtype", "top"), [("uint8", 255), ("uint16", 65535)])
def test_white_is_zero_reads_as_the_plain_image(save, look, rgb, dtype, top):
    plain = rgb[1].astype(dtype) * (top // 255)
    assert_array_equal(look(save(top - plain, photometric="miniswhite")).rgb[0], rgb[1])


def test_4_bit_pixels_span_black_to_white(save, look):
    ramp = np.arange(16, dtype="u1").reshape(4, 4)
    assert_array_equal(look(save(ramp, nbits=4)).rgb[0], ramp * 17)


def test_a_name_too_long_for_a_side_file_is_read(tmp_path, harbour):
    path = tmp_path / f"{'a' * 250}.tif"
    path.write_bytes(cv2.imencode(".tif", harbour[0])[1])
    assert_array_equal(read_image(path), harbour[0])


def test_a_tiff_whose_name_is_not_utf_8_gets_a_message(tmp_path, harbour):
    path = tmp_path / os.fsdecode(b"caf\xe9.tif")
    path.write_bytes(cv2.imencode(".tif", harbour[0])[1])
    with pytest.raises(PairSegError, match="not UTF-8"):
        read_image(path)


@pytest.mark.parametrize("suffix", [".tif", ".jpg"])
def test_strips_too_wide_for_the_cache_are_decoded_once(tmp_path, harbour, monkeypatch, suffix):
    cv2.imwrite(str(path := tmp_path / f"wide{suffix}"), harbour[0])
    whole = read_image(path, (1, 2, 3))
    monkeypatch.setattr(gdal_raster, "CACHE_BYTES", 1000)
    with open_scene(path, (1, 2, 3)) as scene:
        assert_array_equal(scene.read((0, 100, 200, 400), (200, 300)), whole[100:400, :200])
        path.write_bytes(b"")
        with rasterio.Env(GDAL_CACHEMAX=1):  # which empties it
            assert_array_equal(
                scene.read((400, 100, 600, 400), (200, 300)), whole[100:400, 400:600]
            )
