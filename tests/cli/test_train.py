"""What `pairseg train` keeps, and what it does when run again."""

import json
import re
import shutil

import cv2
import numpy as np
import pytest
import rasterio

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.model_folder import find_model

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
SMALL = ["train_dataloader.batch_size=2", "train_dataloader.dataset.per_epoch=2"]


@pytest.fixture
def train(pairseg):
    def run(*options, root="data", model="optical", status=0):
        common = ["--epochs", 1, "--out", "run", *(["--model", model] if model else [])]
        ended, printed = pairseg("train", root, *common, *options, "--cfg-options", *SMALL)
        assert ended == status, printed[-1000:]
        return printed

    return run


def manifest(folder):
    return json.loads((folder / "model.json").read_text())


def test_train_learns_again_when_and_only_when_labels_change(train, write_harbours, tmp_path):
    write_harbours(tmp_path / "data/train", [0])
    write_harbours(tmp_path / "data/val", [1])
    weights = tmp_path / "run/model/weights.safetensors"
    train(model="sar")
    first = weights.read_bytes()
    assert manifest(tmp_path / "run/model")["pixel_size"] == [1.5, 15]

    # As release 0.2.0 left a run: with no digest of its labels, and no pixel size.
    (tmp_path / "run/labels.sha256").unlink()
    config = tmp_path / "run/config.py"
    config.write_text(re.sub(r"(?s)\npixel_size = \[.*?\]", "", config.read_text()))
    assert "finished already" in train(model=None)  # which goes on with its own model
    assert weights.read_bytes() == first
    assert manifest(tmp_path / "run/model")["pixel_size"] == [1.5, 15]

    write_harbours(tmp_path / "data/train", [2])
    assert "labels have changed" in train()
    assert weights.read_bytes() != first
    assert (tmp_path / "run/earlier_1/model/weights.safetensors").read_bytes() == first
    assert (tmp_path / "run/earlier_1/epoch_1.pth").exists()

    shutil.copytree(tmp_path / "data/train", tmp_path / "other")
    assert "other settings or data" in train(root="other", status=1)


def test_chosen_bands_are_trained_on_and_remembered(train, write_harbours, tmp_path):
    root = write_harbours(tmp_path / "data", range(2), size=(320, 256))
    train()
    plain = (tmp_path / "run/model/weights.safetensors").read_bytes()
    shutil.rmtree(tmp_path / "run")
    for path in sorted(root.glob("images/*.png")):
        blue, green, red = cv2.imread(str(path)).transpose(2, 0, 1)
        planes = np.stack([0 * red, 0 * red, 0 * red, green, red, blue])
        with rasterio.open(
            path.with_suffix(".tif"), "w", "GTiff", 320, 256, 6, dtype="uint8"
        ) as to:
            to.write(planes)
        path.unlink()
    assert "bands 1 to 6" in train("--bands", "7", status=1)
    printed = train("--bands", "5,4,6")
    assert (tmp_path / "run/model/weights.safetensors").read_bytes() == plain
    assert float(re.search(r"on val: AP50 ([\d.]+)", printed)[1]) > 30
    assert len(ShipDetector(tmp_path / "run/model")(root / "images/h0.tif")) > 0
    assert len(ShipDetector(find_model("optical"), bands=(1, 2, 3))(root / "images/h0.tif")) == 0
