"""One layer for a whole batch, read back by GDAL and GeoPandas."""

import csv
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from pyproj import Transformer

from mmrotate_pairseg.inference.counts import format_counts
from mmrotate_pairseg.inference.layer_formats import FIELDS, LAYER_FORMATS, Layer


@pytest.fixture
def scenes(write_tiff, harbour, tmp_path):
    """The harbour in two UTM zones, under one name."""
    for folder, crs in (("a", "EPSG:32634"), ("b", "EPSG:32618")):
        (tmp_path / "in" / folder).mkdir(parents=True)
        write_tiff(harbour[0][..., ::-1], f"in/{folder}/port.tif", crs)


def read(path):
    return geopandas.read_parquet(path) if path.suffix == ".parquet" else geopandas.read_file(path)


def feature(geometry=None, **fields):
    return dict(type="Feature", geometry=geometry, properties=dict.fromkeys(FIELDS) | fields)


def write(path, features):
    for suffix, content in LAYER_FORMATS[path.suffix].write(Layer(features, {})).items():
        path.with_suffix(suffix).write_bytes(content)
    return read(path)


@pytest.mark.parametrize("suffix", LAYER_FORMATS)
def test_a_layer_holds_each_ship_in_its_place(pairseg, scenes, harbour, tmp_path, suffix):
    assert pairseg("detect", "in", "--model", "optical", "--out", f"out/ships{suffix}")[0] == 0
    layer = read(tmp_path / f"out/ships{suffix}")
    assert layer.crs.to_epsg() == 4326
    assert layer["id"].is_unique
    assert set(layer["class"]) == {"ship"}
    centres = shapely.points(harbour[1][:, :2] * [1, -1] + [500_000, 4_200_000])
    for source, epsg in (("../in/a/port.tif", 32634), ("../in/b/port.tif", 32618)):
        ships = layer[layer["source"] == source].to_crs(epsg)
        assert shapely.contains(ships.union_all(), centres).mean() >= 0.8
        stated = ships["length_m"].astype(float) * ships["beam_m"].astype(float)
        assert ships.area.to_numpy() == pytest.approx(stated.to_numpy(), rel=0.01)


@pytest.mark.parametrize("suffix", LAYER_FORMATS)
def test_a_layer_may_be_empty_or_hold_times_halves_and_unplaced_ships(tmp_path, suffix):
    assert write(tmp_path / f"none{suffix}", []).empty
    halves = shapely.MultiPolygon([shapely.box(179, 0, 180, 1), shapely.box(-180, 0, -179, 1)])
    features = [
        feature(shapely.box(0, 0, 1, 1).__geo_interface__, id="s1", time="2024-03-01T10:20:30Z"),
        feature(halves.__geo_interface__, id="s2", source="港口.tif"),
        feature(id="s3", cx=5.0),
    ]
    layer = write(tmp_path / f"ships{suffix}", features)
    np.testing.assert_array_equal(shapely.area(layer.geometry.to_numpy()), [1, 2, np.nan])
    assert pandas.Timestamp(layer["time"][0]) == pandas.Timestamp("2024-03-01 10:20:30", tz="UTC")
    assert layer["source"][1] == "港口.tif"


def test_ids_are_the_same_in_another_batch_format_and_folder(pairseg, scenes, tmp_path):
    pairseg("detect", "in", "--out", "all.gpkg")
    (tmp_path / "in").rename(tmp_path / "moved")
    pairseg("detect", "moved/a", "--out", "deep/one.geojson")
    both, one = read(tmp_path / "all.gpkg"), read(tmp_path / "deep/one.geojson")
    assert len(one) > 0
    assert list(both[both["source"] == "in/a/port.tif"]["id"]) == list(one["id"])


def test_a_layer_resumes_grows_and_survives_a_renamed_folder(pairseg, scenes, tmp_path):
    def run(*arguments):
        printed = pairseg("detect", *arguments, "--out", "ships.gpkg")[1]
        return printed, read(tmp_path / "ships.gpkg")["source"].value_counts().to_dict()

    [count] = run("in/a")[1].values()
    printed, counts = run("in/b")
    assert "keeps 1 image(s) of earlier runs" in printed
    assert counts == {"in/a/port.tif": count, "in/b/port.tif": count}
    assert "(2 done earlier)" in run("in")[0]
    (tmp_path / "in").rename(tmp_path / "ports")
    assert run("ports")[1] == {"ports/a/port.tif": count, "ports/b/port.tif": count}
    assert run("ports/b", "--overwrite")[1] == {"ports/b/port.tif": count}


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson"])
def test_an_edited_layer_is_never_written_over(pairseg, scenes, tmp_path, suffix):
    path = tmp_path / f"ships{suffix}"
    pairseg("detect", "in/a", "--out", path)
    read(path).assign(**{"class": "tanker"}).to_file(path)
    status, printed = pairseg("detect", "in", "--out", path)
    assert (status, "was edited" in printed, set(read(path)["class"])) == (1, True, {"tanker"})
    assert pairseg("detect", "in/a", "--out", path, "--overwrite")[0] == 0
    assert set(read(path)["class"]) == {"ship"}


def test_a_geopackage_with_edits_in_its_log_is_kept(pairseg, scenes, tmp_path):
    pairseg("detect", "in/a", "--out", "ships.gpkg")
    with closing(sqlite3.connect(tmp_path / "ships.gpkg")) as editor:
        editor.executescript("PRAGMA journal_mode=WAL; DELETE FROM ships")
        status, printed = pairseg("detect", "in", "--out", "ships.gpkg", "--overwrite")
    assert (status, "is open in another program" in printed) == (1, True)


def test_a_side_file_of_something_else_is_kept(pairseg, scenes, tmp_path):
    (tmp_path / "ships.prj").write_text("another system")
    assert pairseg("detect", "in/a", "--out", "ships.csv")[0] == 1
    assert (tmp_path / "ships.prj").read_text() == "another system"


def test_formats_of_one_name_lie_side_by_side(pairseg, scenes, tmp_path):
    for suffix in (".shp", ".csv", ".shp"):
        assert pairseg("detect", "in/a", "--out", f"ships{suffix}")[0] == 0
    assert len(read(tmp_path / "ships.shp")) == len(read(tmp_path / "ships.csv")) > 0


def test_a_layer_holds_the_good_images_and_their_pictures_lie_beside_it(pairseg, scenes, tmp_path):
    (tmp_path / "in/b/port.tif").write_text("not a picture")
    assert pairseg("detect", "in", "--out", "ships.geojson", "--draw")[0] == 1
    content = json.loads((tmp_path / "ships.geojson").read_text())
    assert list(content["searches"]) == ["in/a/port.tif"]
    assert (tmp_path / "ships.pictures/a/port.ships.jpg").exists()


def test_a_file_name_cannot_become_a_formula(pairseg, scenes, tmp_path):
    shutil.copy(tmp_path / "in/a/port.tif", tmp_path / "=1+1.tif")
    pairseg("detect", "=1+1.tif", "--out", "ships.csv")
    row = next(csv.DictReader((tmp_path / "ships.csv").read_text().splitlines()))
    to_degrees = Transformer.from_crs(32634, 4326, always_xy=True).transform
    place = to_degrees(500_000 + float(row["cx"]), 4_200_000 - float(row["cy"]))
    assert row["source"] == "'=1+1.tif"
    assert (float(row["longitude"]), float(row["latitude"])) == pytest.approx(place)


def test_counts_are_by_image_and_length():
    ships = [("b", 24.9), ("b", 25), ("b", 300), ("a", 120), ("a", None)]
    features = [feature(source=source, length_m=length) for source, length in ships]
    table = format_counts(Layer(features, dict(a={}, b={}, calm={})))
    assert [line.split() for line in table.splitlines()[1:-1]] == [
        ["3", "1", "1", "0", "0", "1", "b"],
        ["2", "0", "0", "0", "1", "0", "a"],
        ["0", "0", "0", "0", "0", "0", "calm"],
        ["5", "1", "1", "0", "1", "1", "All"],
    ]
    assert table.splitlines()[-1].startswith("1 ship(s) have no polygon")


def test_without_the_extra_its_command_is_given_before_any_search(
    pairseg, scenes, monkeypatch, tmp_path
):
    monkeypatch.setitem(sys.modules, "geopandas", None)
    status, printed = pairseg("detect", "in", "--out", "ships.gpkg")
    assert (status, printed.count("\n")) == (1, 1)
    assert "pip install 'mmrotate_pairseg[geo]'" in printed
    assert pairseg("detect", "in/a", "--out", "ships.geojson")[0] == 0
