import shutil

import cv2
import numpy as np
import pytest
from mmengine.dataset import pseudo_collate
from mmrotate.registry import DATASETS

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.geometry.boxes import envelopes, from_envelopes, to_corners
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.geometry.parts import label_parts
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.labels.dota import format_dota
from mmrotate_pairseg.plugin.arrays import boxes_of, to_truth
from mmrotate_pairseg.plugin.datasets import LoadShipImage, image_pool, views
from mmrotate_pairseg.plugin.datasets.headings import with_headings
from mmrotate_pairseg.plugin.datasets.variation import add_wake
from mmrotate_pairseg.scoring.matching import Truth

SHIP = np.array([[150, 90, 110, 26, 0.5]])


@pytest.fixture
def root(tmp_path):
    """A white ship on black, and a ship-free image."""
    folder = tmp_path / "train"
    folder.mkdir()
    cv2.imwrite(
        str(folder / "a.png"), (label_parts(SHIP, (200, 301))[0] + 1).astype(np.uint8) * 255
    )
    cv2.imwrite(str(folder / "sea.BMP"), np.zeros((200, 301), np.uint8))
    (folder / "a.txt").write_text(format_dota(SHIP, ["ship"], [0]))
    (folder / "sea.txt").touch()
    return tmp_path


@pytest.fixture
def paper_data(load_config, root):
    config = load_config(
        "pairseg_r18_short_hrsc", **{"train_dataloader.dataset.data_root": str(root)}
    )
    return config.train_dataloader.dataset


def white_and_boxes(item):
    sample, white = item["data_samples"], item["inputs"][0].numpy() > 180
    truth = to_truth(sample.gt_instances, sample.ignored_instances)
    return white, label_parts(truth.boxes, white.shape)[0] >= 0


def test_ship_free_images_are_kept(paper_data):
    dataset = DATASETS.build(paper_data)
    assert [len(dataset[k]["data_samples"].gt_instances) for k in range(len(dataset))] == [1, 0]


def test_the_papers_augmentations_keep_boxes_on_their_ships(paper_data):
    dataset, angles = DATASETS.build(paper_data), set()
    for _ in range(50):
        white, boxes = white_and_boxes(item := dataset[0])
        assert (white & boxes).sum() / (white | boxes).sum() > 0.88
        angles.add(boxes_of(item["data_samples"].gt_instances)[0, 4].round(2))
    assert len(angles) == 7  # as it is, mirrored, and five turns


def test_crops_keep_boxes_on_their_ships(load_config, root, monkeypatch):
    monkeypatch.setattr(views, "vary_look", lambda pixels, *_: pixels)
    config = load_config("quad_tiny_hrsc").train_dataloader.dataset
    config.dataset.data_root, config.raft = str(root), 0
    dataset = DATASETS.build(config)
    white, boxes = np.array([white_and_boxes(dataset[k]) for k in range(40)]).transpose(1, 0, 2, 3)
    assert (white & boxes).sum() / white.sum() > 0.97
    assert (white & boxes).sum() / boxes.sum() > 0.9


def test_moored_copies_are_painted_where_they_are_labelled(load_config, root, monkeypatch):
    monkeypatch.setattr(views, "vary_look", lambda pixels, *_: pixels)
    config = load_config("quad_tiny_hrsc").train_dataloader.dataset
    config.update(raft=1, stubby=0, mosaic=0, background=0, lengths=(100, 110))
    config.dataset.data_root = str(root)
    dataset = DATASETS.build(config)
    white, boxes = np.array([white_and_boxes(dataset[k]) for k in range(20)]).transpose(1, 0, 2, 3)
    assert boxes.sum() / 20 > 2 * 100 * 23
    assert (white & boxes).sum() / boxes.sum() > 0.8


@pytest.fixture
def mix(load_config, root, tmp_path_factory, monkeypatch):
    """Crops from the white ship's folder and from one of ship-free grey land."""
    monkeypatch.setattr(views, "vary_look", lambda pixels, *_: pixels)
    land = tmp_path_factory.mktemp("land")
    cv2.imwrite(str(land / "field.png"), np.full((300, 300), 77, np.uint8))
    (land / "field.txt").touch()

    def make(port, field):
        config = load_config("quad_tiny_hrsc").train_dataloader.dataset
        config.update(mosaic=0, background=0, size=64, lengths=(40, 50))
        config.dataset.update(data_root=str(root), split=None)
        field = dict(dataset=dict(data_root=str(land))) | field
        return DATASETS.build(dict(config, sources=dict(port=port, field=field)))

    return make


def test_sources_are_shown_by_their_weights_and_keep_their_shortest_label(mix):
    crops = mix(dict(weight=1, labelled_from=55, min_zoom=0.4), dict(weight=3))
    samples = [crops[index]["data_samples"] for index in range(200)]
    with_ships = [sample for sample in samples if len(sample.gt_instances)]
    assert 35 < len(with_ships) < 65
    # The ship is 110 px long, and is shown at 44 to 50.
    assert all(21.9 < sample.gt_cells.labelled_from.min() < 25.1 for sample in with_ships)
    assert sum(sample.gt_cells.labelled_from.any() for sample in samples) == len(with_ships)


def test_a_source_of_no_weight_is_not_read_and_a_mix_needs_ships(mix):
    assert len(mix({}, dict(weight=0, dataset=dict(data_root="nowhere"))).sources) == 1
    with pytest.raises(PairSegError, match="no source of ShipCrops has a labelled ship"):
        mix(dict(weight=0), {})


def test_sources_must_agree_on_their_classes(mix, root):
    with pytest.raises(PairSegError, match="the source field has the classes"):
        mix({}, dict(dataset=dict(data_root=str(root), merge="boat")))


def test_a_filled_pool_needs_its_files_no_more_and_keeps_to_its_room(write_harbours, tmp_path):
    paths = sorted((write_harbours(tmp_path / "many", range(6)) / "images").iterdir())
    pool = image_pool.ImagePool(gigabytes=2.5 * 160 * 128 * 4 / 1e9)
    pool.add(paths)
    pool.fill(threads=1)
    for path in paths:
        path.unlink()
    assert [pool.read(image).shape for image in range(3)] == [(128, 160, 3)] * 3
    with pytest.raises(FileNotFoundError):
        pool.read(3)


def test_a_cached_image_is_not_changed_by_the_steps_after_it(write_harbours, tmp_path):
    path, load = write_harbours(tmp_path / "one", [0]) / "images/h0.png", LoadShipImage(cache=1)
    expected = cv2.imread(str(path))
    load(dict(img_path=str(path)))["img"][:] = 0
    path.unlink()
    load(dict(img_path=str(path)))["img"][:] = 0
    assert np.array_equal(load(dict(img_path=str(path)))["img"], expected)


def test_a_wake_trails_from_one_end_and_spares_the_hull(rng):
    pixels = add_wake(np.zeros((64, 128, 3), np.uint8), np.array([64, 32, 20, 6, 0.0]), rng)[..., 0]
    ahead, astern = sorted([pixels[:, :54].sum(), pixels[:, 74:].sum()])
    assert ahead == 0 < astern
    assert pixels[31:33, 62:66].max() < 5


def test_training_sees_16_bit_pixels_as_detection_does(paper_data, root):
    ramp = np.linspace(200, 4000, 200 * 301).reshape(200, 301).astype(np.uint16)
    cv2.imwrite(str(root / "train/a.png"), ramp)
    paper_data.pipeline = paper_data.pipeline[:1]
    pixels = DATASETS.build(paper_data)[0]["img"]
    assert (pixels == read_image(root / "train/a.png")).all()
    assert np.ptp(pixels) > 200


def test_real_outlines_change_the_part_loss(paper_data, root, build):
    (root / "train/a.txt").unlink()
    hull = to_corners(SHIP)[0, :3].tolist()
    (root / "train/a.json").write_text(f'{{"shapes": [{{"label": "ship", "points": {hull}}}]}}')
    model, losses = build("pairseg_r18_smoke").eval(), []
    for with_mask in (False, True):
        load, annotate, *_, convert, pack, targets = paper_data.pipeline
        pipeline = [load, dict(annotate, with_mask=with_mask), convert, pack, targets]
        batch = pseudo_collate([DATASETS.build(dict(paper_data, pipeline=pipeline))[0]])
        assert ("masks" in batch["data_samples"][0].gt_instances) == with_mask
        losses.append(model(**model.data_preprocessor(batch, True), mode="loss")["rpn_loss_parts"])
    assert losses[0] != losses[1]


@pytest.mark.parametrize("kind", ["DOTADataset", "HRSCDataset"])
def test_mmrotates_own_data_sets_train_the_model(paper_data, root, build, kind):
    where = dict(ann_file="train", data_prefix=dict(img_path="train"))
    if kind == "HRSCDataset":
        values = zip(("cx", "cy", "w", "h", "ang"), SHIP[0], strict=True)
        box = "".join(f"<mbox_{key}>{value}</mbox_{key}>" for key, value in values)
        box += "<header_x>1</header_x><header_y>1</header_y><difficult>0</difficult>"
        size = "<Img_SizeWidth>301</Img_SizeWidth><Img_SizeHeight>200</Img_SizeHeight>"
        objects = f"<HRSC_Objects><HRSC_Object>{box}</HRSC_Object></HRSC_Objects>"
        (root / "train/a.xml").write_text(f"<HRSC_Image>{size}{objects}</HRSC_Image>")
        (root / "list.txt").write_text("a\n")
        shutil.copy(root / "train/a.png", root / "train/a.bmp")
        where = dict(
            ann_file="list.txt",
            data_prefix=dict(sub_data_root="train"),
            img_subdir="",
            ann_subdir="",
        )
    else:
        (root / "train/sea.txt").unlink()
        where["metainfo"] = dict(classes=("ship",))
    dataset = DATASETS.build(
        dict(type=kind, data_root=str(root), pipeline=paper_data.pipeline, **where)
    )
    model = build("pairseg_r18_smoke")
    losses = model(**model.data_preprocessor(pseudo_collate([dataset[0]]), True), mode="loss")
    assert 0 < losses["loss_bbox"] < np.inf


def test_a_pool_that_is_too_small_decodes_seldom_yet_shows_every_image(monkeypatch, rng):
    decoded = []

    def read(path, bands):
        decoded.append(path)
        return np.broadcast_to(np.uint8(0), (4000, 4000, 3))

    monkeypatch.setattr(image_pool, "read_image", read)
    pool, taken = image_pool.ImagePool(gigabytes=0.13), 0
    pool.add(list(range(6)))
    while taken < 2000:
        taken += pool.take(int(rng.integers(6))) is not None
    assert set(decoded) == set(range(6))
    assert len(decoded) < 60


def test_a_level_difficult_box_is_turned_onto_its_ship_unless_nothing_stands_out(root):
    pixels = read_image(root / "train/a.png")
    level = np.vstack([from_envelopes(envelopes(SHIP)), [[30, 170, 20, 20, 0]]])
    fitted = with_headings(Truth(level, np.zeros(2, int), np.ones(2, bool)), pixels)
    assert fitted.difficult.tolist() == [False, True]
    assert best_match(SHIP, level)[1] < 0.4 < 0.7 < best_match(SHIP, fitted.boxes)[1]
