import json
import re

import cv2
import pytest

from mmrotate_pairseg.labels.dota import format_dota


@pytest.fixture
def image(tmp_path, harbour):
    def write(name, pixels=harbour[0]):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", pixels)[1])
        return path

    return write


def results(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name[0] != "."}


@pytest.mark.parametrize("kind", ["geojson", "dota", "csv", "json", "labelme"])
def test_every_format_can_be_scored(pairseg, image, harbour, kind):
    boxes = harbour[1]
    image("data/a.png").with_suffix(".txt").write_text(
        format_dota(boxes, ["ship"] * len(boxes), [0] * len(boxes))
    )
    assert pairseg("detect", "data", "--format", kind, "--score", 0.2, "--draw")[0] == 0
    assert float(re.search(r"AP50 +([\d.]+)", pairseg("evaluate", "data", "detections")[1])[1]) > 75


def test_a_batch_goes_on_past_bad_files_and_names_them(pairseg, image, tmp_path):
    good = image("in/港口 1.png")
    bad = {"empty.jpg": b"", "cut.png": good.read_bytes()[:5000], "text.tif": b"hello"}
    for name, content in bad.items():
        (tmp_path / "in" / name).write_bytes(content)
    status, printed = pairseg("detect", "in", "absent.png")
    assert (status, "4 failed" in printed) == (1, True)
    assert all(name in printed for name in (*bad, "absent.png"))
    assert list(results(tmp_path / "detections")) == ["港口 1.json"]


def test_images_with_one_stem_keep_their_own_results_in_any_run(pairseg, image, tmp_path):
    pairseg("detect", image("x/a.png"), image("y/A.png"), image("y/A-2.png"))
    pairseg("detect", image("z/a.png"))
    sources = {
        name: json.loads(text)["image"] for name, text in results(tmp_path / "detections").items()
    }
    assert sources == {
        "a.json": "../x/a.png",
        "A-2.json": "../y/A-2.png",
        "A-3.json": "../y/A.png",
        "a-4.json": "../z/a.png",
    }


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


def test_two_dask_workers_give_identical_results(pairseg, image, harbour, tmp_path):
    from distributed import LocalCluster

    for k in range(4):
        image(f"in/{k}.png", harbour[0][20 * k :])
    (tmp_path / "in/bad.png").write_text("not a picture")
    assert pairseg("detect", "in", "--out", "alone")[0] == 1
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        status, printed = pairseg(
            "detect", "in", "--out", "spread", "--scheduler", cluster.scheduler_address
        )
    assert (status, "bad.png" in printed) == (1, True)
    assert len(results(tmp_path / "alone")) == 4
    assert results(tmp_path / "spread") == results(tmp_path / "alone")
