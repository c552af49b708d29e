"""What a second run into the same folder does."""

import hashlib
import json

import pytest
from rasterio.crs import CRS


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*"))


def test_a_batch_resumes_but_redoes_what_has_changed(pairseg, image, harbour, tmp_path):
    for name in "abc":
        image(f"in/{name}.png")
    pairseg("detect", "in")
    assert "(3 done earlier)" in pairseg("detect", "in")[1]
    (tmp_path / "detections/a.json").unlink()
    image("in/b.png", harbour[0][:100])
    assert "(1 done earlier)" in pairseg("detect", "in")[1]
    assert json.loads((tmp_path / "detections/b.json").read_text())["height"] == 100
    assert "earlier" not in pairseg("detect", "in", "--score", 0.99)[1]


def test_labels_and_corrected_results_are_never_written_over(pairseg, image, tmp_path):
    label = image("a.png").with_suffix(".txt")
    label.write_text("mine")
    status, printed = pairseg("detect", "a.png", "--format", "dota", "--out", ".")
    assert (status, "--overwrite" in printed, label.read_text()) == (1, True, "mine")
    assert pairseg("detect", "a.png", "--format", "dota", "--out", ".", "--overwrite")[0] == 0
    label.write_text("corrected")
    assert pairseg("detect", "a.png", "--format", "dota", "--out", ".")[0] == 1
    assert label.read_text() == "corrected"


def test_a_new_or_changed_georeference_gives_fresh_results_and_no_doubles(pairseg, image, tmp_path):
    image("in/a.png")
    pairseg("detect", "in")
    for east in (500_000, 600_000):
        (tmp_path / "in/a.png.aux.xml").write_text(
            f"<PAMDataset><SRS>EPSG:32633</SRS><GeoTransform>{east}, 1, 0, 0, 0, -1</GeoTransform>"
            "</PAMDataset>"
        )
        assert "earlier" not in pairseg("detect", "in")[1]
        assert names(tmp_path / "detections") == ["a.geojson"]
    assert first_ship(tmp_path)["longitude"] == pytest.approx(15.9, abs=0.01)


def test_a_changed_world_file_gives_fresh_results(pairseg, image, tmp_path):
    image("a.png").with_suffix(".prj").write_text(CRS.from_epsg(32633).to_wkt())
    for east, longitude in ((500_000, 15), (600_000, 15.9)):
        (tmp_path / "a.pgw").write_text(f"1\n0\n0\n-1\n{east}\n0\n")
        pairseg("detect", "a.png")
        assert first_ship(tmp_path)["longitude"] == pytest.approx(longitude, abs=0.01)


def first_ship(folder):
    return json.loads((folder / "detections/a.geojson").read_text())["features"][0]["properties"]


def test_a_renamed_folder_of_images_gives_no_doubles(pairseg, image, tmp_path):
    image("in/a.png")
    pairseg("detect", "in")
    (tmp_path / "in").rename(tmp_path / "harbours")
    assert pairseg("detect", "harbours")[0] == 0
    assert names(tmp_path / "detections") == ["a.json"]
    assert json.loads((tmp_path / "detections/a.json").read_text())["image"] == "../harbours/a.png"


def test_images_and_results_that_move_together_stay_done(pairseg, image, tmp_path):
    image("job/in/a.png")
    pairseg("detect", "job/in", "--out", "job/out")
    (tmp_path / "job").rename(tmp_path / "moved")
    assert "(1 done earlier)" in pairseg("detect", "moved/in", "--out", "moved/out")[1]


def test_a_deleted_image_keeps_its_result_when_a_namesake_comes(pairseg, image, harbour, tmp_path):
    pairseg("detect", image("monday/a.png"))
    (tmp_path / "monday/a.png").unlink()
    pairseg("detect", image("tuesday/a.png", harbour[0][:100]))
    assert names(tmp_path / "detections") == ["a.json", "tuesday/a.json"]


def test_a_picture_stays_only_while_it_shows_the_results(pairseg, image, tmp_path):
    pairseg("detect", image("a.png"), "--draw")
    pairseg("detect", "a.png", "--format", "csv")
    assert names(tmp_path / "detections") == ["a.csv", "a.json", "a.ships.jpg"]
    pairseg("detect", "a.png", "--score", 0.99)
    assert names(tmp_path / "detections") == ["a.csv", "a.json"]


@pytest.mark.parametrize(
    "damage",
    [b"\xff\xfe\x00", b"[]", b"7", b"{}", b'{"job": 3}', b"[" * 100_000],
    ids=["bytes", "list", "number", "empty", "fields", "deep"],
)
def test_a_damaged_line_of_the_journal_spoils_nothing(pairseg, image, harbour, tmp_path, damage):
    pairseg("detect", image("a.png", harbour[0][:64, :64]))
    with (tmp_path / "detections/.pairseg-journal").open("ab") as journal:
        journal.write(b"\n" + damage)
    status, printed = pairseg("detect", "a.png", image("b.png", harbour[0][:64, :64]))
    assert (status, "in 2 image(s) (1 done earlier)" in printed) == (0, True)


def test_a_journal_of_release_0_2_keeps_its_names_and_guards_its_edits(pairseg, image, tmp_path):
    (out := tmp_path / "detections").mkdir()
    lines = []
    for folder, stem in (("x", "a"), ("y", "a-2"), ("z", "a-3")):
        status = (path := image(f"in/{folder}/a.png")).stat()
        (out / f"{stem}.json").write_text("as written")
        job = f"('0.2.0', (), None, False, (1, 2)) ({status.st_mtime_ns}, {status.st_size})"
        files = {f"{stem}.json": hashlib.sha256(b"as written").hexdigest()[:20]}
        lines.append(json.dumps(dict(image=str(path), stem=stem, job=job, ships=0, files=files)))
    (out / ".pairseg-journal").write_text("\n" + "\n".join(lines))
    (out / "a-3.json").write_text("corrected")
    (tmp_path / "in/y").rename(tmp_path / "in/renamed")
    assert "a-3.json was edited" in pairseg("detect", "in")[1]
    assert names(out) == ["a-2.json", "a-3.json", "a.json"]
    assert json.loads((out / "a-2.json").read_text())["image"] == "../in/renamed/a.png"
    assert (out / "a-3.json").read_text() == "corrected"
