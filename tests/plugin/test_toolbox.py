"""mmdet's and mmrotate's own interfaces and scripts, on both detectors."""

import runpy
import sys
from pathlib import Path

import cv2
import mmrotate
import numpy as np
import pytest
from mmdet.apis import DetInferencer, inference_detector, init_detector
from mmengine import Config

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.plugin.engine.launch import augment_testing, build_runner
from mmrotate_pairseg.plugin.engine.runner import feed_gpu


@pytest.fixture(params=["quad", "paper"])
def detector(
    request,
    quad_on,
    load_config,
    build,
    save_checkpoint,
    write_harbours,
    harbour,
    tmp_path,
    monkeypatch,
):
    """Writes config.py, model.pth and a.png. Returns the centres of what should be found."""
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("a.png", harbour[0])
    if request.param == "quad":
        config = quad_on(write_harbours(tmp_path / "data", [0]))
        weights, centres = "pairseg://general", harbour[1][:, :2]
    else:
        config = load_config("pairseg_r18_smoke", **{"train_dataloader.dataset.images": 4})
        weights, centres = build("pairseg_r18_smoke").state_dict(), [[320, 240]]
        weights["neck.head.parts.bias"][4:] = 50  # every pixel is on every part
    config.dump("config.py")
    save_checkpoint(config, weights)
    return np.array(centres)


@pytest.fixture
def script(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        tools = Path(mmrotate.__file__).parent / ".mim/tools/analysis_tools"
        runpy.run_path(str(tools / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def assert_found(boxes, centres):
    distances = np.linalg.norm(np.asarray(boxes)[:, None, :2] - centres, axis=2)
    assert distances.min(axis=0).max() < 30


@pytest.mark.parametrize("as_array", [False, True])
def test_inference_detector_and_det_inferencer(detector, as_array):
    image = cv2.imread("a.png") if as_array else "a.png"
    model = init_detector("config.py", "model.pth", device="cpu")
    assert_found(inference_detector(model, image).pred_instances.bboxes, detector)
    inferencer = DetInferencer("config.py", "model.pth", device="cpu", scope="mmrotate")
    results = inferencer(image, out_dir="shown")
    assert_found(results["predictions"][0]["bboxes"], detector)
    assert len(list(Path("shown/vis").iterdir())) == 1


def test_browse_dataset_and_get_flops(detector, script):
    script("browse_dataset.py", "config.py", "--not-show", "--output-dir", "browsed")
    assert len(list(Path("browsed").iterdir())) == 4
    printed = script("get_flops.py", "config.py", "--shape", "128")
    assert float(printed.split("Flops: ")[1].split()[0]) > 0


def test_augmentation_at_test_time_puts_every_view_back_on_its_ships(
    quad_on, write_harbours, tmp_path
):
    config = quad_on(write_harbours(tmp_path / "data", [1], size=(320, 256)))

    def ships():
        runner = build_runner(config)
        assert runner.test()["ship/AP50"] > 0.9
        [sample] = runner.model.eval().test_step(next(iter(runner.test_dataloader)))
        return sample.pred_instances[sample.pred_instances.scores > 0.6].bboxes.numpy()

    plain = ships()
    augment_testing(config)
    fused = ships()  # a view that was not flipped back would halve the scores
    assert len(fused) == len(plain) > 0
    assert 0.75 < best_match(plain, fused)[1].min() < 0.999


@pytest.mark.parametrize("stage", ["train", "test"])
def test_a_model_with_other_classes_than_the_data_is_refused(
    quad_on, write_harbours, tmp_path, stage
):
    root = write_harbours(tmp_path / "data", [0])
    config = quad_on(root, load_from=None, **{"model.roi_head.bbox_head.num_classes": 3})
    with pytest.raises(
        PairSegError, match=r"roi_head\.bbox_head\.num_classes is 3, but the data has 1: ship"
    ):
        getattr(build_runner(config), stage)()


@pytest.mark.parametrize(
    ("workers", "cores", "expected"), [(0, 6, 5), (0, 1, 1), (0, 64, 16), (2, 6, 2)]
)
def test_a_gpu_gets_workers_and_pinned_memory_unless_they_were_chosen(workers, cores, expected):
    config = Config(dict(train_dataloader=dict(num_workers=workers)))
    feed_gpu(config, cores)
    assert (config.train_dataloader.num_workers, config.train_dataloader.pin_memory) == (
        expected,
        True,
    )
