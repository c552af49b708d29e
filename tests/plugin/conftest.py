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
from mmrotate_pairseg.plugin.engine.checkpoints import load_exported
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
        boxes = np.reshape(boxes, (-1, 5))
        labels = torch.zeros(len(boxes), dtype=torch.long)
        return InstanceData(bboxes=RotatedBoxes(torch.tensor(boxes).float()), labels=labels)

    def make(*sizes, berths=3, ships=None, difficult=()):
        """Generated harbours, with their own labels or else ``ships``."""
        batch = dict(inputs=[], data_samples=[])
        for seed, size in enumerate(sizes):
            image, boxes = generate_harbour(seed, size, (40, 60), berths)
            sample = DetDataSample(metainfo=dict(img_shape=size[::-1], scale_factor=(1.0, 1.0)))
            sample.gt_instances = instances(boxes if ships is None else ships)
            sample.ignored_instances = instances(difficult)
            batch["inputs"].append(torch.from_numpy(image).permute(2, 0, 1))
            batch["data_samples"].append(sample)
        return batch

    return make


@pytest.fixture
def save_checkpoint(tmp_path):
    """Writes weights, or a shipped model's, with a config as training would."""

    def save(config, weights):
        if isinstance(weights, str):
            weights = load_exported(weights)["state_dict"]
        meta = dict(cfg=config.pretty_text, dataset_meta=dict(classes=("ship",)))
        torch.save(dict(state_dict=weights, meta=meta), tmp_path / "model.pth")
        return tmp_path / "model.pth"

    return save


@pytest.fixture
def quad_on(load_config, tmp_path):
    """The default model's config, to train on and to score one labelled folder."""

    def make(root, **changes):
        config = load_config("quad_thin_mixed", work_dir=str(tmp_path / "run"))
        crops = config.train_dataloader.dataset
        crops.update(sources=None, per_epoch=4)
        for holder in (crops, config.val_dataloader, config.test_dataloader):
            holder.dataset.update(data_root=str(root), split=None)
        config.train_dataloader.batch_size, config.param_scheduler = 2, None
        config.train_cfg.max_epochs, config.custom_hooks = 1, []
        config.merge_from_dict(changes)
        return config

    return make
