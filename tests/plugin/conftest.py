import copy

import numpy as np
import pytest
import torch
from mmdet.structures import DetDataSample
from mmengine import Config
from mmengine.registry import init_default_scope
from mmengine.structures import InstanceData
from mmrotate.registry import MODELS
from mmrotate.structures import RotatedBoxes

from mmrotate_pairseg.imagery.harbours import generate_harbour
from mmrotate_pairseg.stack.configs import named_configs


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    np.random.seed(0)


@pytest.fixture(scope="session")
def load_config():
    def load(name, **changes):
        config = Config.fromfile(named_configs()[name])
        init_default_scope(config.default_scope)
        config.merge_from_dict(changes)
        return config

    return load


@pytest.fixture(scope="session")
def build(load_config):
    return lambda name, **changes: MODELS.build(copy.deepcopy(load_config(name, **changes).model))


@pytest.fixture(scope="session")
def make_batch():
    def instances(boxes):
        labels = torch.zeros(len(boxes), dtype=torch.long)
        return InstanceData(bboxes=RotatedBoxes(torch.tensor(boxes).float()), labels=labels)

    def make(*sizes, berths=3):
        batch = dict(inputs=[], data_samples=[])
        for seed, size in enumerate(sizes):
            image, boxes = generate_harbour(seed, size, (40, 60), berths)
            sample = DetDataSample(metainfo=dict(img_shape=size[::-1], scale_factor=(1.0, 1.0)))
            sample.gt_instances, sample.ignored_instances = instances(boxes), instances(boxes[:0])
            batch["inputs"].append(torch.from_numpy(image).permute(2, 0, 1))
            batch["data_samples"].append(sample)
        return batch

    return make
