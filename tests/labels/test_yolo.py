import pytest
import yaml

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.labels.dataset import read_labels

ROW = "0 0.1 0.25 0.6 0.25 0.6 0.5 0.1 0.5"  # in a 200 x 120 picture
BOX = [70, 45, 100, 30, 0]


def labelled(*names):
    return {f"images/{name}.png": None for name in names} | {
        f"labels/{name}.txt": ROW for name in names
    }


def splits(root):
    return {name: sorted(r.name for r in rs) for name, rs in read_labels(root).splits.items()}


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("1 20 30 120 30 120 60 20 60", "tug"),
        ("1 20.0 30 120 30 120 60 20 60.001 0.9", "tug"),
        ("20 30 120 30 120 60 20 60 1", "1"),
        ("20 30 120 30 120 60 20 60 1 0", "1"),
        ("1 0.1 0.25 0.5 0.25 0.6 0.375 0.5 0.5 0.1 0.5", "tug"),
    ],
)
def test_rows_of_numbers_are_read_from_the_end_that_makes_a_box(tree, row, name):
    [record] = read_labels(tree({"a.png": None, "a.txt": row, "classes.txt": "ship\ntug"})).records
    assert (record.boxes.round(2).tolist(), record.shapes[0].name) == ([BOX], name)


@pytest.mark.parametrize(
    ("row", "config", "message"),
    [
        ("3 40 90 7 60 80 11 25 5", "", "first or the ninth"),
        ("0.1 0.25 0.6 0.25 0.6 0.5 0.1 0.5 ship 0", "", "fractions"),
        ("0 0.5 0.5 0.2 0.1 0.7", "", "three or more corners"),
        (f"{ROW} 0.1 0.4 0.3", "", "x, y pairs"),
        (ROW, "kpt_shape: [2, 2]", "keypoints"),
    ],
)
def test_rows_in_doubt_are_refused(tree, row, config, message):
    with pytest.raises(PairSegError, match=message):
        read_labels(tree({"a.png": None, "a.txt": row, "data.yaml": f"names: [ship]\n{config}"}))


def test_data_yaml_wins_over_other_files_and_reaches_deep_folders(tree):
    others = {"a.yaml": "names: [person]", "labels/train/coco.yml": "names: [cat]"}
    root = tree(labelled("train/2027/01/a") | others | {"data.yaml": "names: [no]"})
    assert read_labels(root).classes == ["no"]


def test_other_yaml_files_must_agree(tree):
    root = tree(labelled("a") | {"a.yaml": "names: [person]", "b.yaml": "names: [ship]"})
    with pytest.raises(PairSegError, match=r"call the right one data\.yaml"):
        read_labels(root)


@pytest.mark.parametrize("text", ["made: 2027-13-45", "a: " + "[" * 5000, "{{ template }}: :"])
def test_a_broken_yaml_about_something_else_does_no_harm(tree, text):
    config = "names: [ship]\nmade: 2027-02-30"
    assert read_labels(tree(labelled("a") | {"a.yaml": text, "b.yaml": config})).classes == ["ship"]


def test_a_data_yaml_nested_too_deeply_is_named(tree):
    with pytest.raises(PairSegError, match=r"data\.yaml: nested too deeply"):
        read_labels(tree(labelled("a") | {"data.yaml": "names: " + "[" * 1000 + "]" * 1000}))


@pytest.mark.parametrize(
    "config",
    [
        "train: images/fit\nval: images/held",
        "path: /old/set\ntrain: [../images/fit]\nval: C:\\set\\images\\held\ntest:",
        "Train: fit.txt\nValidation: held.txt",
    ],
)
def test_data_yaml_gives_the_splits(tree, config):
    lists = {"fit.txt": "data/images/fit/a.png", "held.txt": "./images/held/b.png"}
    root = tree(labelled("fit/a", "held/b") | lists | {"data.yaml": f"names: [ship]\n{config}"})
    assert splits(root) == {"train": ["a"], "val": ["b"]}


def test_an_image_with_no_label_file_is_background_in_a_labelled_split(tree, ap50):
    bare = [
        "images/val/sea.png",
        "images/train/calm/sea2.png",
        "images/test/t.png",
        "runs/plot.png",
    ]
    files = labelled("train/a", "val/b") | dict.fromkeys(bare) | {"data.yaml": "names: [ship]"}
    root = tree({f"data/{name}": content for name, content in files.items()})
    assert splits(root / "data") == {"train": ["a", "sea2"], "val": ["b", "sea"]}
    tree({"found/b.txt": f"{ROW} 0.8", "found/sea.txt": ""})
    assert ap50("data", "found") == 100
    tree({"found/sea.txt": f"{ROW} 0.9"})
    assert ap50("data", "found") == 50


def test_a_set_with_no_splits_converts_to_one_that_ultralytics_takes(tree, pairseg):
    root = tree({"data/a.png": None, "data/a.txt": "20 30 120 30 120 60 20 60 ship"})
    assert (
        "one folder for train and val"
        in pairseg("data", "convert", "data", "--to", "yolo", "--out", "out")[1]
    )
    config = yaml.safe_load((root / "out/data.yaml").read_text())
    assert config == {"train": "images", "val": "images", "names": {0: "ship"}}
    assert splits(root / "out") == {}  # so that training holds images out, and does not reuse them


def test_classes_that_an_empty_data_yaml_leaves_unnamed_are_reported(tree):
    root = tree({"a.png": None, "a.txt": "0 .1 .1 .5 .1 .5 .2 .1 .2", "data.yaml": ""})
    [warning] = read_labels(root).warnings()
    assert "no data.yaml or classes.txt names its classes" in warning


def test_rows_that_may_hold_an_angle_instead_of_a_third_corner_are_reported(tree):
    root = tree({"a.png": None, "a.txt": "0 .5 .5 .2 .1 1.2 .9", "classes.txt": "ship"})
    [warning] = read_labels(root).warnings()
    assert "read as a triangle" in warning
