import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery.times import parse_time

PLACE = dict(crs="EPSG:4326", transform=rasterio.Affine(1e-4, 0, 20, 0, -1e-4, 50))


def test_a_numpy_array_is_blue_first_at_any_depth(look, harbour, rgb):
    assert_array_equal(look(harbour[0]).rgb, rgb)
    assert_array_equal(look(harbour[0] / 255).rgb, rgb)
    assert_array_equal(look(harbour[0][..., 0]).rgb, rgb[[2, 2, 2]])


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_pil_image_is_red_first(look, rgb, mode):
    assert_array_equal(look(Image.fromarray(rgb.transpose(1, 2, 0)).convert(mode)).rgb, rgb)


def test_a_16_bit_pil_image_keeps_its_depth(look, rgb):
    assert_array_equal(look(Image.fromarray(rgb[1].astype("u2") * 16)).rgb[0], rgb[1])


def test_a_rasterio_data_set_is_read_and_left_open(save, look, rgb):
    with rasterio.open(save(rgb, **PLACE)) as dataset:
        seen = look(dataset)
        assert not dataset.closed
    assert_array_equal(seen.rgb, rgb)
    assert_allclose(seen.georeference.locate(np.array([100.0, 100])), [20.01, 49.99])
    with pytest.raises(PairSegError, match="closed"):
        look(dataset)


@pytest.mark.parametrize("form", ["bands first", "bands last", "data set"])
def test_a_slice_of_an_xarray_keeps_its_bands_and_place(save, look, rgb, form):
    rioxarray = pytest.importorskip("rioxarray")
    path = save(rgb[::-1].astype("u2") * 9, names=["B02", "B03", "B04"], **PLACE)
    with rioxarray.open_rasterio(path) as array:
        array = array[:, 100:, 200:].expand_dims(time=[np.datetime64("2021-03-04T05:06:07")])
        if form == "bands last":
            array = array.transpose(..., "band")
        elif form == "data set":
            array = array.assign_coords(band=["blue", "green", "red"]).to_dataset("band")
        seen = look(array)
    assert_array_equal(seen.rgb, rgb[:, 100:, 200:])
    assert_allclose(seen.georeference.locate(np.zeros(2)), [20.02, 49.99])
    assert seen.time.isoformat() == "2021-03-04T05:06:07+00:00"


def test_a_series_of_images_is_not_taken_for_bands(look):
    xarray = pytest.importorskip("xarray")
    with pytest.raises(PairSegError, match="select one image"):
        look(xarray.DataArray(np.zeros((3, 9, 9)), dims=("time", "y", "x")))


@pytest.mark.parametrize("image", [np.zeros((3, 9, 9)), np.zeros((0, 9)), np.zeros(9), 7])
def test_what_is_no_image_is_refused(look, image):
    with pytest.raises(PairSegError, match="an image"):
        look(image)


@pytest.mark.parametrize(
    "text", ["2022-04-13T15:07:59.024Z", "2022-04-13 11:37:59-03:30", "S2A_20220413T150759_B04"]
)
def test_times_come_out_in_utc(text):
    assert parse_time(text).isoformat() == "2022-04-13T15:07:59+00:00"
