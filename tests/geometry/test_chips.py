import numpy as np
import pytest
from mmrotate_pairseg.geometry.stages import merge_levels, refine
from numpy.testing import assert_allclose

from mmrotate_pairseg.geometry.chips import ChipCutter, perturb, steps_to, take_steps
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.geometry.parts import label_parts
from mmrotate_pairseg.geometry.warps import warp


@pytest.mark.parametrize("length", [90, 300, 700])
def test_a_chip_shows_its_ship_level_and_centred_at_any_size(length):
    ship = np.array([[410.3, 390.8, length, length / 5, -0.7]])
    image = np.dstack([label_parts(ship, (801, 803))[1] + 1] * 3).astype(np.float32)
    [chip] = ChipCutter(image, (128, 48), (2, 2))(ship)[..., 0]
    assert [chip[18, 48], chip[18, 80], chip[30, 48], chip[30, 80], chip[5, 64]] == [1, 2, 3, 4, 0]
    [mask] = ChipCutter(image.clip(max=1), (128, 48), (2, 2))(ship)[..., 0]
    assert_allclose(
        np.average(np.indices(mask.shape), (1, 2), np.array([mask] * 2)), [23.5, 63.5], atol=0.1
    )
    assert mask.sum() == pytest.approx(64 * 24, rel=0.01)


def test_the_step_to_a_ship_leads_to_it(random_ships):
    ships = random_ships(200)
    anchors = perturb(ships, 1, (0.2, 0.4, 0.2, 0.2, 1))
    assert_allclose(take_steps(anchors, steps_to(anchors, ships)), ships, atol=1e-6)


def test_a_long_anchor_is_left_to_the_coarser_level():
    fine = Detections.unlabelled(
        np.array([[600, 300, 400, 50, 0], [50, 50, 40, 8, 0.0]]), np.ones(2)
    )
    coarse = Detections.unlabelled(np.array([[200, 100, 400, 60, 0.0]]), np.array([0.5]))
    merged = merge_levels({1: fine, 3: coarse}, max_length=320, max_iou=0.5)
    assert_allclose(merged.boxes, [[50, 50, 40, 8, 0], [600, 300, 1200, 180, 0]])


def test_refining_mixes_the_scores_and_skips_the_judge_when_nothing_is_left():
    calls = []

    def judge(boxes):
        calls.append(len(boxes))
        return np.array([[-9, 0.0]] * len(boxes)), np.array([[0.1, 0, 0, 0, 0]] * len(boxes))

    settings = dict(rounds=2, anchor_weight=0.5, min_score=0.2, max_iou=0.3)
    boxes = np.array([[0, 0, 100, 20, 0], [500, 0, 100, 20, 0.0]])
    found = refine(Detections.unlabelled(boxes, np.array([0.72, 0.02])), judge, **settings)
    assert_allclose(found.boxes, [[20, 0, 100, 20, 0]])
    assert (found.scores, found.labels) == (pytest.approx([0.6]), [1])
    assert len(refine(Detections(), judge, **settings)) == 0
    assert calls == [2, 1]


@pytest.mark.parametrize("fill", [None, (9, 9, 9)])
@pytest.mark.parametrize("x", [-500, -10, 700, 1390])
def test_a_view_of_an_image_too_long_for_opencv_equals_that_of_a_short_one(rng, fill, x):
    short = rng.integers(0, 256, (40, 1400, 3), np.uint8)
    back = np.array([[0.75, -0.5, x], [0.5, 0.75, 3]])
    far = np.add(back, [[0, 0, 1400 * 29 * (x > 0)], [0, 0, 0]])
    expected = warp(short, back, (32, 24), fill).astype(int)
    assert np.abs(warp(np.tile(short, (1, 30, 1)), far, (32, 24), fill) - expected).max() <= 1
