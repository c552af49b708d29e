import cv2
import numpy as np
import pytest
import rasterio
import shapely

from mmrotate_pairseg.plugin.datasets.ship_dataset import ShipDataset

YOLO = "0 0.1 0.25 0.6 0.25 0.6 0.5 0.1 0.5"


@pytest.fixture
def add(tmp_path):
    def write(image, suffix=None, text=""):
        (tmp_path / image).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / image), np.zeros((120, 200), np.uint8))
        if suffix:
            (tmp_path / image).with_suffix(suffix).write_text(text)

    return write


def ships(dataset):
    infos = [dataset.get_data_info(k) for k in range(len(dataset))]
    return {info["img_id"]: [one["bbox_label"] for one in info["instances"]] for info in infos}


def test_namesakes_have_their_own_ids_and_are_chosen_by_path(add, tmp_path):
    for image in ("x/a.png", "y/a.png", "y/b.png"):
        add(image, ".txt", YOLO)
    assert list(ships(ShipDataset(tmp_path, include="a"))) == ["x/a.png", "y/a.png"]
    assert list(ships(ShipDataset(tmp_path, include="y/.*"))) == ["y/a.png", "b"]
    assert list(ships(ShipDataset(tmp_path, exclude=["x/a.png", "b"]))) == ["y/a.png"]
    bare = ShipDataset(tmp_path, labelled=False, classes=["ship"])
    assert list(ships(bare)) == ["x/a.png", "y/a.png", "b"]


def test_yolo_backgrounds_are_trained_on(add, tmp_path):
    add("a.png", ".txt", YOLO)
    add("sea.png")
    assert ships(ShipDataset(tmp_path)) == {"a": [0], "sea": []}


def test_hrsc_ship_types_become_classes_on_request(add, tmp_path):
    box = "".join(f"<mbox_{key}>1</mbox_{key}>" for key in ("cx", "cy", "w", "h", "ang"))
    objects = "".join(
        f"<HRSC_Object><Class_ID>{number}</Class_ID>{box}</HRSC_Object>"
        for number in (100000027, 100000005)
    )
    add("a.png", ".xml", f"<HRSC_Image>{objects}</HRSC_Image>")
    assert ShipDataset(tmp_path).metainfo["classes"] == ("ship",)
    typed = ShipDataset(tmp_path, ship_types=True)
    assert (typed.metainfo["classes"], ships(typed)) == (("Nimitz", "submarine"), {"a": [1, 0]})


def test_a_layer_is_trained_on_in_its_rasters_pixels(tmp_path):
    place = dict(crs="EPSG:4326", transform=rasterio.Affine(1e-5, 0, 15, 0, -1e-5, 45))
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", 200, 120, 1, dtype="uint8", **place):
        pass
    hull = shapely.box(15.0001, 44.9997, 15.0006, 44.9998)
    (tmp_path / "ships.geojson").write_text(shapely.to_geojson(hull))
    for root in (tmp_path, tmp_path / "ships.geojson"):
        info = ShipDataset(root).get_data_info(0)
        [ship] = info["instances"]
        corners = np.reshape(ship["bbox"], (4, 2)).round(2).tolist()
        assert sorted(corners) == [[10, 20], [10, 30], [60, 20], [60, 30]]
        assert info["img_path"] == str(tmp_path / "a.tif")
