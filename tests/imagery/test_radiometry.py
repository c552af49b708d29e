import cv2
import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal

from mmrotate_pairseg import PairSegError, ShipDetector
from mmrotate_pairseg.imagery.rasters import open_scene


@pytest.mark.parametrize(
    ("dtype", "gain"), [("u2", 257), ("u2", 12), ("i2", 4), ("f4", 1 / 255), ("f8", 0.3)]
)
def test_an_8_bit_picture_in_a_wider_type_comes_back_as_it_was(save, look, rgb, dtype, gain):
    assert_array_equal(look(save(rgb.astype(dtype) * gain)).rgb, rgb)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset"), [("u2", 12, 1000), ("u2", 10, 1000), ("f4", 2 / 255, -1)]
)
def test_an_8_bit_picture_with_an_offset_comes_back_as_it_was(save, look, rgb, dtype, gain, offset):
    rgb = rgb.copy()
    rgb[:, 300:310, 300:320], rgb[:, 310:320, 300:320] = 255, 0
    assert_array_equal(look(save(rgb.astype(dtype) * gain + offset)).rgb, rgb)


def test_an_offset_does_not_wash_out_an_8_bit_picture_of_open_sea(save, look, rng):
    sea = rng.normal(64, 4, (3, 300, 300)).round().astype("u2")
    assert_allclose(look(save(sea * 12 + 1000)).rgb, sea, atol=2)


def test_deep_pixels_give_the_ships_of_the_8_bit_picture(save, radiance, harbour):
    ships = ShipDetector("optical")(save((radiance * 11).astype("u2")))
    distances = np.linalg.norm(ships.boxes[:, None, :2] - harbour[1][:, :2], axis=2)
    assert len(ships) == len(harbour[1]) and distances.min(axis=0).max() < 5


def test_the_unit_of_optical_values_does_not_matter(save, look, radiance):
    counts = look(save((radiance * 30).astype("u2")))
    assert counts.summary == "optical counts, bands 1 2 3"
    assert_allclose(look(save(radiance / 700)).rgb, counts.rgb, atol=2)


def test_a_window_looks_as_it_does_in_the_whole_scene(save, look, radiance):
    whole = look(path := save(radiance)).rgb
    with open_scene(path) as scene:
        assert_array_equal(scene.read((10, 0, 30, 10), (20, 10))[..., 2], whole[0, :10, 10:30])


@pytest.mark.parametrize("softness", [0.1, 12])
def test_cloud_leaves_the_rest_as_it_was(save, look, radiance, softness):
    cover = cv2.circle(np.zeros(radiance.shape[1:], "f4"), (560, 400), 90, 1, -1)
    cover = cv2.GaussianBlur(cover, (0, 0), softness)
    clear, cloudy = look(save(radiance)).rgb, look(save(radiance + 1500 * cover)).rgb
    assert_allclose(cloudy[:, cover == 0], clear[:, cover == 0], rtol=0.05, atol=1)
    assert cloudy[:, 400, 560].min() > 240


def test_a_few_hulls_leave_the_open_sea_dark_and_keep_their_shades(save, look, rng):
    sea = rng.normal([[[300]], [[420]], [[500]]], 8, (3, 900, 900)).astype("u2")
    empty = look(save(sea)).rgb
    sea[:, 100:104, 100:108], sea[:, 104:108, 100:108] = 2000, 4000
    seen = look(save(sea)).rgb
    assert_allclose(seen[:, 200:], empty[:, 200:], atol=1)
    assert 30 < empty.mean() < 80 and 200 < seen[0, 101, 101] < seen[0, 105, 101] - 10


@pytest.mark.parametrize(
    ("dtype", "fill", "nodata"),
    [
        ("f4", -9999, None),
        ("f4", -3e38, None),
        ("f4", np.nan, None),
        ("u2", 65535, None),
        ("u2", 0, None),
        ("i2", -32768, None),
        ("u2", 9999, 9999),
        ("f4", -3e38, -3e38),
    ],
)
def test_fill_is_black_and_leaves_the_rest_as_it_was(save, look, radiance, dtype, fill, nodata):
    plain = (radiance * 10).astype(dtype)
    expected = np.pad(look(save(plain)).rgb, ((0, 0), (0, 0), (0, 1000)))
    path = save(np.pad(plain, ((0, 0), (0, 0), (0, 1000)), constant_values=fill), nodata=nodata)
    assert_allclose(look(path).rgb, expected, atol=1)
    with open_scene(path) as scene:
        assert scene.read((700, 0, 800, 100), (100, 100)) is None


def test_a_saturated_hull_is_not_taken_for_fill(save, look, rgb):
    deep = np.pad(rgb.astype("u2") * 257, ((0, 0), (0, 0), (0, 30)), constant_values=65535)
    deep[:, 200:220, 200:300] = 65535
    seen = look(save(deep)).rgb
    assert seen[:, 200:220, 200:300].min() == 255 and seen[:, :, -30:].max() == 0


def test_a_small_island_of_data_in_a_large_scene_is_found(save, look, radiance):
    scene = np.zeros((256 * 11, 256 * 11), "u2")
    scene[266:506, 266:506] = island = (radiance[1, :240, :240] * 10).astype("u2")
    seen = look(save(scene, nodata=0, tiled=True)).rgb[0, 266:506, 266:506]
    assert_allclose(seen, look(save(island)).rgb[0], rtol=0.1, atol=2)


def test_a_scene_with_no_data_says_so(save, look):
    seen = look(save(np.full((64, 64), np.nan, "f4")))
    assert seen.rgb is None and "every pixel is masked" in seen.notes


def test_an_image_too_small_to_measure_spans_black_to_white(save, look):
    assert look(save(np.array([[0, 200, 1000]], "u2"))).rgb[0].tolist() == [[0, 51, 255]]


@pytest.mark.parametrize(("looks", "sea"), [(1, 26.6), (4.4, 35)])
@pytest.mark.parametrize(
    ("values", "store"),
    [
        ("amplitude", lambda amplitude: amplitude / 10),
        ("amplitude", lambda amplitude: (amplitude * 90).round().astype("u2")),
        ("amplitude", lambda amplitude: (amplitude * np.exp(1j * amplitude)).astype("c8")),
        ("power", lambda amplitude: (amplitude / 10) ** 2),
        ("power", lambda amplitude: (amplitude * 90) ** 2),
        ("decibels", lambda amplitude: 20 * np.log10(amplitude / 10)),
        ("decibels", lambda amplitude: 20 * np.log10(amplitude * 90)),
    ],
)
def test_radar_is_shown_as_amplitude_with_a_dark_sea(save, look, radar, looks, sea, values, store):
    amplitude = radar(looks=looks)
    seen = look(save(store(amplitude)))
    assert seen.summary == f"SAR {values}, band 1"
    assert_allclose(seen.rgb[0], (amplitude / amplitude.mean() * sea).clip(max=255), 0.05, 1)


@pytest.mark.parametrize("sea", [6, 60])
def test_radar_that_was_clipped_keeps_its_white(save, look, radar, sea):
    levels = radar() * sea
    levels[95:105, 80:120] = 1000
    levels = levels.clip(max=255)
    assert_allclose(look(save(levels / 70)).rgb[0], levels, atol=1)


def test_a_flat_crest_of_smooth_radar_sea_is_not_white(save, look, rng):
    sea = rng.normal(100, 5, (400, 400)).astype("f4")
    sea[50:52, 50:52] = 135
    assert look(save(sea), None, "amplitude").rgb.mean() < 70


def test_spiky_sea_clutter_stays_dark(save, look, rng):
    clutter = rng.gamma(0.4, 1, (400, 400)).astype("f4")
    assert np.percentile(look(save(clutter), None, "amplitude").rgb, 99) < 70


def test_speckle_that_was_enlarged_is_still_radar(save, look, rng):
    speckle = cv2.resize(rng.exponential(1, (100, 100)).astype("f4"), (600, 600))
    assert look(save(speckle)).summary.startswith("SAR")


def test_a_citys_glints_do_not_darken_the_radar_sea(save, look, radar, rng):
    scene = radar()
    scene[:, 200:] *= 3
    city = scene.copy()
    city[:, 200:] *= np.where(rng.random(city[:, 200:].shape) < 0.05, 40, 1)
    plain, glinting = (look(save(values)) for values in (scene, city))
    assert glinting.summary == plain.summary == "SAR amplitude, band 1"
    assert_allclose(glinting.rgb[0, :, :200], plain.rgb[0, :, :200], atol=2)


def test_grainy_open_sea_is_not_stretched_as_land_is(save, look, rng):
    sea = rng.normal(1000, 80, (400, 400)).astype("f4")
    assert_allclose(look(save(sea)).rgb[0], sea * 255 / 4000, atol=2)


def test_one_band_that_is_taken_for_optical_names_the_option(save, look, radiance):
    assert "--radiometry" in look(save(radiance[0])).notes
    assert look(save(radiance)).notes == ""


def test_radar_ships_in_open_sea_are_those_of_the_8_bit_picture(save, radar):
    amplitude, detector = cv2.GaussianBlur(radar(1200), (0, 0), 0.7), ShipDetector("sar")
    for stored in ((amplitude * 20).clip(0, 255).astype("u1"), (amplitude * 80).astype("u2")):
        assert_allclose(detector(save(stored)).boxes[:, :2], [[100, 100]], atol=2)


def test_a_wedge_of_zeros_in_decibels_is_fill(save, look, radar):
    decibels = 20 * np.log10(radar() / 10)
    wedge = np.tri(400, k=-250, dtype=bool)
    seen, plain = look(save(np.where(wedge, 0, decibels))).rgb[0], look(save(decibels)).rgb[0]
    assert_allclose(seen, np.where(wedge, 0, plain), atol=2)


def test_the_users_word_and_then_the_files_overrule_the_sample(save, look, radar):
    path = save(radar(), names=["Intensity_VV"])
    assert look(path).summary == "SAR power, band Intensity_VV"
    assert look(path, None, "optical").summary == "optical counts, band Intensity_VV"
    assert "--radiometry" in look(save(radar())).notes
    with pytest.raises(PairSegError, match="amplitude or power"):
        look(path, None, "sonar")


def test_a_files_scale_and_offset_are_applied(save, look, radar):
    decibels = 20 * np.log10(radar() / 10)
    expected = look(save(decibels)).rgb
    path = save(((decibels + 60) * 100).astype("u2"), transform=rasterio.Affine.scale(2))
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.01], [-60]
    assert_allclose(look(path).rgb, expected, atol=1)
