import json
import shutil

import pytest

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.labels.classes import ClassMap
from mmrotate_pairseg.labels.dataset import read_labels

LINE = "10 10 60 10 60 20 10 20"


@pytest.fixture
def folder(tmp_path):
    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{LINE} ship 0\n")
        return tmp_path

    return make


def stems(found):
    return {name: [record.stem for record in records] for name, records in found.splits.items()}


def test_one_name_in_two_splits_finds_the_image_of_its_own_split(folder):
    root = folder(
        "images/train/船.JPG", "images/valid/船.png", "labels/train/船.txt", "labels/valid/船.TXT"
    )
    found = read_labels(root)
    assert {name: rs[0].image.suffix for name, rs in found.splits.items()} == {
        "train": ".JPG",
        "val": ".png",
    }


def test_list_files_give_the_splits_and_are_not_labels(folder):
    root = folder(
        "a.jpg", "a.txt", "b.jpg", "b.txt", "README.txt", "._a.txt", "ImageSets/Main/train.txt"
    )
    (root / "ImageSets/Main/train.txt").write_text("a\r\n")
    (root / "ImageSets/Main/test_inshore.txt").write_text("C:\\stale\\b.jpg\n")
    assert stems(read_labels(root)) == {"test_inshore": ["b"], "train": ["a"]}


def test_an_empty_label_file_is_open_water_but_a_missing_one_is_reported(folder):
    root = folder("sea.jpg", "sea.txt", "forgotten.jpg")
    (root / "sea.txt").write_text("")
    found = read_labels(root)
    assert [(record.stem, record.shapes) for record in found.records] == [("sea", [])]
    assert "forgotten.jpg: no label file" in found.warnings()[0]


def test_results_and_training_logs_inside_the_folder_are_not_labels(folder):
    root = folder("a.jpg", "a.txt", "detections/a.json", "run/2027/vis_data/scalars.json")
    (root / "detections/a.json").write_text('{"ships": []}')
    assert [record.source.name for record in read_labels(root).records] == ["a.txt"]


def test_an_ambiguous_pairing_is_refused(folder):
    with pytest.raises(PairSegError, match="could belong to"):
        read_labels(folder("a.jpg", "a.png", "a.txt"))


def test_two_label_files_for_one_image_are_refused(folder):
    root = folder("images/a.jpg", "old/a.txt", "new/a.txt")
    with pytest.raises(PairSegError, match="labelled by both"):
        read_labels(root)
    shutil.rmtree(root / "old")
    assert len(read_labels(root).records) == 1


def test_a_coco_file_lends_outlines_to_boxes(folder):
    root, hull = folder("a.jpg", "a.txt"), [10, 10, 50, 10, 60, 15, 50, 20, 10, 20]
    content = dict(
        images=[dict(id=0, file_name="a.jpg")],
        categories=[dict(id=1, name="ship")],
        annotations=[dict(image_id=0, category_id=1, segmentation=[hull])],
    )
    (root / "masks.json").write_text(json.dumps(content))
    [record] = read_labels(root).records
    assert record.format == "DOTA"
    assert record.polygons(0)[0].ravel().tolist() == hull


def test_classes_are_filtered_or_merged(folder):
    root = folder("a.txt")
    (root / "a.txt").write_text("".join(f"{LINE} {name}\n" for name in ("tug", "harbor", "ship")))
    found = read_labels(root)

    def select(keep, merge=None):
        return [a.tolist() for a in ClassMap(found.classes, keep, merge).select(found.records[0])]

    assert select(None) == [[0, 1, 2], [2, 0, 1]]
    assert select("ship") == [[2], [0]]
    assert select(["ship", "tug"], merge="vessel") == [[0, 2], [0, 0]]
    with pytest.raises(PairSegError, match="the labels have"):
        select("shp")


def test_a_missing_folder_or_split_is_named(folder):
    root = folder("train/a.txt")
    with pytest.raises(PairSegError, match="nowhere: no such"):
        read_labels(root / "nowhere")
    with pytest.raises(PairSegError, match="its splits: train"):
        read_labels(root).select("val")


def test_the_side_files_of_tools_and_providers_are_passed_by(tree):
    asides = {
        "Train.txt": "data/images/a.png",
        "labelmap.txt": "background:0,0,0::",
        "how we labelled.txt": "Boats under 10 px were left out.",
        "a.json": {"cloud_cover": 0.1},
    }
    assert stems(read_labels(tree(asides | {"a.png": None, "a.txt": f"{LINE} ship"}))) == {
        "train": ["a"]
    }


def test_a_coco_file_may_be_called_labels(tree):
    content = dict(images=[dict(id=0, file_name="a.png")], categories=[], annotations=[])
    [record] = read_labels(tree({"data/a.png": None, "labels.json": content})).records
    assert record.image.name == "a.png"


def test_classes_that_differ_only_in_spelling_are_reported(tree):
    names = ["ship", "Ship.", "tug", "oil tanker", "oil-tanker"]
    root = tree({"a.png": None, "a.txt": "".join(f"0 0 9 0 9 3 0 3 {name}\n" for name in names)})
    [warning] = read_labels(root).warnings()
    assert "['Ship.', 'ship'] count apart" in warning


def test_lines_of_a_list_that_name_no_image_are_reported(tree):
    root = tree({"a.png": None, "a.txt": "", "val.txt": "a.png\nb.png\nc.png\n"})
    [warning] = read_labels(root).warnings()
    assert "val.txt: 2 line(s), such as b.png, name no image" in warning
