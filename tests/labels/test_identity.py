"""Each namesake has its one ship at another x, which shows whose label or result it got."""

import json
import shutil

import pytest

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.labels import identity
from mmrotate_pairseg.labels.dataset import read_labels


def corners(x):
    return [x, 10, x + 20, 10, x + 20, 18, x, 18]


def line(x, last=0):
    return f"{' '.join(map(str, corners(x)))} ship {last}\n"


def result(x, image):
    keys = [f"{axis}{k}" for k in range(1, 5) for axis in "xy"]
    ship = dict(zip(keys, corners(x), strict=True)) | {"class": "ship", "score": 0.9}
    return dict(image=image, ships=[ship])


def coco(ships):
    return dict(
        images=[dict(id=k, file_name=name) for k, name in enumerate(ships, start=1)],
        categories=[dict(id=1, name="ship")],
        annotations=[
            dict(image_id=k, category_id=1, segmentation=[corners(x)])
            for k, x in enumerate(ships.values(), start=1)
        ],
    )


def owners(root):
    """Each ship's x, and its image."""
    return {
        round(r.boxes[0, 0] - 10): r.image and r.image.relative_to(root).as_posix()
        for r in read_labels(root).records
    }


@pytest.fixture
def twins(tree):
    return tree(
        {
            "data/train/images/0.png": None,
            "data/train/labelTxt/0.txt": line(10),
            "data/val/images/0.png": None,
            "data/val/labelTxt/0.txt": line(100),
        }
    )


@pytest.mark.parametrize(
    "pairs",
    [
        [("labels/1/2/a.txt", "images/1/2/a.png"), ("labels/2/1/a.txt", "images/2/1/a.png")],
        [("labels/a.txt", "images/a.png"), ("labels/sub/a.txt", "images/sub/a.png")],
        [("gt/kiel/obb/a.txt", "kiel/rgb/a.png"), ("gt/oslo/obb/a.txt", "oslo/rgb/a.png")],
        [("labels_train/a.txt", "train2017/a.png"), ("labels_val/a.txt", "val2017/a.png")],
        [("gt/may/x/a.txt", "x/may/a.png"), ("gt/may/y/a.txt", "y/may/a.png")],
    ],
)
def test_a_label_takes_the_namesake_whose_folders_are_like_its_own(tree, pairs):
    files = {label: line(k) for k, (label, _) in enumerate(pairs)}
    root = tree(files | {image: None for _, image in pairs})
    assert owners(root) == {k: image for k, (_, image) in enumerate(pairs)}


@pytest.mark.parametrize(("one", "other"), [("train", "val"), ("kiel", "oslo")])
def test_a_label_whose_image_is_missing_takes_no_other(tree, one, other):
    images = {f"{one}/images/1.png": None, f"{other}/images/2.png": None}
    root = tree(images | {f"{other}/labelTxt/{k}.txt": line(k) for k in (1, 2)})
    assert owners(root) == {1: None, 2: f"{other}/images/2.png"}


def test_coco_names_its_images_by_their_folders_and_its_own_split(tree):
    names = ["train/mon/1.png", "train/tue/1.png", "val/mon/1.png"]
    labels = {
        "annotations/instances_train.json": coco({"mon/1.png": 0, "C:\\old\\tue\\1.png": 1}),
        "annotations/instances_val.json": coco({"mon/1.png": 2}),
    }
    assert owners(tree(dict.fromkeys(names) | labels)) == dict(enumerate(names))


def test_lists_tell_namesakes_apart_or_say_that_they_cannot(tree):
    labels = {f"{folder}/1.txt": line(0) for folder in "xy"}
    root = tree(labels | {"x/1.png": None, "y/1.png": None, "train.txt": "./x/1.png"})
    found = read_labels(tree({"val.txt": "/old/y/1.png", "test.txt": "1"}))
    assert {split: [r.name for r in rs] for split, rs in found.splits.items()} == {
        "train": ["x/1.png"],
        "val": ["y/1.png"],
    }
    assert f"{root / 'test.txt'}: 1 could belong to" in found.warnings()[0]


@pytest.mark.parametrize("options", [[], ["--format", "dota"], ["--format", "csv"]])
def test_what_detect_finds_in_namesakes_is_scored_against_their_own_labels(
    pairseg, ap50, write_harbours, tmp_path, options
):
    for seed, split in enumerate(["train", "val"], start=1):
        folder = write_harbours(tmp_path / "data" / split, [seed], size=(320, 256))
        for path in list(folder.glob("*/h*")):
            path.rename(path.with_stem("0"))
    pairseg("detect", "data", "--model", "optical", "--out", "found", *options)
    assert min(ap50("data", "found", "--split", split) for split in ("train", "val")) > 50
    assert ap50("data/val", "found") == ap50("data", "found", "--split", "val")


@pytest.mark.parametrize(
    "files",
    [
        {"train/images/0.txt": line(10, 0.9), "val/images/0.txt": line(100, 0.9)},
        {
            "0.json": result(10, "../data/train/images/0.png"),
            "0-2.json": result(100, "../data/val/images/0.png"),
        },
        {
            "0.json": result(10, "/gone/train/images/0.png"),
            "0-2.json": result(100, "/gone/val/images/0.png"),
        },
        {
            "Task1_ship.txt": "".join(
                f"{split}/images/0.png 0.9 {line(x).removesuffix(' ship 0' + chr(10))}\n"
                for split, x in (("train", 10), ("val", 100))
            )
        },
    ],
)
def test_results_find_their_namesake_by_folder_or_stated_path(twins, tree, ap50, files):
    tree({f"found/{name}": content for name, content in files.items()})
    assert ap50("data", "found") == ap50("data", "found", "--split", "val") == 100


def test_numbered_results_of_the_last_release_are_read_through_its_journal(twins, tree, ap50):
    entries = [
        dict(
            image=f"{twins}/data/{split}/images/0.png",
            stem=stem,
            job="",
            ships=1,
            files={f"{stem}.txt": ""},
        )
        for split, stem in (("val", "0"), ("train", "0-2"))
    ]
    journal = "".join(f"\n{json.dumps(entry)}" for entry in entries) + '\n{"image": "cut sh'
    tree(
        {
            "found/0.txt": line(100, 0.9),
            "found/0-2.txt": line(10, 0.9),
            "found/.pairseg-journal": journal,
        }
    )
    assert ap50("data", "found") == ap50("data/val", "found") == 100
    shutil.move(twins / "data", twins / "moved")
    assert ap50("moved", "found") == ap50("moved/train", "found") == 100


def test_flat_results_that_fit_two_splits_need_one_chosen(twins, tree, pairseg, ap50):
    tree({"found/0.txt": line(100, 0.9)})
    status, printed = pairseg("evaluate", "data", "found")
    assert (status, "fit both train and val; choose a --split" in printed) == (1, True)
    assert ap50("data", "found", "--split", "val") == 100
    tree({"data/train/images/1.png": None, "data/train/labelTxt/1.txt": line(50)})
    assert ap50("data", "found") == 100  # only val has these names and no others


def test_two_results_for_one_image_are_refused(twins, tree, pairseg):
    tree({"found/val/0.txt": line(100, 0.9), "found/val/0.json": result(100, None)})
    assert "are for one image" in pairseg("evaluate", "data", "found")[1]


@pytest.mark.parametrize("target", ["dota", "yolo", "coco", "labelme"])
def test_conversion_keeps_namesakes_in_their_folders(tree, pairseg, target):
    root = tree(
        {
            "data/x/a.png": None,
            "data/x/a.txt": line(1),
            "data/y/a.png": None,
            "data/y/a.txt": line(2),
        }
    )
    assert pairseg("data", "convert", "data", "--to", target, "--out", "out")[0] == 0
    assert owners(root / "out") == {1: "images/x/a.png", 2: "images/y/a.png"}


def test_the_work_of_pairing_namesakes_grows_as_their_number(tree, ap50, monkeypatch):
    sorted_paths, build = [], identity.Namesakes.__init__

    def counting(self, folders):
        sorted_paths[-1] += len(folders)
        build(self, folders)

    monkeypatch.setattr(identity.Namesakes, "__init__", counting)
    for count in (20, 200):
        for k in range(count):
            files = {f"images/{k}/a.png": "", f"labels/{k}/a.txt": line(k)}
            tree({f"{count}/data/{name}": text for name, text in files.items()})
            tree({f"{count}/found/{k}/a.txt": line(k, 0.9)})
        sorted_paths.append(0)
        assert ap50(f"{count}/data", f"{count}/found") == 100
    assert sorted_paths[1] < 11 * sorted_paths[0]


def test_two_entries_for_one_image_are_named(tree):
    root = tree({"mon/1.png": None, "all.json": coco({"mon/1.png": 0, "tue/1.png": 1})})
    with pytest.raises(PairSegError, match=r"as mon/1.png\) and .*as tue/1.png"):
        read_labels(root)
