"""What programs and notebooks give to a detector, and do with its ships."""

import cv2
import geopandas
import numpy as np
import pytest
import rasterio
import rioxarray
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from PIL import Image

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.imagery.drawing import GREEN, draw_detections, save_picture


@pytest.fixture
def port(write_tiff, harbour):
    return write_tiff(harbour[0][..., ::-1])


def test_a_list_of_any_kinds_of_image_gives_the_ships_of_each(detector, port, harbour):
    expected = detector(harbour[0]).boxes
    blanks = [np.zeros((8, 8 + k), np.uint8) for k in range(8)]
    with rasterio.open(port) as dataset, rioxarray.open_rasterio(port) as array:
        photo = Image.fromarray(harbour[0][..., ::-1])
        found = detector([*blanks, photo, str(port), dataset, array])
    assert [ships.size for ships in found[:8]] == [(8 + k, 8) for k in range(8)]
    assert [ships.georeference is not None for ships in found[8:]] == [False, True, True, True]
    for ships in found[8:]:
        assert_allclose(ships.boxes, expected, atol=0.05)
    assert detector([]) == []


def test_a_score_serves_one_call(detector, harbour):
    every = detector(harbour[0])
    middle = every.scores[1:3].mean()
    assert len(detector(harbour[0], score=middle)) == 2
    assert len(detector(harbour[0])) == len(every) > 2
    with pytest.raises(PairSegError, match="from 0 to 1"):
        detector(harbour[0], score=50)


def test_ships_become_a_geodataframe(detector, port):
    ships = detector(port)
    for frame in (ships.to_geopandas(), geopandas.GeoDataFrame.from_features(ships, crs=4326)):
        centres = frame.to_crs(32634).centroid.get_coordinates().to_numpy()
        assert_allclose(centres, ships.boxes[:, :2] * [1, -1] + [500_000, 4_200_000], atol=0.05)
        assert_allclose(frame["score"], ships.scores, atol=1e-4)
    assert ships[:0].to_geopandas().empty


def test_unplaced_ships_become_a_frame_in_pixels(detector, harbour):
    ships = detector(harbour[0])
    frame = ships.to_geopandas()
    assert frame.crs is None
    assert_allclose(frame.area, ships.boxes[:, 2] * ships.boxes[:, 3])
    assert ships[:0].to_geopandas().empty


def test_ships_show_on_their_image_even_after_it_was_closed(detector, port, harbour):
    with rasterio.open(port) as dataset:
        ships = detector(dataset)[0]
    shown = cv2.imdecode(np.frombuffer(ships._repr_png_(), np.uint8), cv2.IMREAD_COLOR)
    x, y = ships.corners[0, :2].mean(axis=0).astype(int)
    assert tuple(shown[y, x]) == GREEN
    assert (shown == harbour[0]).mean() > 0.98
    [plotted] = ships.plot(Figure().subplots()).images
    assert (plotted.get_array() == shown[..., ::-1]).all()
    assert list(plotted.get_extent()) == [0, 640, 480, 0]


def test_classes_are_named_and_coloured_only_where_there_are_several(monkeypatch):
    texts = set()
    monkeypatch.setattr(cv2, "putText", lambda picture, text, *_: texts.add(text))
    boxes = np.array([[100, 50, 80, 20, 0], [100, 150, 80, 20, 0]], float)
    picture = np.zeros((200, 200, 3), np.uint8)
    draw_detections(picture, Detections.unlabelled(boxes, np.array([0.9, 0.8])), ["ship"])
    assert texts == {"0.90", "0.80"}
    draw_detections(picture, Detections(boxes, np.array([0.9, 0.8]), np.arange(2)), ["tug", "ark"])
    assert texts == {"0.90", "0.80", "tug 0.90", "ark 0.80", "tug (1)", "ark (1)"}
    assert tuple(picture[40, 100]) != tuple(picture[140, 100])


def test_a_picture_of_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(PairSegError, match=r"\.jpg or \.png"):
        save_picture(tmp_path / "sheet.pdf", np.zeros((9, 9, 3), np.uint8))
