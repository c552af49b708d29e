import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery.rasters import open_scene, read_image


@pytest.fixture
def stack(rgb):
    def arrange(order):
        """16-bit bands in an order such as "bgrx", where x is some other band."""
        planes = dict(zip("rgb", rgb, strict=True)) | dict(x=255 - rgb[0])
        return np.array([planes[letter] for letter in order], "u2") * 16

    return arrange


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ("bgr", ["B2", "B3", "B4"]),
        ("xbrg", ["B08", "B02", "B04", "B03"]),
        ("xbgr", ["SR_B1", "SR_B2", "SR_B3", "SR_B4"]),
        ("xgxbr", ["Red edge", "Green", "NIR", "Blue", "Red"]),
        ("bgr", ["B", "G", "R"]),
    ],
)
def test_named_colours_are_found_in_any_order(save, look, stack, rgb, order, names):
    seen = look(save(stack(order), names=names))
    assert_array_equal(seen.rgb, rgb)
    assert not seen.notes


@pytest.mark.parametrize(
    ("order", "numbers"),
    [("bgrx", "3,2,1"), ("rgbx", "1,2,3"), ("bgr", "3,2,1"), ("xbgxrxxx", "5,3,2")],
)
def test_unnamed_colours_are_told_by_the_water_with_a_note(save, look, stack, rgb, order, numbers):
    seen = look(save(stack(order)))
    assert_array_equal(seen.rgb, rgb)
    assert numbers in seen.notes and "--bands" in seen.notes


def test_the_users_bands_come_first(save):
    path = save(np.ones((5, 4, 4), "u1") * np.uint8([10, 20, 30, 40, 50])[:, None, None])
    assert read_image(path, (5, 4, 1))[0, 0].tolist() == [10, 40, 50]
    assert read_image(path, (2,))[0, 0].tolist() == [20, 20, 20]
    with pytest.raises(PairSegError, match="bands 1 to 5"):
        read_image(path, (1, 2, 6))


@pytest.mark.parametrize("third", ["VV/VH", "angle"])
@pytest.mark.parametrize("named", [True, False])
def test_radar_with_three_bands_is_its_vv_band(save, look, radar, third, named):
    vv, vh = radar() ** 2 / 100, radar() ** 2 / 900
    last = vv / vh if third == "VV/VH" else np.linspace(30, 45, 400, dtype="f4") + 0 * vv
    planes, names = ([last, vh, vv], [third, "VH", "VV"]) if named else ([vv, vh, last], None)
    assert_array_equal(look(save(planes, names=names)).rgb, look(save(vv)).rgb)


def test_an_empty_polarisation_yields_to_the_next(save, look, radar):
    vh = radar()
    seen = look(save([vh * np.nan, vh], names=["VV", "VH"]))
    assert_array_equal(seen.rgb, look(save(vh)).rgb)
    assert "band 1 is empty" in seen.notes


def test_an_empty_colour_yields_to_its_neighbour(save, look, rgb):
    planes = rgb / np.float32(255)
    planes[2] = np.nan
    seen = look(save(planes))
    assert_array_equal(seen.rgb, rgb[[0, 1, 1]])
    assert "band 3 is empty" in seen.notes


@pytest.mark.parametrize("fourth", ["zeros", "infrared"])
def test_a_fourth_band_that_is_no_mask_hides_nothing(save, look, rgb, fourth):
    band = 0 * rgb[0] if fourth == "zeros" else np.where(rgb[0] > 60, rgb[0], 0)
    path = save([*rgb, band])
    assert_array_equal(look(path).rgb, rgb)
    with open_scene(path) as scene:
        assert scene.read((0, 0, *scene.size), (64, 48)).min() > 0


@pytest.mark.parametrize("kind", ["alpha", "mask"])
def test_a_true_mask_hides_its_pixels(save, look, rgb, kind):
    opacity = np.full_like(rgb[0], 255)
    opacity[:, :100] = 0
    path = save([*rgb, opacity] if kind == "alpha" else rgb, transform=rasterio.Affine.scale(2))
    if kind == "mask":
        with rasterio.open(path, "r+") as file:
            file.write_mask(opacity)
    assert_array_equal(look(path).rgb, rgb * (opacity > 0))
