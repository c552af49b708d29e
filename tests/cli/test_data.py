import json
import shutil

import cv2
import numpy as np
import pytest

from mmrotate_pairseg.geometry.boxes import to_corners
from mmrotate_pairseg.labels.dataset import read_labels


@pytest.fixture
def root(tmp_path, write_harbours):
    write_harbours(tmp_path / "data/train", range(3))
    write_harbours(tmp_path / "data/val", range(3, 5))
    return tmp_path / "data"


@pytest.mark.parametrize("target", ["dota", "yolo", "coco", "labelme"])
def test_conversion_round_trips_with_its_splits(pairseg, root, tmp_path, target):
    assert pairseg("data", "convert", root, "--to", target, "--out", "there")[0] == 0
    assert pairseg("data", "convert", "there", "--to", "dota", "--out", "back")[0] == 0
    before, after = read_labels(root), read_labels(tmp_path / "back")
    assert (after.classes, list(after.splits)) == (["ship"], ["train", "val"])
    for first, second in zip(before.records, after.records, strict=True):
        assert np.abs(to_corners(first.boxes) - to_corners(second.boxes)).max(initial=0) < 0.05


def test_a_lone_label_needs_its_image_only_where_the_format_does(pairseg, root, tmp_path):
    shutil.copy(root / "train/labelTxt/h0.txt", tmp_path)
    assert pairseg("data", "convert", "h0.txt", "--to", "labelme", "--out", "a")[0] == 0
    status, printed = pairseg("data", "convert", "h0.txt", "--to", "yolo", "--out", "b")
    assert (status, "needs the image's size" in printed) == (1, True)
    assert (
        pairseg("data", "convert", root / "train/labelTxt/h0.txt", "--to", "yolo", "--out", "b")[0]
        == 0
    )


def test_conversion_never_writes_over_files(pairseg, root):
    status, printed = pairseg("data", "convert", root, "--to", "dota", "--out", root)
    assert (status, "not empty" in printed) == (1, True)


def test_check_finds_twins_slivers_and_broken_lines(pairseg, root, tmp_path):
    assert pairseg("data", "check", root)[0] == 0
    assert cv2.imread(str(tmp_path / "contact_sheet.jpg")).any()
    (root / "val/images/h3.png").unlink()
    cv2.imwrite(str(root / "val/images/h3.bmp"), cv2.imread(str(root / "train/images/h0.png")))
    (root / "train/labelTxt/h1.txt").write_text("5 5 50 5 50 5 5 5 ship 0\n")
    (root / "train/labelTxt/h2.txt").write_text("\n5 5 ship\n")
    status, printed = pairseg("data", "check", root)
    assert status == 1
    for expected in ("h0 (train), h3 (val)", "1 boxes of h1 have no area", "h2.txt:2"):
        assert expected in printed


def test_a_sheet_that_is_no_picture_is_refused_at_once(pairseg, root):
    status, printed = pairseg("data", "check", root, "--sheet", "s.pdf")
    assert (status, printed.count("\n"), ".jpg or .png" in printed) == (1, 1, True)


@pytest.mark.parametrize("target", ["dota", "yolo", "coco", "labelme"])
def test_conversion_keeps_places_and_scores_and_warns_of_another_size(pairseg, tmp_path, target):
    (data := tmp_path / "data").mkdir()
    cv2.imwrite(str(data / "a.png"), np.zeros((60, 90), np.uint8))
    sides = {"a.pgw": "1\n0\n0\n-1\n5\n5\n", "a.png.aux.xml": "<PAMDataset/>"}
    shape = dict(label="ship", shape_type="rectangle", points=[[5, 5], [50, 15]], score=0.4)
    labels = json.dumps(dict(shapes=[shape], imageWidth=180, imageHeight=120))
    for name, text in (sides | {"a.json": labels}).items():
        (data / name).write_text(text)
    assert (
        "made for (180, 120)" in pairseg("data", "convert", data, "--to", target, "--out", "out")[1]
    )
    assert {name: (tmp_path / "out/images" / name).read_text() for name in sides} == sides
    scored = tmp_path / ("out/with_scores" if target in ("dota", "yolo") else "out")
    assert read_labels(scored, scored=True).records[0].shapes[0].score == 0.4
    assert len(read_labels(tmp_path / "out").records) == 1
