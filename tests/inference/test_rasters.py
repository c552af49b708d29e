import cv2
import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery.rasters import image_size, open_scene, read_image

RAMP = np.linspace(0, 1, 100 * 100).reshape(100, 100)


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


@pytest.mark.parametrize(("dtype", "top"), [("uint16", 3000), ("float32", 0.4)])
def test_deep_pixels_get_one_stretch_for_the_whole_scene(write_tiff, dtype, top):
    path = write_tiff((RAMP * top).astype(dtype))
    whole = read_image(path)
    assert_allclose(whole[..., 0], RAMP * 255, atol=4)
    with open_scene(path) as scene:
        assert_array_equal(scene.read((10, 0, 30, 10), (20, 10)), whole[:10, 10:30])


@pytest.mark.parametrize(("blank", "nodata"), [(np.nan, None), (-3e38, -3e38), (9999, 9999)])
def test_nodata_is_black_and_leaves_the_stretch_alone(write_tiff, blank, nodata):
    path = write_tiff(np.hstack([RAMP, np.full_like(RAMP, blank)]).astype("f4"), nodata=nodata)
    assert_allclose(read_image(path)[..., 0], np.hstack([RAMP * 255, 0 * RAMP]), atol=4)
    with open_scene(path) as scene:
        assert scene.read((100, 0, 200, 100), (100, 100)) is None


def test_bands_come_from_the_user_their_names_or_their_order(write_tiff):
    path = write_tiff(np.ones((4, 4, 5), np.uint8) * np.uint8([10, 20, 30, 40, 50]))

    def bgr(bands=None):
        with open_scene(path, bands) as scene:
            return scene.read((0, 0, 4, 4), (4, 4))[0, 0].tolist()

    assert (bgr(), bgr((5, 4, 1)), bgr((2,))) == ([30, 20, 10], [10, 40, 50], [20, 20, 20])
    with rasterio.open(path, "r+") as file:
        file.descriptions = ("B01", "B02", "B03", "B04", "B08")
    assert bgr() == [20, 30, 40]
    with pytest.raises(PairSegError, match="bands 1 to 5"):
        bgr((1, 2, 6))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp"])
def test_a_truncated_image_is_refused(tmp_path, harbour, suffix):
    content = cv2.imencode(suffix, harbour[0])[1].tobytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(content[: len(content) // 2])
    with pytest.raises(PairSegError, match="damaged"):
        read_image(path)


def test_a_file_that_points_at_another_is_not_followed(tmp_path, write_tiff):
    source = f"<SimpleSource><SourceFilename>{write_tiff(RAMP)}</SourceFilename></SimpleSource>"
    band = f'<VRTRasterBand dataType="Byte" band="1">{source}</VRTRasterBand>'
    (tmp_path / "a.tif").write_text(
        f'<VRTDataset rasterXSize="9" rasterYSize="9">{band}</VRTDataset>'
    )
    with pytest.raises(PairSegError, match="not an image"):
        read_image(tmp_path / "a.tif")


def test_an_oversized_image_is_refused_from_its_header(write_tiff):
    with pytest.raises(PairSegError, match="over the limit"):
        read_image(write_tiff(np.zeros((1, 200_001), np.uint8)))
