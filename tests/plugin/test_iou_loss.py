import numpy as np
import pytest
import torch
from mmcv.ops import box_iou_rotated
from numpy.testing import assert_allclose

from mmrotate_pairseg.plugin.baselines.iou_loss import PortableIoULoss, paired_iou


def test_ious_are_those_of_mmcvs_kernel():
    limits = (3000, 3000, 20, 4, -1.5), (3040, 3040, 90, 20, 1.5)
    boxes, others = torch.tensor(np.random.default_rng(0).uniform(*limits, (2, 300, 5))).float()
    expected = box_iou_rotated(boxes, others, aligned=True)
    assert (expected == 0).any() and (expected > 0.3).any()
    assert_allclose(paired_iou(boxes, others), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("box", "iou"),
    [((0, 0, 40, 10, 0), 1), ((0, 0, 20, 5, 0), 0.25), ((0, 0, 0, 0, 0), 0), ((99, 0, 4, 4, 1), 0)],
)
def test_the_same_an_inner_an_empty_and_a_distant_box_have_finite_gradients(box, iou):
    box = torch.tensor([box], dtype=torch.float32, requires_grad=True)
    loss = PortableIoULoss(2)(box, torch.tensor([[0, 0, 40, 10, 0]]), torch.tensor([0.5]), 1)
    loss.backward()
    assert loss.item() == pytest.approx(1 - iou, abs=1e-4)
    assert box.grad.isfinite().all()


def test_the_gradient_is_the_slope_of_the_iou():
    box = torch.tensor([[3, 1, 30, 12, 0.2]], dtype=torch.float64, requires_grad=True)
    ship = torch.tensor([[0, 0, 40, 10, 0]], dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda rows: paired_iou(rows, ship), box)
