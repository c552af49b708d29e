import numpy as np
import pytest

from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.scoring.breakdown import Breakdown
from mmrotate_pairseg.scoring.matching import Matches, Truth
from mmrotate_pairseg.scoring.precision import summarize


def row(*xs):
    return np.array([[x, 0, 50, 10, 0] for x in xs], float).reshape(-1, 5)


def match(ships, detections, difficult=()):
    truth = Truth(row(*ships), np.zeros(len(ships), int), np.isin(ships, difficult))
    scores = np.linspace(0.9, 0.1, len(detections))
    return Matches([truth], [Detections.unlabelled(row(*detections), scores)])


def test_hit_false_alarm_hit_by_both_rules():
    figures = summarize(match([0, 100], [0, 900, 100]))
    assert figures["AP50"] == pytest.approx(1 / 2 + 1 / 3)
    assert figures["AP50_11pt"] == pytest.approx((6 + 5 * 2 / 3) / 11)
    assert (figures["best_F1"], figures["best_F1_score"]) == pytest.approx((0.8, 0.1))


def test_a_second_detection_of_a_ship_is_a_false_alarm():
    assert [flags.tolist() for flags in match([0], [1, 0]).outcomes(0.5)] == [[1, 0], [0, 1]]


def test_difficult_ships_count_neither_way():
    assert summarize(match([0, 100, 200], [100, 0], difficult=[100, 200]))["AP50"] == 1


def test_no_detections_score_zero_and_no_ships_score_nothing():
    assert summarize(match([0], []))["AP50"] == 0
    assert np.isnan(summarize(match([], [0]))["AP50"])


def test_the_breakdown_counts_only_what_the_threshold_lets_through():
    breakdown = Breakdown(match([0, 100], [0, 900, 100]), threshold=0.4)
    assert breakdown.missed.tolist() == [False, True]
    assert breakdown.false_alarm.sum() == 1
    groups = [(group.name, group.ships, group.recall) for group in breakdown.groups(("ship",))]
    assert groups == [("ship", 2, 0.5), ("32 to 64 px long", 2, 0.5), ("alone", 2, 0.5)]
