import numpy as np
import pytest
import shapely
from numpy.testing import assert_allclose

from mmrotate_pairseg.geometry.boxes import enclose, normalize, rescale, shorten_to, to_corners
from mmrotate_pairseg.geometry.overlaps import best_match, paired_iou, shared_area, suppress
from mmrotate_pairseg.geometry.rafts import side_by_side


def test_a_positive_angle_turns_clockwise_on_screen():
    corners = to_corners(np.array([[0, 0, 10, 0, np.arctan2(3, 4)]]))
    assert_allclose(corners[0, 1], [4, 3])


def test_corners_in_any_order_give_the_same_box(rng, random_ships):
    boxes = random_ships(100, extent=100_000)
    assert_allclose(enclose(rng.permutation(c) for c in to_corners(boxes)), boxes, atol=1e-2)


def test_the_short_side_first_is_the_same_box():
    assert_allclose(normalize([5, 6, 2, 8, 0.25]), [[5, 6, 8, 2, 0.25 - np.pi / 2]])


def test_unequal_scales_tilt_a_box_toward_the_stretched_axis():
    [box] = rescale(np.array([[3, 3, np.hypot(3, 3), 1, np.pi / 4]]), 1, 4 / 3)
    assert_allclose(box[[0, 1, 2, 4]], [3, 4, 5, np.arctan2(4, 3)])


def test_a_box_is_shortened_to_what_a_window_shows():
    boxes = np.array([[10, 50, 40, 8, 0], [50, 50, 40, 8, 1], [50, 200, 40, 8, 0.0]])
    shortened, share = shorten_to(boxes, (0, 0, 100, 100))
    assert_allclose(share, [0.75, 1, 0])
    assert_allclose(shortened[0], [15, 50, 30, 8, 0], atol=1e-6)


def test_iou_of_a_cross():
    crossing = paired_iou(
        np.array([[0, 0, 10, 2, 0.3]]), np.array([[0, 0, 10, 2, 0.3 + np.pi / 2]])
    )
    assert crossing == pytest.approx(4 / 36)


def test_shared_areas_agree_with_shapely_also_for_equal_touching_and_nested_boxes(random_ships):
    first = random_ships(2000, extent=150)
    first[:100, 4] = 0
    for second in (
        first[::-1],
        first,
        first * [1, 1, 0.5, 1, 1],
        first + np.outer(first[:, 3], [0, 1, 0, 0, 0]),
    ):
        polygons = [shapely.polygons(to_corners(boxes)) for boxes in (first, second)]
        expected = shapely.area(shapely.intersection(*polygons, grid_size=1e-7))
        assert_allclose(shared_area(first, second), expected, atol=1e-3)


def test_best_match_marks_boxes_that_touch_nothing():
    ships = np.array([[0, 0, 10, 2, 0], [1, 0, 10, 2, 0.0]])
    match, iou = best_match(np.array([[2, 0, 10, 2, 0], [0, 9, 10, 2, 0.0]]), ships)
    assert match.tolist() == [1, -1]
    assert_allclose(iou, [9 / 11, 0])


def test_a_suppressed_box_suppresses_nothing():
    chain = np.array([[x, 0, 10, 2, 0] for x in (0.0, 4, 8)])
    assert suppress(chain, np.array([0.9, 0.8, 0.7]), 0.3).tolist() == [0, 2]


def test_a_stump_can_be_made_to_yield_to_its_ship():
    boxes, scores = np.array([[0, 0, 100, 20, 0], [10, 0, 20, 8, 0.0]]), np.array([0.9, 0.8])
    assert suppress(boxes, scores, 0.3).tolist() == [0, 1]
    assert suppress(boxes, scores, 0.3, max_inside=0.7).tolist() == [0]


def test_only_parallel_ships_abreast_are_side_by_side():
    pair = [[0, 0, 100, 20, 0], [10, 21, 100, 20, 0.05]]
    astern, across_a_pier = [105, 0, 100, 20, 0], [0, -45, 100, 20, 0]
    flags = side_by_side(np.array([*pair, astern, across_a_pier], float))
    assert flags.tolist() == [True, True, False, False]
