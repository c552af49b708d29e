import math
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from mmengine.dataset import pseudo_collate
from mmengine.optim import build_optim_wrapper
from mmengine.structures import InstanceData
from mmrotate.registry import MODELS, TASK_UTILS
from numpy.testing import assert_allclose

from mmrotate_pairseg.geometry import votes
from mmrotate_pairseg.geometry.chips import ChipCutter
from mmrotate_pairseg.geometry.overlaps import best_match
from mmrotate_pairseg.plugin.datasets import BatchTargets, VoteTargets, collate_crops
from mmrotate_pairseg.plugin.engine.launch import build_runner


@pytest.fixture
def map_losses(build, make_batch):
    """The first stage's losses on (12, 16, 16) maps."""
    head = build("quad_thin_mixed").rpn_head

    def losses(maps, ships=(), difficult=(), labelled_from=0):
        [sample] = make_batch((64, 64), ships=ships, difficult=difficult)["data_samples"]
        sample.gt_cells = VoteTargets().of(sample)
        sample.gt_cells.labelled_from[:] = labelled_from
        return head.loss_and_predict([maps[None]], [sample])[0]

    return losses


@pytest.mark.parametrize(("degrees", "forgiven"), [(88, True), (40, False)])
def test_only_an_upright_ship_may_be_labelled_from_either_end(
    map_losses, perfect_votes, degrees, forgiven
):
    ships = np.array([[32, 32, 50, 16, np.radians(degrees)]])
    maps = torch.from_numpy(perfect_votes(ships, (16, 16)))
    maps[votes.PART] = maps[votes.PART].flip(0)
    losses = map_losses(maps, ships)
    assert (losses["loss_part"] < 1e-3) == forgiven
    assert losses["loss_vote"] < 1e-5


def test_cells_on_difficult_ships_teach_nothing(map_losses):
    maps = torch.zeros(votes.CHANNELS, 16, 16, requires_grad=True)
    sum(map_losses(maps, difficult=[[32, 8, 64, 16, 0]]).values()).backward()
    assert not maps.grad[:, :4].any()
    assert maps.grad[votes.SHIP, 4:].all()


def test_an_alarm_shorter_than_its_source_labels_costs_a_twentieth(map_losses):
    maps = torch.zeros(votes.CHANNELS, 16, 16)  # every cell votes for a ship of 96 px
    full, excused = (map_losses(maps, labelled_from=length)["loss_ship"] for length in (90, 110))
    assert excused / full == pytest.approx(0.05)


@pytest.mark.parametrize("head", ["screen_head", "roi_head"])
def test_training_cuts_the_chips_that_detection_does(load_config, harbour, head):
    image, ships = harbour
    anchors = np.vstack([ships, [[630, 20, 300, 60, 0.3], [200, 370, 14, 5, 1]]])
    extractor = MODELS.build(load_config("quad_thin_mixed").model[head].bbox_roi_extractor)
    expected = ChipCutter(image, (0, 0, 0))(anchors, extractor.layout)
    images = torch.from_numpy(np.stack([255 - image, image])).permute(0, 3, 1, 2).float()
    rois = torch.tensor(np.insert(anchors, 0, 1, axis=1)).float()
    chips = extractor([images], rois).permute(0, 2, 3, 1).numpy()
    assert np.abs(chips - expected).mean(axis=(1, 2, 3)).max() < 1.5  # grey levels


def test_the_sampler_matches_anchors_to_their_own_images_ships(make_batch, load_config):
    samples = make_batch((256, 256), (256, 256), difficult=[[20, 240, 30, 8, 0]])["data_samples"]
    strays = torch.tensor([[20, 240, 28, 8, 0], [500, 500, 40, 9, 0.0]])
    proposals = [InstanceData(bboxes=strays, scores=torch.ones(2)) for _ in samples]
    config = load_config("quad_tiny_hrsc").model.train_cfg.rcnn.sampler
    targets = BatchTargets.of(samples, (64, 64), 4)
    drawn = TASK_UTILS.build(dict(config, per_image=99)).sample(proposals, targets)
    for image, sample in enumerate(samples):
        rows = drawn.valid & (drawn.rois[:, 0] == image)
        anchors, ships = drawn.rois[rows, 1:].numpy(), sample.gt_instances.bboxes.tensor.numpy()
        assert_allclose(drawn.ious[rows], best_match(anchors, ships)[1], atol=1e-3)
        assert drawn.positive[rows].sum() >= 2
        assert 500 in anchors[:, 0]
        assert 240 not in anchors[:, 1]  # that one is on a difficult ship


@pytest.mark.parametrize("batch_size", [2, 9])
def test_a_step_makes_two_trips_to_the_host_at_any_batch_size(
    build, load_config, make_batch, monkeypatch, batch_size
):
    """Meta tensors have no values, so any other read of one raises, as does a mask's selection."""
    trips = []

    def fetch(tensor):
        trips.append(tensor.shape)
        return torch.zeros(tensor.shape)

    batch = make_batch(*[(96, 96)] * batch_size)
    batch = collate_crops(
        [
            VoteTargets()(dict(inputs=pixels, data_samples=sample))
            for pixels, sample in zip(*batch.values(), strict=True)
        ]
    )
    model = build("quad_thin_mixed").to("meta")
    config = load_config("quad_thin_mixed", **{"optim_wrapper.optimizer.type": "SGD"})
    optimiser = build_optim_wrapper(model, config.optim_wrapper)
    monkeypatch.setattr(torch.Tensor, "cpu", fetch)
    monkeypatch.setattr(torch.Tensor, "__float__", lambda tensor: fetch(tensor).item())
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it refuses meta
    logged = model.train_step(batch, optimiser)
    assert trips == [(len(logged),), ()]  # for the log: the losses, and the gradients' norm
    assert all(weight.is_meta for weight in model.parameters())


def test_mining_finds_unlabelled_ships_and_the_next_crops_show_them(
    quad_on, write_harbours, tmp_path
):
    root = write_harbours(tmp_path / "port", [0], size=(320, 256))
    land = write_harbours(tmp_path / "land", [1], size=(320, 256))
    decoys = np.loadtxt(land / "labelTxt/h1.txt", usecols=range(8), ndmin=2).reshape(-1, 4, 2)
    (land / "labelTxt/h1.txt").write_text("")
    config = quad_on(root, custom_hooks=[dict(type="HardNegativeHook", images=2)])
    field = dict(dataset=dict(data_root=str(land)), alarms=1, background_zoom=(1, 1))
    config.train_dataloader.dataset.sources = dict(port=dict(alarms=0), land=field)
    runner = build_runner(config)
    runner.train()
    port, land = runner.train_dataloader.dataset.sources
    assert not port.alarms.any()
    worst = land.alarms[0, 0, :2].numpy()
    assert min(math.dist(worst, centre) for centre in decoys.mean(axis=1)) < 5
    assert land._aim(np.random.default_rng(0)).box[2] in land.alarms[0, :, 2]


def test_a_collated_batch_gives_the_losses_of_its_samples(build, make_batch):
    model, losses = build("quad_thin_mixed"), []
    for collate in (pseudo_collate, collate_crops):
        pairs = zip(
            *make_batch((96, 96), (96, 96), difficult=[[9, 9, 9, 4, 0]]).values(), strict=True
        )
        batch = collate([VoteTargets()(dict(inputs=x, data_samples=sample)) for x, sample in pairs])
        torch.manual_seed(0)
        own = model(**model.data_preprocessor(batch, True), mode="loss")
        losses.append({name: loss.item() for name, loss in own.items()})
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)
