import shutil

import cv2
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from mmrotate_pairseg import PairSegError, ShipDetector
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.model_folder import find_model


@pytest.mark.parametrize(
    ("model", "name"), [("general", "quad_thin_mixed"), ("sar", "quad_tiny_ssdd")]
)
def test_torch_a_fresh_export_and_the_shipped_model_agree(
    pairseg, save_checkpoint, load_config, checkout, harbour, model, name
):
    checkpoint = save_checkpoint(load_config(name), f"pairseg://{model}")
    config = checkout / f"configs/pairseg_quad/{name}.py"
    assert pairseg("export", config, checkpoint, "--out", "exported", "--score", 0.1)[0] == 0
    no_val = load_config(name, val_dataloader=None)
    no_val.dump("no_val.py")
    assert "give --score" in pairseg("export", "no_val.py", checkpoint)[1]
    image = harbour[0][:451, :613]
    expected = ShipDetector(checkpoint, score=0.35)(image)
    assert len(expected) >= 2
    for source in ("exported", model):
        found = ShipDetector(source, score=0.1)(image)
        match, iou = best_match(expected.boxes, found.boxes)
        assert iou.min() > 0.95
        assert_allclose(found.scores[match], expected.scores, atol=0.02)


def test_torch_and_onnx_runtime_agree_on_a_scene_of_two_windows(
    save_checkpoint, load_config, harbour
):
    checkpoint = save_checkpoint(load_config("quad_thin_mixed"), "pairseg://general")
    scene = np.tile(harbour[0], (1, 7, 1))
    expected, found = (ShipDetector(model, score=0.3)(scene) for model in (checkpoint, "general"))
    match, iou = best_match(expected.boxes, found.boxes)
    assert len(found) == len(expected) >= 7 * len(harbour[1])
    # Rounding can tip a tie between two peaks of one ship, which moves its box a little.
    assert iou.min() > 0.85
    assert np.median(iou) > 0.995
    assert np.median(np.abs(found.scores[match] - expected.scores)) < 0.002


def test_the_papers_detector_runs_through_torch_but_is_not_exported(
    pairseg, save_checkpoint, load_config, build, checkout, harbour
):
    weights = build("pairseg_r18_smoke").state_dict()
    weights["neck.head.parts.bias"][4:] = 50  # every pixel is on every part
    checkpoint = save_checkpoint(load_config("pairseg_r18_smoke"), weights)
    assert ShipDetector(checkpoint, score=0)(harbour[0]).boxes[0, :2] == pytest.approx(
        [320, 240], rel=0.1
    )
    status, printed = pairseg(
        "export", checkout / "configs/pairseg/pairseg_r18_smoke.py", checkpoint
    )
    assert (status, "only Quad" in printed) == (1, True)


def test_a_full_disk_leaves_the_earlier_export_whole(
    pairseg, save_checkpoint, load_config, checkout, tmp_path, full_disk
):
    folder = shutil.copytree(find_model("sar"), tmp_path / "exported")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    checkpoint = save_checkpoint(load_config("quad_thin_mixed"), "pairseg://general")
    config = checkout / "configs/pairseg_quad/quad_thin_mixed.py"
    with full_disk(3_500_000):  # room for each network, but not for the weights
        status, printed = pairseg("export", config, checkpoint, "--out", folder, "--score", 0.5)
    assert (status, "weights.safetensors" in printed) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_truncated_checkpoint_is_named(save_checkpoint, load_config):
    checkpoint = save_checkpoint(load_config("quad_tiny_hrsc"), {})
    with pytest.raises(PairSegError, match="does not fit the config"):
        ShipDetector(checkpoint)
    checkpoint.write_bytes(checkpoint.read_bytes()[:500])
    with pytest.raises(PairSegError, match="not a whole"):
        ShipDetector(checkpoint)


def test_train_turns_a_two_class_folder_into_a_model_and_resumes(pairseg, write_harbours, tmp_path):
    root = write_harbours(tmp_path / "data", range(5))
    (root / "labelTxt/h0.txt").write_text(
        (root / "labelTxt/h0.txt").read_text().replace("ship", "拖船")
    )
    small = ["train_dataloader.batch_size=2", "train_dataloader.dataset.per_epoch=4"]
    command = ["train", root, "--epochs", 2, "--out", "run", "--cfg-options", *small]
    status, printed = pairseg(*command)
    assert status == 0, printed[-1000:]
    assert "Epoch 2 of 2, on val: AP50" in printed
    assert printed.count("\n") < 30
    detector = ShipDetector(tmp_path / "run/model", score=0)
    assert detector.classes == ("ship", "拖船")
    assert len(detector(cv2.imread(str(root / "images/h1.png")))) > 0
    assert "Worst images" in (tmp_path / "run/report.html").read_text(encoding="utf-8")

    def steps_taken():
        state = torch.load(tmp_path / "run/epoch_2.pth", weights_only=False)["optimizer"]["state"]
        return np.max([entry["step"] for entry in state.values()])

    (tmp_path / "run/epoch_2.pth").unlink()
    (tmp_path / "run/last_checkpoint").write_text(str(tmp_path / "run/epoch_1.pth"))
    first = (tmp_path / "run/epoch_1.pth").stat().st_mtime_ns
    stored = tmp_path / "run/config.py"  # as an earlier release would have written it
    stored.write_text(stored.read_text("utf-8").replace("SafeCheckpoint", "Checkpoint"), "utf-8")
    assert pairseg(*command)[0] == 0
    assert (steps_taken(), (tmp_path / "run/epoch_1.pth").stat().st_mtime_ns) == (4, first)
    assert "other settings" in pairseg(*command, "--seed", 1)[1]
