"""The time that the paper's anchor generation takes, in a test pass and on a crowd."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from mmdet.structures import DetDataSample
from timing import in_turn

from mmrotate_pairseg.geometry.parts import label_parts
from mmrotate_pairseg.imagery.rasters import image_size, read_image
from mmrotate_pairseg.labels.dataset import read_labels
from mmrotate_pairseg.plugin.engine.checkpoints import load_detector

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("config", type=Path)
parser.add_argument("checkpoint", type=Path)
parser.add_argument("images", type=Path, help="a folder of real images")
parser.add_argument("crowd", type=Path, help="the label file of a crowded scene, beside its image")
args = parser.parse_args()
torch.set_grad_enabled(False)
model = load_detector(args.checkpoint, args.config)[1]


def samples(height, width):
    return [DetDataSample(metainfo=dict(img_shape=(height, width)))]


images = [cv2.resize(read_image(path), (1024, 768)) for path in sorted(args.images.iterdir())[:6]]
inputs = [
    model.data_preprocessor(
        dict(inputs=[torch.tensor(i).permute(2, 0, 1)], data_samples=samples(768, 1024))
    )["inputs"]
    for i in images
]
maps = [model.extract_feat(pixels)[-1:] for pixels in inputs]
runs = {
    "anchors": lambda k: model.rpn_head.predict(maps[k], samples(768, 1024)),
    "pass": lambda k: model.predict(inputs[k], samples(768, 1024)),
}
part, whole = in_turn(runs, len(images)).values()
print(f"anchors: {1000 * part:.0f} ms of a {1000 * whole:.0f} ms pass, {part / whole:.1%}")

[record] = read_labels(args.crowd).records
boats = record.boxes[[shape.name == "ship" for shape in record.shapes]]
shape = image_size(record.image)[::-1]
perfect = torch.tensor(label_parts(boats, shape)[1] == np.arange(4)[:, None, None])[None] * 18.0 - 9
[seconds] = in_turn({"": lambda _: model.rpn_head.predict([perfect], samples(*shape))}, 10).values()
print(f"perfect maps of {len(boats)} boats: {1000 * seconds:.0f} ms")
