"""The pipeline, with made-up networks whose right results are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mmrotate_pairseg.geometry.chips import ChipLayout
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.model_folder import DEFAULT_MODEL, Manifest, find_model
from mmrotate_pairseg.pipeline.levels import Picture, merge_levels, reduced, stitched_maps
from mmrotate_pairseg.pipeline.networks import ChipOutputs, spread
from mmrotate_pairseg.pipeline.quad import QuadPipeline, View
from mmrotate_pairseg.pipeline.refining import Refiner, Stage

SEA = np.zeros((64, 640, 3), np.uint8)


class MadeUpNetworks:
    """Its maps are a picture's own pixels. It gives every chip the same outputs."""

    batch_pixels, batch_chips = 100_000, 500

    def __init__(self, logits=(9,), shift=0.0, quality=None):
        self.outputs, self.calls = (logits, (shift, 0, 0, 0, 0), quality), []

    def maps(self, images, threads):
        self.calls.append(("maps", len(images)))
        return images[:, None, ::4, ::4, 0].repeat(12, axis=1)

    def refine(self, stage, chips, aspects):
        self.calls.append((stage, len(chips)))
        rows = [np.array([row] * len(chips), float) for row in self.outputs if row is not None]
        return ChipOutputs(*rows)


def stage(name="rcnn", **changes):
    settings = dict(rounds=1, anchor_weight=0.5, min_score=0.2, max_iou=0.3) | changes
    return Stage(name, ChipLayout((16, 8), (1, 1)), **settings)


def anchors(*rows):
    """Level boxes from rows of x, length and score."""
    boxes = np.array([[x, 32, length, 10, 0] for x, length, _ in rows], float)
    return Detections.unlabelled(boxes, np.array([score for *_, score in rows]))


@pytest.mark.parametrize(("threads", "factor"), [(1, 1), (3, 1), (2, 3)])
def test_stitched_tiles_make_up_each_whole_picture(rng, threads, factor):
    shapes = [(320, 224), (32, 32), (90, 601), (1, 1), (32, 32), (2, 1000)]
    pictures = [Picture(rng.integers(0, 256, (*s, 3), np.uint8), factor) for s in shapes]
    networks = MadeUpNetworks()
    maps = stitched_maps(
        pictures, networks, threads, 4, 32, fill=(7, 7, 7), size=128, halo=32, lead=0.2
    )
    for (pixels, _), own in zip(pictures, maps, strict=True):
        picture = reduced(pixels, factor)
        padding = [(0, -side % 32) for side in picture.shape[:2]]
        assert_array_equal(own[11], np.pad(picture[..., 0], padding, constant_values=7)[::4, ::4])
    assert max(count for _, count in networks.calls) > 1


def test_a_long_anchor_is_left_to_the_coarser_level():
    levels = {1: anchors((600, 400, 1), (50, 40, 1)), 3: anchors((200, 400, 0.5))}
    merged = merge_levels(levels, max_length=320, max_iou=0.5)
    assert_allclose(merged.boxes, [[50, 32, 40, 10, 0], [600, 96, 1200, 30, 0]])


def test_refining_mixes_the_scores_and_spends_nothing_on_dropped_boxes():
    networks = MadeUpNetworks(logits=(-9, 0), shift=0.1)
    refine = Refiner([stage(rounds=2)], networks, (0, 0, 0))
    [found] = refine([SEA], [anchors((0, 100, 0.72), (500, 100, 0.02))])
    assert_allclose(found.boxes, [[20, 32, 100, 10, 0]])
    assert (found.scores, found.labels) == (pytest.approx([0.6]), [1])
    assert len(refine([SEA], [Detections()])[0]) == 0
    assert networks.calls == [("rcnn", 2), ("rcnn", 1)]


@pytest.mark.parametrize(("shift", "rounds"), [(0.05, 1), (0.2, 3)])
def test_a_box_that_has_settled_gets_no_more_rounds(shift, rounds):
    networks = MadeUpNetworks(shift=shift)
    Refiner([stage(rounds=3, min_move=0.1)], networks, (0, 0, 0))([SEA], [anchors((99, 50, 0.9))])
    assert len(networks.calls) == rounds


def test_a_view_from_the_other_end_cancels_a_networks_bias_along_the_keel():
    refine = Refiner([stage(rounds=2, later_step=0.5)], MadeUpNetworks(shift=0.1), (0, 0, 0))
    [found] = refine([SEA], [anchors((200, 100, 0.9))])
    assert_allclose(found.boxes, [[200 + 10 - 5, 32, 100, 10, 0]], atol=1e-9)


def test_images_share_a_batch_but_not_their_ships():
    networks = MadeUpNetworks()
    found = Refiner([stage()], networks, (0, 0, 0))([SEA] * 3, [anchors((99, 50, 0.9))] * 3)
    assert [len(ships) for ships in found] == [1, 1, 1]
    assert networks.calls == [("rcnn", 3)]


def test_boats_pass_the_exact_stage_by_and_a_loose_box_costs_little_score():
    networks = MadeUpNetworks(logits=(30,), shift=0.1, quality=0)
    stages = [stage("screen", quality_weight=0.1), stage(min_length=48, quality_weight=0.1)]
    [found] = Refiner(stages, networks, (0, 0, 0))([SEA], [anchors((300, 100, 1), (50, 20, 1))])
    assert_allclose(sorted(found.boxes[:, 0]), [52, 320])
    assert_allclose(found.scores, 0.5**0.1)
    assert networks.calls == [("screen", 2), ("rcnn", 1)]


def test_no_chip_is_cut_for_a_box_that_cannot_reach_the_threshold():
    networks = MadeUpNetworks(logits=(30,))
    refine = Refiner([stage("screen"), stage(min_length=48)], networks, (0, 0, 0))
    [found] = refine([SEA], [anchors((50, 20, 0.4), (150, 20, 0.3), (300, 99, 0.3))], score=0.6)
    assert_allclose(found.scores, [0.3**0.25, 0.4**0.5])
    assert networks.calls == [("screen", 2), ("rcnn", 1)]


def test_part_of_a_ship_yields_to_the_whole():
    boxes = [anchors((300, 200, 0.9), (250, 40, 0.8))]
    for max_inside, count in ((1, 2), (0.6, 1)):
        refine = Refiner([stage(max_inside=max_inside)], MadeUpNetworks(), (0, 0, 0))
        assert len(refine([SEA], boxes)[0]) == count


def test_a_marina_of_5000_boats_loses_none(perfect_votes):
    boats = np.array([[x, y, 30, 8, 0.1] for x in range(20, 2000, 40) for y in range(12, 1212, 12)])
    model, networks = Manifest.load(find_model(DEFAULT_MODEL)).model, MadeUpNetworks()
    model["reductions"], model["test_cfg"]["tiles"] = [1], dict(size=4096, halo=0)
    networks.maps = lambda images, threads: perfect_votes(boats, (304, 504))[None]
    view = View.whole(np.zeros((1216, 2016, 3), np.uint8))
    [found] = QuadPipeline(model, networks)([view], score=0.5, threads=2)
    assert len(found) == len(boats) == 5000
    assert best_match(boats, found.boxes)[1].min() > 0.5


def test_a_faint_anchor_earns_a_chip_only_where_all_ships_are_short(perfect_votes):
    maps = perfect_votes(np.array([[300, 32, 60, 12, 0.0]]), (16, 160))
    maps[0] -= 5  # a peak of 0.27
    model, networks = Manifest.load(find_model(DEFAULT_MODEL)).model, MadeUpNetworks()
    model["reductions"], networks.maps = [1], lambda images, threads: np.array([maps] * len(images))
    views = [View.whole(SEA), View.whole(SEA)._replace(longest=150)]
    assert [len(own) for own in QuadPipeline(model, networks).anchors(views, 0.6)] == [0, 1]


def test_an_error_in_any_thread_reaches_the_caller():
    assert spread(lambda n: 6 // n, [1, 2, 3], threads=2) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        spread(lambda n: 6 // n, [1, 0, 3], threads=2)
