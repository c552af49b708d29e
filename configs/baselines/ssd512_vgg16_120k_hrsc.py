# Horizontal SSD512 on VGG16, with the original's steps for PASCAL VOC in batches of 8.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/imagenet.py", "mmdet::_base_/models/ssd300.py"]

widths = (512, 1024, 512, 256, 256, 256, 256)
resize = dict(_base_.resize, scale=(512, 512), keep_ratio=False)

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
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[_base_.load, _base_.annotate, _base_.augment, resize, *_base_.pack_envelopes]
    ),
)
val_dataloader = test_dataloader = dict(
    dataset=dict(pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack])
)

train_cfg = dict(type="IterBasedTrainLoop", max_iters=120_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=5e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=0.01, end=500),
    dict(type="MultiStepLR", by_epoch=False, milestones=[80_000, 100_000]),
]
