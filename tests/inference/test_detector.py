import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from mmrotate_pairseg import PairSegError, ShipDetector
from mmrotate_pairseg.geometry.overlaps import best_match, suppress
from mmrotate_pairseg.imagery.harbours import generate_harbour
from mmrotate_pairseg.model_folder import FORMAT, SHIPPED, find_model


def recall(boxes, ships):
    return (best_match(boxes, ships.boxes)[1] > 0.5).mean()


def test_the_shipped_model_finds_generated_ships_in_an_array_or_a_file(detector, harbour, tmp_path):
    image, boxes = harbour
    cv2.imwrite(str(tmp_path / "a.png"), image)
    ships = detector(image)
    assert recall(boxes, ships) >= 0.8
    assert (ships.size, set(ships.names), ships.georeference) == ((640, 480), {"ship"}, None)
    assert ships[ships.scores == ships.scores.max()].rows() == ships[0].rows() == ships.rows()[:1]
    assert_allclose(detector(tmp_path / "a.png").boxes, ships.boxes)


@pytest.mark.parametrize("model", SHIPPED)
def test_a_shipped_model_is_small_has_a_card_and_sees_nothing_in_a_blank(model):
    folder = find_model(model)
    assert sum(path.stat().st_size for path in folder.iterdir()) < 15e6
    assert "Known failures" in (folder / "README.md").read_text(encoding="utf-8")
    detector = ShipDetector(model)
    for shape in [(1, 1), (3, 5000), (64, 64, 4)]:
        assert len(detector(np.full(shape, 40, np.uint8))) == 0


def test_ships_on_the_seams_of_a_scene_match_those_of_one_window(detector, harbour):
    strip = np.roll(np.tile(harbour[0][:, :576], (1, 8, 1)), 352, axis=1)  # a seam at x = 3520
    whole, cut = detector(strip[:, 2304:]), detector(strip)
    inner = whole.boxes[(whole.boxes[:, 0] > 500) & (whole.scores > 0.4)]
    assert (np.abs(inner[:, 0] + 2304 - 3520) < inner[:, 2] / 2).any()
    assert best_match(inner + np.array([2304, 0, 0, 0, 0]), cut.boxes)[1].min() > 0.85


def test_the_ground_resolution_chooses_the_scale(detector, harbour, write_tiff):
    image, boxes = harbour
    huge = cv2.resize(image[..., ::-1], None, fx=8, fy=8).astype(np.uint16) * 16
    ships = detector(write_tiff(huge, step=0.0625))
    assert recall(boxes * [8, 8, 8, 8, 1], ships) >= 0.8
    assert ships.rows()[0]["length_m"] == pytest.approx(ships.boxes[0, 2] / 16, rel=0.01)


@pytest.mark.parametrize(
    ("model", "metres", "scale"),
    [("general", 1, 1), ("general", 3, 2.4), ("general", 10, 2.5), ("optical", 10, 3)],
)
def test_coarse_scenes_are_enlarged_as_far_as_their_model_allows(write_tiff, model, metres, scale):
    path = write_tiff(np.full((32, 800), 40, np.uint8), step=metres)
    assert ShipDetector(model)(path).search.scale == pytest.approx([scale] * 2, rel=0.01)


def test_choosing_the_default_scale_of_a_coarse_scene_changes_nothing(write_tiff):
    image, _ = generate_harbour(5, (1280, 960), (34, 90), berths=30)
    path = write_tiff(cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA), step=10)
    default, chosen = (ShipDetector(scale=scale, score=0.3)(path) for scale in (None, 2.5))
    assert len(default) > 3
    assert_allclose(chosen.boxes, default.boxes)


def test_a_raised_length_limit_widens_the_search(write_tiff):
    image, boxes = generate_harbour(3, (1600, 1280), (700, 800), berths=3)
    path = write_tiff(image[..., ::-1], step=10)
    assert recall(boxes, ShipDetector("optical", 1, max_length=9000)(path)) >= 0.5


def test_a_fine_scene_keeps_the_boats_that_shrinking_it_would_lose(detector, write_tiff):
    image, boats = generate_harbour(5, (640, 480), (34, 44), berths=10)
    path = write_tiff(image[..., ::-1], step=0.25)
    shrunk, both = ShipDetector("optical", scale=0.5, score=0.3)(path), detector(path)
    native = ShipDetector("optical", scale=1, score=0.3)(path)
    hits = [(best_match(boats, ships.boxes)[1] > 0.5).sum() for ships in (shrunk, both, native)]
    assert hits[0] < hits[2] - 2 <= hits[1]
    assert len(suppress(both.boxes, both.scores, 0.31)) == len(both)


def test_a_loaded_model_no_longer_needs_its_folder(harbour, tmp_path):
    """``pairseg export`` scores a draft whose folder is gone, on images of any size."""
    folder = shutil.copytree(find_model("optical"), tmp_path / "model")
    detector = ShipDetector(folder, score=0.3, threads=2)
    shutil.rmtree(folder)
    image, boxes = harbour
    assert recall(boxes, detector(image)) >= 0.8
    assert recall(boxes, detector(np.tile(image, (1, 7, 1)))) >= 0.8


def test_a_scene_with_no_data_has_no_ships(detector, write_tiff):
    assert detector(write_tiff(np.full((50, 50), np.nan, np.float32))).rows() == []


@pytest.mark.parametrize(
    "settings",
    [dict(model="radar"), dict(scale=0), dict(score=50), dict(device="tpu"), dict(tiling="x")],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(PairSegError, match=str(*settings.values())):
        ShipDetector(**settings)


def test_a_channels_first_array_is_refused(detector):
    with pytest.raises(PairSegError, match="shape"):
        detector(np.zeros((3, 64, 64), np.uint8))


def test_a_damaged_or_newer_model_is_named(tmp_path):
    folder = shutil.copytree(find_model("optical"), tmp_path / "model")
    (folder / "maps.onnx").write_bytes((folder / "maps.onnx").read_bytes()[:1000])
    with pytest.raises(PairSegError, match=r"maps\.onnx: a damaged"):
        ShipDetector(folder)
    (folder / "model.json").write_text(json.dumps(dict(format=FORMAT + 1)))
    with pytest.raises(PairSegError, match="upgrade"):
        ShipDetector(folder)


@pytest.mark.parametrize("fault", ["swapped networks", "another detector", "no settings"])
def test_a_model_of_the_wrong_kind_is_refused_when_it_loads(tmp_path, fault):
    folder = shutil.copytree(find_model("optical"), tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_text())
    if fault == "swapped networks":
        shutil.copy(folder / "chips.onnx", folder / "maps.onnx")
    elif fault == "another detector":
        manifest["model"]["type"] = "RTMDet"
    else:
        del manifest["model"]["test_cfg"]
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(PairSegError, match="not from pairseg export"):
        ShipDetector(folder)


def test_nan_pixels_cost_no_ship(detector, harbour, write_tiff):
    pixels = harbour[0][..., ::-1].astype(np.float32)
    clean = detector(write_tiff(pixels))
    pixels[::40, ::40], pixels[7, 7] = np.nan, np.inf
    for image in (write_tiff(pixels), pixels[..., ::-1]):
        assert best_match(clean.boxes[:3], detector(image).boxes)[1].min() > 0.7


def test_detection_does_not_import_torch():
    code = (
        "import sys, numpy, mmrotate_pairseg.cli.main, mmrotate_pairseg.inference.batch;"
        "mmrotate_pairseg.ShipDetector()(numpy.zeros((9, 9), 'u1'));"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
