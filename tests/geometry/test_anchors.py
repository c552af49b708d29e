import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mmrotate_pairseg.geometry import votes
from mmrotate_pairseg.geometry.boxes import enclose, normalize, rotate, to_corners
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.geometry.pairing import DIAGONALS, jitter, pair_parts
from mmrotate_pairseg.geometry.parts import box_from_centroids, label_parts

ANGLES, SCALES = (-4, -2, 0, 2, 4), (0.6, 0.8, 1.0, 1.2, 1.4)
SHAPE = (256, 320)


def raft(degrees, length=120, beam=24):
    offsets = rotate(np.outer(np.arange(-2, 3), [0, beam]), np.radians(degrees))
    return normalize([[160 + x, 128 + y, length, beam, np.radians(degrees)] for x, y in offsets])


def perfect_parts(boxes):
    return np.where(label_parts(boxes, SHAPE)[1] == np.arange(4)[:, None, None], 9, -9).astype("f4")


def pairs(logits, diagonals=tuple(DIAGONALS), limit=100):
    return pair_parts(logits, diagonals, distance=10, threshold=0.5, limit=limit)


def test_a_level_box_has_its_quarters_where_their_names_say():
    assert label_parts(np.array([[3, 2, 4, 2, 0]]), (4, 6))[1].tolist() == [
        [-1, -1, -1, -1, -1, -1],
        [-1, 0, 0, 1, 1, -1],
        [-1, 2, 2, 3, 3, -1],
        [-1, -1, -1, -1, -1, -1],
    ]


@pytest.mark.parametrize("degrees", [-90, -45, 0, 17, 45, 89, 90])
@pytest.mark.parametrize("size", [(81, 21), (40, 40)])
def test_part_labels_ignore_the_encoding_and_the_corner_order(degrees, size):
    (w, h), angle = size, np.radians(degrees)
    box = np.array([[100.5, 90.5, w, h, angle]])
    corners = to_corners(box)[0]
    encodings = [
        np.float32([[100.5, 90.5, w, h, angle + np.pi]]),
        np.float32([[100.5, 90.5, h, w, angle + np.pi / 2]]),
        np.float32([[100.5, 90.5, h, w, angle - np.pi / 2]]),
        *(enclose([corners[order]]) for order in ([1, 2, 3, 0], [3, 2, 1, 0], [0, 2, 1, 3])),
    ]
    expected = label_parts(box, SHAPE)[1]
    assert (expected >= 0).sum() == pytest.approx(w * h, rel=0.05)
    for encoding in encodings:
        assert_array_equal(label_parts(encoding, SHAPE)[1], expected)


def test_a_real_mask_limits_the_parts():
    mask = np.zeros((1, 4, 6), np.uint8)
    mask[0, 1, 2:] = 1
    parts = label_parts(np.array([[3, 2, 4, 2, 0]]), (4, 6), masks=mask)[1]
    assert parts[1].tolist() == [-1, -1, 0, 1, 1, -1]
    assert (parts >= 0).sum() == 3


def test_four_centroids_give_the_box_back():
    box = np.array([[160, 128, 150, 30, 0.4]])
    parts = label_parts(box, SHAPE)[1]
    centroids = [np.argwhere(parts == part).mean(axis=0)[::-1] + 0.5 for part in range(4)]
    assert best_match(box, box_from_centroids(np.array([centroids])))[1] > 0.99


@pytest.mark.parametrize("degrees", range(-90, 90, 10))
def test_pairing_gives_each_of_a_raft_of_five_an_anchor(degrees):
    ships = raft(degrees)
    anchors = jitter(pairs(perfect_parts(ships)), ANGLES, SCALES, None)
    match, iou = best_match(ships, anchors.boxes)
    assert iou.min() > 0.5
    assert len(set(match)) == 5


@pytest.mark.parametrize("degrees", range(-90, 90, 10))
def test_votes_give_each_of_a_raft_of_five_exactly_one_anchor(perfect_votes, degrees):
    ships = raft(degrees, length=70, beam=12)
    maps = perfect_votes(ships, (64, 80))
    anchors = votes.group_votes(maps, 4, min_score=0.3, centroid_weight=0.5)
    assert len(anchors) == 5
    assert best_match(ships, anchors.boxes)[1].min() > 0.8


@pytest.mark.parametrize("diagonal", DIAGONALS)
def test_breaking_the_tie_gives_exact_anchors_from_perfect_maps(diagonal):
    plain, broken = [], []
    for degrees in range(-88, 90, 7):
        ship = raft(degrees, length=180, beam=32)[2:3]
        for ious, break_ties in ((plain, False), (broken, True)):
            anchors = pair_parts(perfect_parts(ship), [diagonal], 10, 0.5, 100, break_ties)
            ious.append(best_match(ship, anchors.boxes)[1][0])
    assert np.mean(plain) < 0.8
    assert np.mean(broken) > 0.9


def test_regions_pair_within_the_distance_and_on_the_chosen_diagonal():
    logits = np.full((4, 40, 60), -9, np.float32)
    logits[0, 20, 10] = logits[3, 20, 20] = logits[3, 31, 10] = 9
    assert_allclose(pairs(logits).boxes, [[15.5, 20.5, 11, 1, 0]], atol=1e-5)
    assert len(pairs(logits, ["tr-bl"])) == 0


def test_one_pixel_and_collinear_regions_give_boxes_with_an_area():
    logits = np.full((4, 40, 60), -9, np.float32)
    logits[0, 5, 5] = logits[3, 5, 5] = logits[1, 30, 5:20] = logits[2, 30, 22:40] = 9
    assert_allclose(sorted(pairs(logits).boxes[:, 2:4].tolist()), [[1, 1], [35, 1]], atol=1e-5)


def test_of_thousands_of_specks_only_the_most_confident_are_paired(rng):
    logits = rng.normal(-1.5, 1, (4, *SHAPE)).astype(np.float32)
    logits = np.maximum(logits, perfect_parts(ship := np.array([[160, 128, 120, 24, 0.3]])))
    anchors = pairs(logits, limit=8)
    assert len(anchors) <= 2 * 8 * 8
    assert best_match(ship, anchors.boxes[:1])[1] > 0.4


def test_jitter_keeps_every_anchor_and_adds_the_mildest_copies(random_ships):
    few, crowd = (Detections.unlabelled(random_ships(n), np.ones(n)) for n in (100, 400))
    filled = jitter(few, ANGLES, SCALES, 300)
    assert len(filled) == 300
    assert_allclose(filled.boxes[:100], few.boxes)
    assert_allclose(filled.boxes[100:, 2], np.tile(few.boxes[:, 2], 2))  # turned, not scaled
    assert_allclose(jitter(crowd, ANGLES, SCALES, 300).boxes, crowd.boxes)
    assert len(jitter(few, ANGLES, SCALES, None)) == 2500
