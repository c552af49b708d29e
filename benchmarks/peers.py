"""Our whole pipeline beside the peers' networks: one process, runtime, precision and input size.

The peers have random weights and no pre- or post-processing, so their times are lower bounds.
Needs the training stack and `pip install ultralytics`.
"""

import argparse
import math
import os
from pathlib import Path

import cv2
import numpy as np
from machine import add_to_record
from timing import in_turn

from mmrotate_pairseg import ShipDetector
from mmrotate_pairseg.imagery.rasters import read_image
from mmrotate_pairseg.inference.onnx_runtime import open_session
from mmrotate_pairseg.inference.tiling import PAPER
from mmrotate_pairseg.model_folder import DEFAULT_MODEL

WIDTH, HEIGHT = 1024, 768


def yolo(name):
    os.environ["YOLO_OFFLINE"] = "true"
    from ultralytics.nn.tasks import OBBModel

    model = OBBModel(name, nc=1, verbose=False).eval().fuse(verbose=False)
    model.model[-1].export, model.model[-1].format = True, "onnx"
    return model


def rtmdet():
    from mmengine.hub import get_config
    from mmengine.registry import init_default_scope
    from mmrotate.registry import MODELS

    init_default_scope("mmrotate")
    return MODELS.build(get_config("mmrotate::rotated_rtmdet/rotated_rtmdet_tiny-9x-hrsc.py").model)


PEERS = {
    "YOLO26n-OBB": lambda: yolo("yolo26n-obb.yaml"),
    "YOLO11n-OBB": lambda: yolo("yolo11n-obb.yaml"),
    "RTMDet-R tiny": rtmdet,
}


def peer_network(name, cache, threads):
    """A function that runs the peer's network once. It is exported on first use."""
    path, blank = cache / f"{name}.onnx", np.zeros((1, 3, HEIGHT, WIDTH), np.float32)
    if not path.exists():
        import torch

        cache.mkdir(parents=True, exist_ok=True)
        network = PEERS[name]().eval()
        torch.onnx.export(network, torch.tensor(blank), path, input_names=["x"], dynamo=False)
    session, pixels = open_session(path, "cpu", threads), np.random.rand(*blank.shape).astype("f4")
    return lambda _: session.run(None, {"x": pixels})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of real images")
    parser.add_argument("--scene", type=Path, help="a large real image, to time per megapixel")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--cache", type=Path, default=Path("work_dirs/peers"))
    args = parser.parse_args()

    paths = sorted(args.images.iterdir())
    paths = paths[:: max(len(paths) // args.count, 1)][: args.count]
    images = [cv2.resize(read_image(path), (WIDTH, HEIGHT)) for path in paths]
    detectors = {
        name: ShipDetector(name, threads=args.threads) for name in (DEFAULT_MODEL, "optical")
    }
    peers = {name: peer_network(name, args.cache, args.threads) for name in PEERS}
    ours = {name: lambda k, find=find: find(images[k]) for name, find in detectors.items()}
    times = in_turn(ours | peers, len(images))
    milliseconds = {name: round(1000 * seconds, 1) for name, seconds in times.items()}
    add_to_record("peers", "photo", milliseconds)
    print("ms per image:", milliseconds)

    if args.scene:
        scene = read_image(args.scene)
        windows = math.prod(map(len, PAPER.spans(scene.shape[1::-1], (1, 1))))
        ours = {name: lambda _, find=find: find(scene) for name, find in detectors.items()}
        tiled = {
            name: lambda _, run=run: [run(k) for k in range(windows)]
            for name, run in peers.items()
            if "YOLO" in name
        }
        megapixels = scene.shape[0] * scene.shape[1] / 1e6
        times = in_turn(ours | tiled, 5)
        rates = {name: round(1000 * seconds / megapixels, 1) for name, seconds in times.items()}
        add_to_record("peers", "scene", rates)
        print("ms per megapixel:", rates)


if __name__ == "__main__":
    main()
