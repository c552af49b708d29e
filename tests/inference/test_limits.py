"""Areas, lengths and water masks."""

import json

import geopandas
import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose
from pyproj import Transformer

from mmrotate_pairseg import PairSegError, ShipDetector
from mmrotate_pairseg.imagery.rasters import open_scene
from mmrotate_pairseg.inference import areas

X, Y = 500_000, 4_200_000  # where write_tiff puts a scene's corner


class Watched:
    """A scene that notes which windows are read."""

    def __init__(self, scene, water=None):
        self.size, self.georeference = scene.size, scene.georeference
        self.description, self.water = scene.description, water
        self._scene, self.windows = scene, []

    def read(self, window, size):
        self.windows.append(window)
        return self._scene.read(window, size)


def in_metres(*windows, crs=32634):
    """Windows of pixels, as polygons in the scene's own system."""
    boxes = [shapely.box(X + x1, Y - y2, X + x2, Y - y1) for x1, y1, x2, y2 in windows]
    return geopandas.GeoSeries(boxes, crs=crs)


def optical(**settings):
    return ShipDetector("optical", **settings)


def columns(ships):
    return sorted(ships.boxes[:, 0].round().tolist())


@pytest.fixture
def port(write_tiff, harbour):
    return write_tiff(harbour[0][..., ::-1])


@pytest.fixture
def coast(write_tiff, harbour):
    """A strip of 10,240 px, with the harbour at both ends and in the middle."""
    strip = np.full((480, 10_240, 3), np.median(harbour[0], axis=(0, 1)), np.uint8)
    for x in (0, 5120, 9600):
        strip[:, x : x + 640] = harbour[0]
    return write_tiff(strip[..., ::-1], "coast.tif")


def test_an_area_gives_the_ships_of_the_whole_scene_and_reads_little(coast):
    whole = optical()(coast)
    expected = whole[(whole.boxes[:, 0] > 5120) & (whole.boxes[:, 0] < 5500)]
    with open_scene(coast) as scene:
        ships = optical(aoi=in_metres((5120, 0, 5500, 480))).search(watched := Watched(scene))
    assert 0 < len(ships) == len(expected) < len(whole) / 3
    assert_allclose(columns(ships), columns(expected), atol=2)
    assert all(x1 > 4600 and x2 < 6000 for x1, _, x2, _ in watched.windows)


def test_windows_between_two_areas_or_under_an_excluded_one_are_not_read(coast):
    ends, middle = in_metres((0, 0, 640, 480), (9600, 0, 10_240, 480)), (640, -9, 9600, 489)
    for limits in (dict(aoi=ends), dict(exclude=in_metres(middle))):
        with open_scene(coast) as scene:
            ships = optical(**limits).search(watched := Watched(scene))
        assert {round(x / 5000) for x in columns(ships)} == {0, 2}
        assert not any(x1 < 5400 < x2 for x1, _, x2, _ in watched.windows)


@pytest.mark.parametrize("name", ["west.gpkg", "west.shp", "west.geojson", "large.gpkg"])
def test_a_vector_file_and_its_exclusion_part_the_ships(port, tmp_path, name, monkeypatch):
    if name == "large.gpkg":
        monkeypatch.setattr(areas, "_LARGE_FILE", 0)
    in_metres((-5000, -5000, 320, 5000)).to_file(tmp_path / name)
    every = columns(optical()(port))
    assert columns(optical(aoi=tmp_path / name)(port)) == [x for x in every if x < 320] != []
    assert columns(optical(exclude=tmp_path / name)(port)) == [x for x in every if x > 320] != []


def test_a_box_west_of_greenwich_is_not_taken_for_an_option(pairseg, write_tiff, harbour, tmp_path):
    path = write_tiff(harbour[0][..., ::-1], crs="EPSG:32618")
    east = Transformer.from_crs(32618, 4326, always_xy=True).transform(X + 320, Y)[0]
    assert pairseg("detect", path, "--model", "optical", "--aoi", f"-76,37,{east},39")[0] == 0
    found = json.loads((tmp_path / "detections/scene.geojson").read_text())["features"]
    expected = [x for x in columns(optical()(path)) if x < 320]
    assert sorted(round(ship["properties"]["cx"]) for ship in found) == expected != []


def test_a_changed_area_file_gives_fresh_results(pairseg, port, tmp_path):
    for right in (100, 640):
        in_metres((0, 0, right, 480)).to_file(tmp_path / "area.shp")
        assert "earlier" not in pairseg("detect", port, "--aoi", "area.shp")[1]
    assert "earlier" in pairseg("detect", port, "--aoi", "area.shp")[1]


def test_a_box_may_cross_the_antimeridian(write_tiff, harbour):
    x, y = Transformer.from_crs(4326, 32660, always_xy=True).transform(180, 0.1)
    path = write_tiff(harbour[0][..., ::-1], crs="EPSG:32660", origin=(x - 320, y))
    every = columns(optical()(path))
    assert columns(optical(aoi=(179, 0, -179, 1))(path)) == every
    assert columns(optical(aoi=(-180, 0, -179, 1))(path)) == [x for x in every if x > 320] != []


def test_a_polygon_that_crosses_itself_encloses_both_its_lobes(port):
    corners = np.array([(-900, -900), (900, 900), (900, -900), (-900, 900)])
    corners += X + 320, Y - 240
    bow_tie = geopandas.GeoSeries([shapely.Polygon(corners)], crs=32634)
    every = optical()(port)
    across, along = np.abs(every.boxes[:, :2] - (320, 240)).T
    assert columns(optical(aoi=bow_tie)(port)) == columns(every[across > along])
    assert min(columns(every[across > along])) < 320 < max(columns(every[across > along]))


def test_a_scene_outside_the_area_is_not_read_and_says_so(port):
    with open_scene(port) as scene:
        ships = optical(aoi=(37, 20, 39, 22)).search(watched := Watched(scene))
    assert (len(ships), watched.windows) == (0, [])
    assert "none of it lies in the area to search" in ships.search.notes


def test_lengths_are_limited_in_metres(write_tiff, harbour):
    path = write_tiff(harbour[0][..., ::-1], step=2)
    lengths = 2 * optical()(path).boxes[:, 2]
    ships = optical(min_length=250, max_length=300)(path)
    assert 0 < len(ships) == ((lengths > 250) & (lengths < 300)).sum() < len(lengths)
    assert sum(ships.search.left_out.values()) == len(lengths) - len(ships)


def test_nothing_longer_than_a_real_ship_is_reported_unless_asked(pairseg, write_tiff, harbour):
    path = write_tiff(harbour[0][..., ::-1], step=10)  # so the hulls are over 1,100 m long
    count = len(optical(scale=1, max_length=2000)(path))
    printed = pairseg("detect", path, "--model", "optical", "--scale", 1)[1]
    assert count > 3
    assert f"Left out: {count} over 500 m.\n0 ship(s)" in printed


def test_a_water_mask_skips_windows_and_drops_ships_unless_turned_off(coast):
    class WaterInTheWest:
        def has_water(self, window):
            return window[0] < 320

        def afloat(self, boxes):
            return boxes[:, 0] < 320

    with open_scene(coast) as scene:
        masked = optical().search(watched := Watched(scene, WaterInTheWest()))
        every = optical(water_mask=False).search(Watched(scene, WaterInTheWest()))
    assert columns(masked) == [x for x in columns(every) if x < 320] != []
    assert (len(watched.windows), max(columns(every)) > 9600) == (1, True)


@pytest.mark.parametrize(
    ("limits", "cause"),
    [
        (dict(aoi=(1, 2, 3)), "west, south, east and north"),
        (dict(aoi=(22, 37, 20, 39)), "west, south, east and north"),
        (dict(aoi=(X, Y, X + 9, Y + 9)), "in degrees"),
        (dict(aoi=shapely.box(X, Y, X + 9, Y + 9)), "not in degrees"),
        (dict(exclude=shapely.LineString([(0, 0), (1, 1)])), "no polygons"),
        (dict(min_length=90, max_length=50), "from 90 to 50 m"),
        (dict(min_length=20), "need a georeference"),
        (dict(aoi=(20, 37, 22, 39)), "need a georeference"),
    ],
)
def test_limits_that_cannot_apply_are_named(limits, cause):
    with pytest.raises(PairSegError, match=cause):
        optical(**limits)(np.zeros((9, 9, 3), np.uint8))
