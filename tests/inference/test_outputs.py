import csv
import io
import json

import numpy as np
import pytest
import rasterio
import shapely
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.warp import transform

from mmrotate_pairseg import Ships
from mmrotate_pairseg.imagery.georeference import Georeference
from mmrotate_pairseg.inference.outputs import to_csv, to_geojson


def placed(epsg, longitude, latitude, step):
    [x], [y] = transform("EPSG:4326", f"EPSG:{epsg}", [longitude], [latitude])
    return Georeference(CRS.from_epsg(epsg), rasterio.Affine(step, 0, x, 0, -step, y))


def ship(georeference, angle=0.0, name="ship"):
    box = np.array([[0, 0, 100, 20, angle]], float)
    return Ships(box, np.array([0.9]), np.array([0]), (name,), (9, 9), georeference)


@pytest.mark.parametrize(
    ("georeference", "degrees", "expected"),
    [
        # UTM shrinks its central meridian by 0.9996.
        (placed(32634, 21, 60, 2), -60, (200.08, 40.02, 30)),
        # At 60 degrees north, a degree is 55,800 m to the east and 111,412 m to the north.
        (placed(4326, 21, 60, 1e-5), 0, (55.8, 22.28, 90)),
        (placed(4326, 21, 60, 1e-5), -90, (111.41, 11.16, 0)),
        (placed(3857, 21, 60, 1), 0, (50.13, 10.01, 90)),
    ],
)
def test_lengths_are_true_metres_and_bearings_run_from_north(georeference, degrees, expected):
    [row] = csv.DictReader(io.StringIO(to_csv(ship(georeference, np.radians(degrees)), "")))
    measured = [
        float(row[key]) for key in ("longitude", "latitude", "length_m", "beam_m", "bearing_deg")
    ]
    assert measured == pytest.approx([21, 60, *expected], abs=0.02)


def test_ground_control_points_place_a_scene():
    points = [
        GroundControlPoint(r, c, 10 + c / 1000, 50 - r / 1000) for r in (0, 99) for c in (0, 99)
    ]
    place = Georeference(CRS.from_epsg(4326), points).locate(np.array([[20.0, 40.0]]))
    assert place[0] == pytest.approx([10.02, 49.96])


def test_geojson_rings_are_closed_anticlockwise_longitudes_and_latitudes():
    content = json.loads(to_geojson(ship(placed(32634, 21, 38, 1), 0.4), ""))
    [ring] = content["features"][0]["geometry"]["coordinates"]
    assert "crs" not in content
    assert ring[0] == ring[-1] == pytest.approx([21, 38], abs=1e-3)
    assert shapely.LinearRing(ring).is_ccw


def test_a_ship_on_the_antimeridian_is_cut_in_two():
    [feature] = json.loads(to_geojson(ship(placed(32660, 180, 0, 1)), ""))["features"]
    halves = shapely.geometry.shape(feature["geometry"]).geoms
    assert sorted(round(half.centroid.x) for half in halves) == [-180, 180]
    assert feature["properties"]["length_m"] == pytest.approx(100, abs=0.2)


def test_no_georeference_means_no_coordinates():
    [feature] = json.loads(to_geojson(ship(None), ""))["features"]
    assert feature["geometry"] is None
    assert not {"longitude", "length_m"} & feature["properties"].keys()


def test_a_class_name_cannot_become_a_formula():
    [row] = csv.DictReader(io.StringIO(to_csv(ship(None, name="=1+1,2"), "")))
    assert row["class"] == "'=1+1,2"
