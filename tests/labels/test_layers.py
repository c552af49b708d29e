"""Rasters have 2 m pixels in UTM zone 33, so a box's pixels follow from its metres by hand."""

import csv
import json
import sys

import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose
from rasterio.control import GroundControlPoint
from rasterio.warp import transform, transform_geom
from shapely.geometry import mapping

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.labels.dataset import read_labels, scan
from mmrotate_pairseg.labels.vectors import read_layers

UTM, WEST, NORTH = "EPSG:32633", 500_000, 5_000_000
SHIP = [35, 25, 50, 10, 0]
LINE = "10 20 60 20 60 30 10 30"
STALE = dict(x1=100, y1=90, x2=150, y2=90, x3=150, y3=100, x4=100, y4=100)


def hull(east=0, south=0):
    """``SHIP``, moved by some metres."""
    x, y = WEST + east, NORTH - south
    return shapely.box(x + 20, y - 60, x + 120, y - 40)


@pytest.fixture
def raster(tmp_path):
    def write(name, east=0, width=200, **place):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        place = place or dict(crs=UTM, transform=rasterio.Affine(2, 0, WEST + east, 0, -2, NORTH))
        with rasterio.open(path, "w", "GTiff", width, 120, 1, dtype="uint8", **place) as file:
            file.write(np.full((1, 120, width), 90, np.uint8))
        return path

    return write


@pytest.fixture
def layer(tmp_path):
    """Saves features, each a geometry in UTM and its fields, as a GIS would."""
    geopandas = pytest.importorskip("geopandas")

    def write(name, *features, crs="EPSG:4326", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        frame = geopandas.GeoDataFrame(
            [fields for _, fields in features], geometry=[shape for shape, _ in features], crs=UTM
        ).to_crs(crs)
        if path.suffix == ".parquet":
            frame.to_parquet(path)
        elif path.suffix == ".csv":
            frame.to_file(path, driver="CSV", GEOMETRY="AS_WKT", CREATE_CSVT="YES")
        else:
            frame.to_file(path, driver="LIBKML" if path.suffix == ".kml" else None, **options)
        return path

    return write


def boxes(found):
    return {record.name: record.boxes.round(1).tolist() for record in found.records}


def result(polygon, **changes):
    """``SHIP`` as a GeoJSON result with no ``image``, and a polygon that may have been edited."""
    [longitude], [latitude] = transform(UTM, "EPSG:4326", [WEST + 70], [NORTH - 50])
    fields = dict(zip(STALE, map(float, LINE.split()), strict=True))
    fields |= dict(longitude=longitude, latitude=latitude, length_m=100.04, beam_m=20.01)
    fields |= {"bearing_deg": 90, "class": "ship", "score": 0.9} | changes
    geometry = transform_geom(UTM, "EPSG:4326", mapping(polygon))
    feature = dict(type="Feature", geometry=geometry, properties=fields)
    return dict(type="FeatureCollection", features=[feature])


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:3035"])
@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "parquet", "kml", "csv", "fgb"])
def test_a_reviewed_layer_labels_its_rasters_by_its_polygons(raster, layer, tmp_path, suffix, crs):
    raster("scenes/a.tif")
    raster("scenes/b.tif", east=1000)
    detected = {"source": "scenes/a.tif", "class": "ship", "score": 0.5} | STALE
    path = layer(f"ships.{suffix}", (hull(), detected), (hull(east=1020), {}), crs=crs)
    for root in (tmp_path, path):
        found = read_labels(root)
        assert boxes(found) == {"a": [SHIP], "b": [[45, 25, 50, 10, 0]]}
        assert [(r.shapes[0].name, r.shapes[0].score) for r in found.records] == [
            ("ship", 0.5),
            ("ship", None),
        ]


def test_a_layer_serves_as_labels_and_as_predictions(raster, layer, tree, pairseg, ap50, tmp_path):
    raster("data/a.tif")
    layer("data/truth.gpkg", (hull(), {}), (hull(south=100), {}))
    layer("found.shp", (hull(), {"source": "data/a.tif", "score": 0.9}), crs=UTM)
    assert ap50("data", "found.shp") == 50
    assert pairseg("data", "check", "data")[0] == 0
    assert pairseg("data", "convert", "data", "--to", "dota", "--out", "dota")[0] == 0
    assert boxes(read_labels(tmp_path / "dota")) == {"a": [SHIP, [35, 75, 50, 10, 0]]}
    assert ap50("dota", "data/truth.gpkg") == 100


def test_a_polygon_pasted_onto_another_raster_goes_with_its_place(raster, layer, tmp_path):
    raster("a.tif")
    raster("b.tif", east=1000)
    fields = {"source": "a.tif", "class": "tug"}
    layer("ships.gpkg", (hull(), fields), (hull(east=1000), fields), (hull(east=9000), {}))
    found = read_labels(tmp_path)
    assert (boxes(found), found.classes) == ({"a": [SHIP], "b": [SHIP]}, ["tug"])
    blank, lost = found.warnings()
    assert "1 polygons have no class, and count as tug" in blank
    assert "1 polygons lie on no image" in lost


def test_two_dates_of_one_port_are_told_apart_by_source(raster, layer, tmp_path):
    raster("may/port.tif")
    raster("june/port.tif")
    ships = [(hull(), {"source": "may/port.tif"}), (hull(east=20), {"source": "june\\port.tif"})]
    layer("ships.gpkg", *ships)
    assert boxes(read_labels(tmp_path)) == {
        "may/port.tif": [SHIP],
        "june/port.tif": [[45, 25, 50, 10, 0]],
    }
    layer("ships.gpkg", *ships, (hull(south=100), {}))
    with pytest.raises(PairSegError, match=r"lies on both .* field source"):
        read_labels(tmp_path)


def test_a_raster_with_no_polygon_is_open_water_if_it_was_searched(raster, layer, tree, tmp_path):
    for k, name in enumerate(["a", "empty", "later"]):
        raster(f"{name}.tif", east=1000 * k)
    layer("ships.gpkg", (hull(), {"source": "a.tif"}))
    assert boxes(read_labels(tmp_path)) == {"a": [SHIP], "empty": [], "later": []}
    tree({".ships.gpkg.pairseg/layer.json": {"images": ["a.tif", "empty.tif"]}})
    found = read_labels(tmp_path)
    assert boxes(found) == {"a": [SHIP], "empty": []}
    assert [path.name for path in found.unlabelled] == ["later.tif"]


def test_a_raster_under_the_ships_of_another_is_not_open_water(raster, layer, tmp_path):
    raster("a.tif")
    raster("a_quicklook.tif")
    layer("ships.gpkg", (hull(), {"source": "a.tif"}))
    assert boxes(read_labels(tmp_path)) == {"a": [SHIP]}


def test_a_layer_finds_rasters_elsewhere_but_prefers_copies_beside_it(raster, layer, tmp_path):
    original = raster("scenes/a.tif")
    layer("review/ships.gpkg", (hull(), {"source": "../scenes/a.tif"}))
    assert [r.image for r in read_labels(tmp_path / "review").records] == [original]
    copy = raster("review/a.tif")
    assert [r.image for r in read_labels(tmp_path / "review").records] == [copy]


def test_areas_and_coasts_beside_the_ships_are_not_labels(raster, layer, tmp_path):
    raster("a.tif")
    layer("land.shp", (hull().buffer(5000), {"name": "coast"}))
    layer("drawn.gpkg", (hull(), {"name": "Ever Given"}))
    assert boxes(found := read_labels(tmp_path)) == {"a": [SHIP]}
    assert (found.classes, "land.shp: not taken" in found.warnings()[0]) == (["ship"], True)
    layer("drawn.gpkg", (hull(), {"class": "ship"}))
    layer("berth.geojson", (hull().buffer(30), {}))
    assert boxes(read_labels(tmp_path)) == {"a": [SHIP]}


def test_raw_results_do_not_label_what_other_labels_have_left_out(raster, tree, tmp_path):
    raster("a.tif")
    raster("b.tif")
    tree({"a.txt": f"{LINE} ship", "detections/b.geojson": result(hull())})
    assert list(boxes(read_labels(tmp_path))) == ["a"]
    tree({"b.geojson": result(hull())})
    assert list(boxes(read_labels(tmp_path))) == ["a", "b"]


def test_two_versions_of_a_layer_are_refused_until_one_is_named(raster, layer, tmp_path):
    raster("a.tif")
    layer("ships.gpkg", (hull(), {"class": "ship"}))
    reviewed = layer("reviewed.gpkg", (hull(east=20), {"class": "ship"}))
    with pytest.raises(PairSegError, match="name the one to use"):
        read_labels(tmp_path)
    assert boxes(read_labels(reviewed)) == {"a": [[45, 25, 50, 10, 0]]}


def test_what_is_no_ships_outline_is_reported(raster, layer, tmp_path):
    raster("a.tif")
    merged = shapely.MultiPolygon([hull(), hull(south=100)])
    shapes = [merged, hull().centroid, None]
    layer("ships.gpkg", *((shape, {"class": "ship"}) for shape in shapes))
    warnings = "\n".join(read_labels(tmp_path).warnings())
    for expected in ("2 separate parts", "feature 2 is a point", "feature 3 has no geometry"):
        assert expected in warnings


def test_an_empty_class_among_several_is_refused(raster, layer, tmp_path):
    raster("a.tif")
    layer("ships.gpkg", *((hull(), {"class": name}) for name in ("tug", "barge", None)))
    with pytest.raises(PairSegError, match="feature 3: it has no class"):
        read_labels(tmp_path)


def test_a_lost_or_wrong_coordinate_system_is_named(raster, layer, tmp_path):
    raster("a.tif")
    layer("ships.shp", (hull(), {"class": "ship"}), crs=UTM)
    projection = tmp_path / "ships.prj"
    projection.write_text(rasterio.CRS.from_epsg(32634).to_wkt())
    assert "no polygon lies on a georeferenced image" in scan(tmp_path).errors[0]
    projection.unlink()
    assert "coordinate system is missing" in scan(tmp_path).errors[0]


def test_a_ship_cut_by_the_antimeridian_is_whole_again(raster, tree, tmp_path):
    [x], [y] = transform("EPSG:4326", "EPSG:32660", [180], [0])
    raster("a.tif", crs="EPSG:32660", transform=rasterio.Affine(2, 0, x - 70, 0, -2, y + 50))
    whole = mapping(shapely.box(x - 50, y - 10, x + 50, y + 10))
    cut = transform_geom("EPSG:32660", "EPSG:4326", whole)
    assert cut["type"] == "MultiPolygon"
    found = read_labels(tree({"ships.geojson": dict(features=[dict(geometry=cut)])}))
    assert (boxes(found), found.warnings()) == ({"a": [SHIP]}, [])


def test_a_result_that_was_moved_in_a_gis_is_scored_where_it_now_is(raster, tree, ap50):
    raster("data/a.tif")
    tree({"data/a.txt": "10 70 60 70 60 80 10 80 ship", "found/a.geojson": result(hull())})
    assert ap50("data", "found") == 0
    tree({"found/a.geojson": result(hull(south=100))})
    assert ap50("data", "found") == 100


@pytest.mark.parametrize(
    "edited",
    [hull(south=4), shapely.affinity.rotate(hull(), 5), shapely.affinity.scale(hull(), 1, 2)],
)
def test_with_no_raster_only_an_unedited_result_can_be_scored(tree, pairseg, ap50, edited):
    tree({"data/a.txt": f"{LINE} ship", "found/a.geojson": result(hull())})
    assert ap50("data", "found") == 100
    tree({"found/a.geojson": result(edited)})
    status, printed = pairseg("evaluate", "data", "found")
    assert (status, "put the georeferenced image with the labels" in printed) == (1, True)


def test_an_unedited_result_survives_another_fit_of_the_control_points(raster, tree, ap50):
    corners = [(row, column) for row in (0, 60, 120) for column in (0, 100, 200)]
    points = [GroundControlPoint(r, c, WEST + 2 * c, NORTH - 2 * r + 130) for r, c in corners]
    raster("data/a.tif", crs=UTM, gcps=points)
    tree({"data/a.txt": f"{LINE} ship", "found/a.geojson": result(hull())})
    assert ap50("data", "found") == 100


def test_ships_with_no_place_keep_their_pixels(tree):
    fields = {"source": "a.png", "class": "ship"} | STALE
    features = [dict(geometry=None, properties=fields)]
    found = read_labels(tree({"a.png": None, "ships.geojson": dict(features=features)}))
    assert boxes(found) == {"a": [[125, 95, 50, 10, 0]]}


def test_an_outline_of_200_kb_fits_in_a_csv_field(raster, tmp_path):
    raster("a.tif")
    outline = transform_geom(UTM, "EPSG:4326", mapping(hull().segmentize(0.04)))
    text = shapely.geometry.shape(outline).wkt
    assert len(text) > 200_000
    with (tmp_path / "ships.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["WKT", "class"], [text, "ship"]])
    assert_allclose(read_labels(tmp_path).records[0].boxes, [SHIP], atol=0.01)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "kml"])
def test_a_file_that_points_at_another_is_not_followed(tree, tmp_path, suffix):
    tree({"real.geojson": result(hull())})
    source = f"<SrcDataSource>{tmp_path / 'real.geojson'}</SrcDataSource>"
    text = f'<OGRVRTDataSource><OGRVRTLayer name="real">{source}</OGRVRTLayer></OGRVRTDataSource>'
    with pytest.raises(PairSegError, match=f"not a .{suffix} file"):
        read_layers(tree({f"ships.{suffix}": text}) / f"ships.{suffix}")


def test_bounds_spare_reading_the_rest_of_a_layer(layer):
    path = layer("land.gpkg", (hull(), {"n": 1}), (hull(east=90_000), {"n": 2}), crs="EPSG:3857")
    assert read_layers(path, (14.9, 45.1, 15.1, 45.2))[0].fields == {"n": [1]}


def test_without_the_extra_geojson_works_and_the_rest_say_what_to_install(
    raster, tree, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    raster("a.tif")
    assert boxes(read_labels(tree({"ships.json": json.dumps(result(hull()))}))) == {"a": [SHIP]}
    with pytest.raises(PairSegError, match=r"pip install .*\[geo\]"):
        read_layers(tree({"ships.gpkg": "SQLite format 3"}) / "ships.gpkg")


def test_what_lay_outside_the_area_of_interest_is_not_taken_for_open_water(
    raster, pairseg, tmp_path
):
    raster("whole.tif")
    raster("cut.tif", east=1000, width=2000)
    raster("outside.tif", east=9000)
    corners = transform(UTM, "EPSG:4326", [WEST - 100, WEST + 1010], [NORTH - 400, NORTH + 100])
    area = ",".join(map(str, np.transpose(corners).ravel()))
    assert pairseg("detect", ".", "--aoi", area, "--out", "ships.geojson")[0] == 0
    found = read_labels(tmp_path)
    assert (boxes(found), found.unlabelled) == (
        {"cut": [], "whole": []},
        [tmp_path / "outside.tif"],
    )
    [warning] = [text for text in found.warnings() if "only part" in text]
    assert "of cut.tif was searched" in warning


def test_a_port_drawn_into_the_layer_of_ships_is_reported(raster, layer, tmp_path):
    raster("a.tif")
    layer("ships.gpkg", (hull(), {"class": "ship"}), (hull().buffer(600), {"class": "ship"}))
    [warning] = read_labels(tmp_path).warnings()
    assert "1 polygons are over 1000 m" in warning
