# Horizontal SSD512 on VGG16.
_base_ = ["imagenet.py", "mmdet::_base_/models/ssd300.py"]

widths = (512, 1024, 512, 256, 256, 256, 256)

model = dict(
    data_preprocessor=dict(std=_base_.preprocessor.std),
    backbone=dict(init_cfg=dict(checkpoint="timm://vgg16.tv_in1k")),
    neck=dict(
        out_channels=widths,
        level_strides=(2, 2, 2, 2, 1),
        level_paddings=(1, 1, 1, 1, 1),
        last_kernel_size=4,
    ),
    bbox_head=dict(
        type="mmrotate.ShipSSDHead",
        in_channels=widths,
        num_classes=1,
        anchor_generator=dict(
            type="mmdet.SSDAnchorGenerator",
            input_size=512,
            basesize_ratio_range=(0.15, 0.9),
            strides=[8, 16, 32, 64, 128, 256, 512],
            ratios=[[2], [2, 3], [2, 3], [2, 3], [2, 3], [2], [2]],
        ),
        bbox_coder=dict(type="mmdet.DeltaXYWHBBoxCoder"),
    ),
    train_cfg=dict(
        assigner=dict(
            type="mmdet.MaxIoUAssigner", iou_calculator=dict(type="mmdet.BboxOverlaps2D")
        ),
        sampler=dict(type="mmdet.PseudoSampler"),
    ),
)
