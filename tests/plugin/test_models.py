import math

import pytest
import torch
from mmrotate.structures import RotatedBoxes
from numpy.testing import assert_allclose

from mmrotate_pairseg.plugin.models import (
    EnvelopeCoder,
    HorizontalEnvelopeRoIExtractor,
    TimmBackbone,
)
from mmrotate_pairseg.plugin.models.seg_anchors import balanced_cross_entropy

BOTH = ("pairseg_r18_smoke", "quad_thin_mixed")


def train_step(model, batch):
    """The losses, after checking that they are finite and reach every weight, as DDP needs."""
    losses = model.train()(**model.data_preprocessor(batch, True), mode="loss")
    total = model.parse_losses(losses)[0]
    assert total.isfinite()
    total.backward()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in weights)
    return losses


@torch.no_grad()
def predict(model, batch):
    return model.eval().test_step(batch)


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("berths", [0, 3])
def test_a_batch_of_unequal_images_with_or_without_ships(build, make_batch, name, berths):
    model, sizes = build(name), [(150, 70), (64, 101)]
    assert (train_step(model, make_batch(*sizes, berths=berths))["loss_bbox"] > 0) == (berths > 0)
    assert len(predict(model, make_batch(*sizes))) == 2


@pytest.mark.parametrize("name", BOTH)
def test_the_tensor_mode_needs_no_samples_and_keeps_the_gradients(build, name):
    model = build(name).eval()
    maps, *outputs = model(torch.randn(2, 3, 64, 96), mode="tensor")
    assert maps.shape == ((2, 12, 16, 24) if "quad" in name else (2, 4, 64, 96))
    assert maps.requires_grad
    assert any(output.shape[-1] == 5 for output in outputs)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_the_backbone_keeps_the_memory_layout_of_its_images(layout):
    backbone = TimmBackbone("resnet18", ["layer1"], pretrained=False)
    (level,) = backbone(torch.randn(2, 3, 32, 32).contiguous(memory_format=layout))
    assert level.is_contiguous(memory_format=layout)


def odd_maps(kind, shape):
    maps = torch.full(shape, -9.0)
    if kind == "noise":
        return 5 * torch.randn(shape) - 3
    if kind == "one pixel":
        maps[..., 5, 5] = 9
    if kind == "collinear":
        maps[..., 5, :] = 9
    return maps


@pytest.mark.parametrize("name", BOTH)
@pytest.mark.parametrize("kind", ["noise", "one pixel", "collinear", "blank"])
def test_odd_maps_give_finite_losses_and_boxes(build, make_batch, name, kind):
    model = build(name, **({} if "quad" in name else {"model.test_cfg.rpn.max_regions": 32}))
    model.neck.head.register_forward_hook(lambda _, __, maps: 0 * maps + odd_maps(kind, maps.shape))
    train_step(model, make_batch((128, 96)))
    [result] = predict(model, make_batch((128, 96)))
    assert result.pred_instances.bboxes.isfinite().all()
    assert (len(result.anchors) == 0) == (kind == "blank")


@pytest.mark.parametrize(
    ("rescale", "box"), [(True, [128, 22, 256, 4, 0]), (False, [64, 5.5, 128, 1, 0])]
)
def test_results_return_to_the_original_image_if_asked(build, make_batch, rescale, box):
    model, batch = build("pairseg_r18_smoke").eval(), make_batch((128, 96))
    model.neck.head.register_forward_hook(lambda _, __, maps: odd_maps("collinear", maps.shape))
    batch["data_samples"][0].set_metainfo(dict(scale_factor=(0.5, 0.25)))
    [result] = model.predict(*model.data_preprocessor(batch).values(), rescale=rescale)
    assert_allclose(result.anchors.bboxes[0], box, atol=1e-4)


@pytest.mark.parametrize(("block", "stride"), [(1, 4), (2, 4), (3, 8), (4, 16)])
def test_the_neck_magnifies_the_chosen_block(build, block, stride):
    model = build("pairseg_r18_100k_hrsc", **{"model.neck.magnified_block": block})
    features, parts = model.extract_feat(torch.zeros(1, 3, 64, 96))
    assert features.shape == (1, 512, 64 // stride, 96 // stride)
    assert parts.shape == (1, 4, 64, 96)


def test_equation_2_weighs_positives_as_much_as_negatives():
    targets = torch.tensor([[[True, False, False, False]], [[False] * 4]])
    losses = balanced_cross_entropy(torch.zeros(2, 1, 4), targets, torch.ones(1, 1, 4, dtype=bool))
    assert_allclose(losses, [(3 + 3) / 4 * math.log(2), math.log(2)], rtol=1e-6)


def test_a_balance_of_a_half_gives_positives_the_root_of_that_weight():
    targets, counted = torch.arange(10).view(1, 1, 10) == 0, torch.ones(1, 1, 10, dtype=bool)
    losses = balanced_cross_entropy(torch.zeros(1, 1, 10), targets, counted, balance=0.5)
    assert_allclose(losses, [(3 + 9) / 10 * math.log(2)], rtol=1e-6)


def test_a_difficult_ship_is_neither_part_nor_background_in_the_papers_loss(build, make_batch):
    [sample] = make_batch((64, 64), ships=[], difficult=[[32, 8, 64, 16, 0]])["data_samples"]
    maps = torch.zeros(1, 4, 64, 64, requires_grad=True)
    build("pairseg_r18_smoke").rpn_head.loss_and_predict([maps], [sample])[0][
        "loss_parts"
    ].backward()
    assert not maps.grad[..., :16, :].any()
    assert maps.grad[..., 16:, :].all()


def test_the_extractor_takes_the_maximum_over_the_envelope_only():
    features = torch.zeros(1, 1, 32, 32)
    features[0, 0, 9, 22], features[0, 0, 2, 2] = 5, 9  # off the keel but in the envelope; outside
    rois = torch.tensor([[0, 64, 64, 80, 8, math.pi / 4]])
    pooled = HorizontalEnvelopeRoIExtractor(7, stride=4)([features], rois)
    assert pooled.max() == pooled[0, 0, 0, 6] == 5


def test_envelope_deltas_are_the_same_for_mirrored_anchors():
    anchors = RotatedBoxes(torch.tensor([[50, 50, 80, 10, turn] for turn in (0.07, -0.07)]))
    ships = RotatedBoxes(torch.tensor([[51, 50, 80, 12, 0.0]] * 2))
    coder = EnvelopeCoder(angle_version="le90", edge_swap=True)
    deltas = coder.encode(anchors, ships)
    assert_allclose(deltas[0], deltas[1], atol=1e-5)
    assert_allclose(coder.decode(anchors.tensor, deltas).tensor, ships.tensor, atol=1e-4)


def test_rotated_pooling_reads_the_features_where_the_anchor_is(build, make_batch):
    model = build("rotated_pooling").eval()
    features = model.extract_feat(model.data_preprocessor(make_batch((96, 64)))["inputs"])[0]
    rois = torch.tensor([[0, 38, 30, 28, 28, 0.0]])  # exactly 7 by 7 cells
    pooled = model.roi_head.bbox_roi_extractor([features], rois)
    cells = features[..., 4:11, 6:13]
    assert torch.corrcoef(torch.stack([pooled.flatten(), cells.flatten()]))[0, 1] > 0.9
