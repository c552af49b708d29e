import json
import os
import re
import sys

import cv2
import pytest

from mmrotate_pairseg.inference.naming import choose_stems
from mmrotate_pairseg.inference.search import Searcher
from mmrotate_pairseg.labels.dota import format_dota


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


def named_images(folder):
    """The image that each result names, by the result's path under the folder."""
    found = {}
    for path in folder.rglob("[!.]*json"):
        content = json.loads(path.read_text())
        image = (path.parent / content.get("image", content.get("imagePath"))).resolve()
        found[path.relative_to(folder).as_posix()] = image.relative_to(folder.parent).as_posix()
    return found


@pytest.mark.parametrize("kind", ["json", "geojson", "labelme"])
def test_results_of_namesakes_mirror_their_folders(pairseg, image, harbour, tmp_path, kind):
    names = ["train/0", "train/1", "val/deep/0"]
    for name in names:
        image(f"data/{name}.png", harbour[0][:64, :64])
    pairseg("detect", "data", "--format", kind)
    ending = "geojson" if kind == "geojson" else "json"
    expected = {f"{name}.{ending}": f"data/{name}.png" for name in names}
    assert named_images(tmp_path / "detections") == expected


def test_namesakes_keep_their_own_results_in_any_run(pairseg, image, tmp_path):
    printed = pairseg("detect", image("x/a.png"), image("x/A.jpg"), image("x/A-2.png"))[1]
    assert "its results are A-3.*" in printed
    pairseg("detect", image("z/a.png"), "x/a.png")
    assert named_images(tmp_path / "detections") == {
        "a.json": "x/a.png",
        "A-2.json": "x/A-2.png",
        "A-3.json": "x/A.jpg",
        "z/a.json": "z/a.png",
    }


def test_a_thousand_namesakes_are_named_by_their_folders():
    stems = choose_stems([f"/data/{k}/img.png" for k in range(1000)], {})
    assert list(stems.values()) == [f"{k}/img" for k in range(1000)]


def test_an_address_cannot_lead_results_out_of_their_folder():
    stems = choose_stems(["https://host/../../a/x.tif", "https://host/b/x.tif"], {})
    assert list(stems.values()) == ["a/x", "b/x"]


def test_each_decision_is_printed_once_and_kept_in_each_result(pairseg, image, harbour, tmp_path):
    for name, side in dict(a=96, b=96, c=640).items():
        image(f"in/{name}.png", harbour[0][:side, :side])
    printed = pairseg("detect", "in", "--model", "optical", "--score", 0.4)[1]
    decisions = [line for line in printed.splitlines() if "model optical; threshold 0.4" in line]
    assert [re.search(r"scale ([\d.]+)", line)[1] for line in decisions] == ["2", "1.2"]
    search = json.loads((tmp_path / "detections/b.json").read_text())["search"]
    kept = {key: search[key] for key in ("values", "scale", "model", "threshold")}
    assert kept == dict(values="8-bit", scale=[2, 2], model="optical", threshold=0.4)


def test_small_images_are_searched_in_groups(pairseg, image, harbour, monkeypatch):
    sizes, find = [], Searcher.find

    def counting(self, scenes, *more):
        sizes.append(len(scenes))
        return find(self, scenes, *more)

    monkeypatch.setattr(Searcher, "find", counting)
    for k in range(11):
        image(f"in/{k}.png", harbour[0][:32, :32])
    assert pairseg("detect", "in", "--threads", 1)[0] == 0
    assert sizes == [8, 3]


def test_the_longest_name_gets_its_result_and_its_picture(pairseg, image, tmp_path):
    stem = "n" * 246
    image(f"in/{stem}.png"), image(f"in/{stem[1:]}m.png")
    assert pairseg("detect", "in", "--draw")[0] == 0
    assert (tmp_path / f"detections/{stem}.json").exists()
    assert len(list(tmp_path.glob("detections/*.ships.jpg"))) == 2
    assert "(2 done earlier)" in pairseg("detect", "in", "--draw")[1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_that_is_not_utf8_is_searched(shell, harbour, tmp_path):
    name = os.fsdecode(b"h\xe4fen")
    (tmp_path / f"{name}.jpg").write_bytes(cv2.imencode(".jpg", harbour[0])[1])
    for out in ("found", "ships.csv"):
        shell(sys.executable, "-m", "mmrotate_pairseg", "detect", ".", "--draw", "--out", out)
    assert json.loads((tmp_path / f"found/{name}.json").read_text())["image"] == f"../{name}.jpg"
    assert "fen.jpg" in (tmp_path / "ships.csv").read_text(encoding="utf-8")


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


def test_a_cluster_with_no_workers_is_named(pairseg, image):
    import dask
    from distributed import LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
    ):
        status, printed = pairseg(
            "detect", image("a.png"), "--scheduler", cluster.scheduler_address
        )
    assert (status, "Waiting up to 2 s" in printed, "has no workers" in printed) == (1, True, True)


def test_export_refuses_an_impossible_score_before_any_work(pairseg):
    assert pairseg("export", "config.py", "model.pth", "--score", 7) == (
        1,
        "pairseg: the score must be from 0 to 1, not 7.0\n",
    )
