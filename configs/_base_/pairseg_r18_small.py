# The paper's detector for images within 384 x 288, with fewer anchors per step.
_base_ = "pairseg_r18.py"

model = dict(
    backbone=dict(frozen_layers=("conv1", "bn1", "layer1")),
    rpn_head=dict(distance=5),
    train_cfg=dict(rcnn=dict(sampler=dict(num=64, pos_fraction=0.5))),
    # Equation 2 swells the parts until they run together, the more so the less it has trained.
    test_cfg=dict(rpn=dict(threshold=0.92)),
)
