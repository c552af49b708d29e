import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from rasterio import Affine
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.rpc import RPC

from mmrotate_pairseg.imagery.georeference import HAS_SPLINES
from mmrotate_pairseg.imagery.sources import source_files

BLANK = np.zeros((400, 600), "u1")
POINTS = np.array([[100.0, 100], [250.5, 310.25]])
METRES_PER_DEGREE = 111_319.49  # along the equator
needs_splines = pytest.mark.skipif(not HAS_SPLINES, reason="rasterio 1.3 has none")


def grid(longitude, rows=5):
    """Control points whose latitude falls by 0.0001° a row, from the equator."""
    places = [(r, c) for r in np.linspace(0, 400, rows) for c in np.linspace(0, 600, 13)]
    points = [GroundControlPoint(r, c, longitude(c), -r / 1e4) for r, c in places]
    return dict(crs="EPSG:4326", gcps=points)


def check(georeference, places, degrees=1e-6):
    assert_allclose(georeference.locate(POINTS), places, rtol=0, atol=degrees)
    assert_allclose(georeference.to_pixels(np.array(places)), POINTS, atol=degrees * 1e4)


@needs_splines
def test_control_points_that_terrain_shifted_do_not_move_the_sea(save, look):
    path = save(BLANK, **grid(lambda column: 10 + (column + 40 * (column == 550)) / 1e4))
    check(look(path).georeference, [[10.01, -0.01], [10.02505, -0.031025]], degrees=1e-5)


@pytest.mark.parametrize(
    "place",
    [
        grid(lambda column: (179.98 + column / 1e4 + 180) % 360 - 180),
        dict(crs="EPSG:4326", transform=Affine(1e-4, 0, 179.98, 0, -1e-4, 0)),
    ],
)
def test_a_scene_may_cross_the_antimeridian(save, look, place):
    georeference = look(save(BLANK, **place)).georeference
    check(georeference, [[179.99, -0.01], [-179.99495, -0.031025]])
    [[length, _, bearing]] = georeference.measure(np.array([[200.0, 100, 20, 4, 0]]))
    assert (length, bearing) == pytest.approx((0.002 * METRES_PER_DEGREE, 90), abs=0.01)


@needs_splines
def test_two_rows_of_control_points_are_enough(save, look):
    georeference = look(save(BLANK, **grid(lambda column: column / 1e4, rows=2))).georeference
    check(pickle.loads(pickle.dumps(georeference)), [[0.01, -0.01], [0.02505, -0.031025]])


@pytest.mark.parametrize("count", [1, 2, 13])
def test_control_points_in_one_line_give_pixels_with_a_note(save, look, count):
    points = grid(lambda column: column / 1e4)["gcps"][:count]
    seen = look(save(BLANK, crs="EPSG:4326", gcps=points))
    assert seen.georeference is None and "three control points" in seen.notes


def test_rpcs_give_places(save, look):
    def term(index, value=1.0):
        return (np.eye(20)[index] * value).tolist()

    # RPCs count from the first pixel's centre.
    rpcs = RPC(
        0, 100, 0, 0.02, term(0), term(2, -1), -0.5, 200, 15, 0.03, term(0), term(1), -0.5, 300
    )
    check(look(save(BLANK, rpcs=rpcs)).georeference, [[15.01, -0.01], [15.02505, -0.031025]])


@pytest.mark.parametrize(
    ("name", "world"), [("a.jpg", "a.jgw"), ("a.png", "a.wld"), ("a.tif", "a.tfw")]
)
def test_a_world_file_gives_places_once_a_prj_names_the_system(tmp_path, look, name, world):
    cv2.imwrite(str(path := tmp_path / name), BLANK)
    (tmp_path / world).write_text("0.0001\n0\n0\n-0.0001\n20.00005\n49.99995\n")
    assert ".prj" in look(path).notes
    (tmp_path / "a.prj").write_text(CRS.from_epsg(4326).to_wkt(version="WKT1_ESRI"))
    check(look(path).georeference, [[20.01, 49.99], [20.02505, 49.968975]])
    assert [file.name for file in source_files(path)] == [name, world, "a.prj"]


@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:4326", Affine(1, 0, 500_000, 0, -1, 5_000_000)),
        ("EPSG:32633", Affine(1e-5, 0, 15, 0, -1e-5, 45)),
        ("EPSG:32633", Affine(1, 0, 1e12, 0, -1, 1e12)),
        ("EPSG:32633", Affine(0, 0, 500_000, 0, 0, 0)),
    ],
)
def test_impossible_coordinates_give_a_note_that_names_the_system(save, look, crs, transform):
    seen = look(save(BLANK, crs=crs, transform=transform))
    assert seen.georeference is None and crs in seen.notes


def test_a_plain_picture_has_no_place_and_no_note(save, look):
    seen = look(save(BLANK))
    assert seen.georeference is None and not seen.notes
