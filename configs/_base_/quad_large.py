_base_ = "quad_tiny.py"

_resnet = dict(frozen_layers=("conv1", "bn1"))

model = dict(
    reductions=(1, 2, 4),
    backbone=dict(
        **_resnet,
        model_name="resnet50.a1_in1k",
        out_layers=("layer1", "layer2", "layer3", "layer4"),
    ),
    neck=dict(
        in_channels=(256, 512, 1024, 2048),
        out_channels=128,
        blocks=[dict(type="LinkBlock")] * 4,
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(size=(256, 96)),
        bbox_head=dict(
            backbone=dict(**_resnet, model_name="resnet18.tv_in1k", out_layers=("layer4",)),
            in_features=512 * 8 * 3,
            hidden=512,
        ),
    ),
    train_cfg=dict(rcnn=dict(sampler=dict(per_image=12))),
)
