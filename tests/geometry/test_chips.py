import numpy as np
import pytest
from numpy.testing import assert_allclose

from mmrotate_pairseg.geometry.chips import ChipCutter, ChipLayout
from mmrotate_pairseg.geometry.deltas import apply_deltas, deltas_to, perturb
from mmrotate_pairseg.geometry.parts import label_parts
from mmrotate_pairseg.geometry.warps import REPEAT, warp

BLACK = (0, 0, 0)


@pytest.mark.parametrize("length", [90, 300, 700])
def test_a_chip_shows_its_ship_level_and_centred_at_any_size(length):
    ship, layout = (
        np.array([[410.3, 390.8, length, length / 5, -0.7]]),
        ChipLayout((128, 48), (2, 2)),
    )
    image = np.dstack([label_parts(ship, (801, 803))[1] + 1] * 3).astype(np.float32)
    [chip] = ChipCutter(image, BLACK)(ship, layout)[..., 0]
    assert [chip[18, 48], chip[18, 80], chip[30, 48], chip[30, 80], chip[5, 64]] == [1, 2, 3, 4, 0]
    [mask] = ChipCutter(image.clip(max=1), BLACK)(ship, layout)[..., 0]
    assert_allclose(
        np.average(np.indices(mask.shape), (1, 2), np.array([mask] * 2)), [23.5, 63.5], atol=0.1
    )
    assert mask.sum() == pytest.approx(64 * 24, rel=0.01)


def test_the_surroundings_show_land_that_the_hulls_panel_does_not_reach():
    image = np.zeros((200, 200, 3), np.uint8)
    image[130:] = 255
    layout = ChipLayout((80, 32), (1.6, 2.4), surroundings=(1.5, 60))
    [chip] = ChipCutter(image, BLACK)(np.array([[100, 100, 40, 8, 0.0]]), layout)[..., 0]
    assert not chip[:, :80].any()
    assert chip[:, 80:].mean() == pytest.approx(255 / 4, abs=4)  # 30 of the square's 120 px


def test_the_deltas_to_a_ship_lead_to_it(random_ships):
    ships = random_ships(200)
    anchors = perturb(ships, (0.2, 0.4, 0.2, 0.2, 1))
    assert_allclose(apply_deltas(anchors, deltas_to(anchors, ships)), ships, atol=1e-6)


@pytest.mark.parametrize("fill", [REPEAT, (9, 9, 9)])
@pytest.mark.parametrize("x", [-500, -10, 700, 1390])
def test_a_view_of_an_image_too_long_for_opencv_equals_that_of_a_short_one(rng, fill, x):
    short = rng.integers(0, 256, (40, 1400, 3), np.uint8)
    back = np.array([[0.75, -0.5, x], [0.5, 0.75, 3]])
    far = np.add(back, [[0, 0, 1400 * 29 * (x > 0)], [0, 0, 0]])
    expected = warp(short, back, (32, 24), fill).astype(int)
    assert np.abs(warp(np.tile(short, (1, 30, 1)), far, (32, 24), fill) - expected).max() <= 1
