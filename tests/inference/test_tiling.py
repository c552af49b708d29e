import cv2
import numpy as np
import pytest

from mmrotate_pairseg.geometry.boxes import enclose
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.geometry.parts import label_parts
from mmrotate_pairseg.geometry.spans import spans
from mmrotate_pairseg.imagery.scenes import ArrayScene
from mmrotate_pairseg.inference.tiling import PAPER, Look, Tiling, search_windows


def blobs(views):
    """A detector of white shapes, which is surer of a cut ship than of a whole one.

    It takes the ships of each view for another class.
    """
    results = []
    for label, view in enumerate(views):
        mask = (view.pixels[..., 0] > 127).astype(np.uint8)
        outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        boxes = enclose(outlines) + np.array([0.5, 0.5, 1, 1, 0])
        results.append(Detections(boxes, 1 - boxes[:, 2] / 1000, np.full(len(boxes), label)))
    return results


def test_the_papers_windows_are_1024_wide_and_overlap_by_a_fifth():
    windows = [(start, end) for start, _, _, end in spans(2600, PAPER.core[0], PAPER.margin[0])]
    assert windows == [(0, 1024), (820, 1844), (1640, 2600)]


def test_an_image_that_fits_one_window_is_not_cut():
    assert spans(1024, 820, 102) == [(0, 0, 1024, 1024)]


@pytest.mark.parametrize(
    ("tiling", "scale"),
    [
        (Tiling((150, 130), (70, 70), 8), (1, 1)),
        (Tiling((300, 100), (140, 60), 8), (2, 0.8)),
        (PAPER, (1, 1)),
    ],
)
def test_rafts_on_seams_come_out_once_and_whole_whatever_their_classes(tiling, scale):
    places = [
        (x, y + 26 * k) for x in range(90, 1400, 165) for y in range(60, 900, 150) for k in range(3)
    ]
    ships = np.array([[x, y, 120, 20, 0.2] for x, y in places])
    scene = ArrayScene((label_parts(ships, (1000, 1500))[0] >= 0).astype(np.uint8) * 255)
    [found] = search_windows([Look(scene, scale)], tiling, blobs, read_ahead=True)
    assert len(found) == len(ships)
    assert best_match(ships, found.boxes)[1].min() > 0.85
