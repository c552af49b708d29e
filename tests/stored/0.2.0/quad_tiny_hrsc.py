_encoder = dict(model_name="mobilenetv4_conv_small.e2400_r224_in1k", type="TimmBackbone")
custom_imports = dict(
    imports=[
        "mmrotate_pairseg.plugin",
    ]
)
data = dict(data_root="data/hrsc2016")
decay = dict(convert_to_iter_based=True, end_factor=0.01, start_factor=1, type="LinearLR")
default_hooks = dict(
    checkpoint=dict(interval=1, max_keep_ckpts=2, type="SafeCheckpointHook"),
    logger=dict(interval=50, type="LoggerHook"),
    visualization=dict(type="ShipPictureHook"),
)
default_scope = "mmrotate"
env_cfg = dict(dist_cfg=dict(backend="nccl"), mp_cfg=dict(opencv_num_threads=0))
log_processor = dict(window_size=50)
model = dict(
    backbone=dict(
        frozen_layers=(
            "conv_stem",
            "bn1",
        ),
        model_name="mobilenetv4_conv_small.e2400_r224_in1k",
        out_layers=(
            "blocks.0",
            "blocks.1",
            "blocks.2",
            "blocks.3.3",
        ),
        type="TimmBackbone",
    ),
    data_preprocessor=dict(
        bgr_to_rgb=True,
        boxtype2tensor=False,
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        pad_size_divisor=32,
        std=[
            58.395,
            57.12,
            57.375,
        ],
        type="mmdet.DetDataPreprocessor",
    ),
    neck=dict(
        blocks=[
            dict(kernels=(3,), type="SeparableBlock"),
            dict(
                kernels=(
                    3,
                    3,
                ),
                type="SeparableBlock",
            ),
            dict(
                kernels=(
                    3,
                    3,
                    3,
                ),
                type="SeparableBlock",
            ),
            dict(
                kernels=(
                    5,
                    3,
                ),
                type="SeparableBlock",
            ),
        ],
        head=dict(type="VoteHead"),
        in_channels=(
            32,
            64,
            96,
            128,
        ),
        out_channels=32,
        skip_gain=0.2,
        type="PairSegNeck",
    ),
    reductions=(
        1,
        3,
    ),
    roi_head=dict(
        bbox_head=dict(
            backbone=dict(
                frozen_layers=(
                    "conv_stem",
                    "bn1",
                ),
                model_name="mobilenetv4_conv_small.e2400_r224_in1k",
                out_layers=("blocks.2",),
                type="TimmBackbone",
            ),
            hidden=192,
            in_features=2304,
            num_classes=1,
            type="ChipBBoxHead",
        ),
        bbox_roi_extractor=dict(
            context=(
                1.4,
                2.2,
            ),
            size=(
                128,
                48,
            ),
            type="ChipRoIExtractor",
        ),
        loss_weights=dict(bbox=3.0, cls=8.0),
        type="ChipRoIHead",
    ),
    rpn_head=dict(
        loss_weights=dict(centre=2.0, part=0.3, ship=1.0, vote=1.0),
        stride=4,
        type="VoteAnchorGenerator",
    ),
    test_cfg=dict(
        merge=dict(max_iou=0.5, max_length=320),
        rcnn=dict(anchor_weight=0.4, max_iou=0.3, min_score=0.05, rounds=2),
        rpn=dict(centroid_weight=0.5, min_score=0.15),
    ),
    train_cfg=dict(
        rcnn=dict(
            jitter=(
                0.12,
                0.25,
                0.2,
                0.25,
                0.25,
            ),
            per_image=6,
            pos_iou=0.3,
        ),
        rpn=dict(centroid_weight=0.5, max_seeds=16, min_score=0.1),
    ),
    type="PairSegQuad",
)
optim_wrapper = dict(
    clip_grad=dict(max_norm=20),
    optimizer=dict(lr=0.002, type="MuonAdamW", weight_decay=0.05),
    paramwise_cfg=dict(
        bias_decay_mult=0,
        custom_keys=dict(
            {"neck.blocks": dict(lr_mult=2), "neck.head": dict(decay_mult=0, lr_mult=3)}
        ),
        norm_decay_mult=0,
    ),
    type="OptimWrapper",
)
param_scheduler = [
    dict(by_epoch=False, end=30, start_factor=0.05, type="LinearLR"),
    dict(
        begin=5,
        convert_to_iter_based=True,
        end=25,
        end_factor=0.01,
        start_factor=1,
        type="LinearLR",
    ),
]
pixel_size = [
    0.5,
    3,
]
preprocessor = dict(
    bgr_to_rgb=True,
    boxtype2tensor=False,
    mean=[
        123.675,
        116.28,
        103.53,
    ],
    pad_size_divisor=32,
    std=[
        58.395,
        57.12,
        57.375,
    ],
    type="mmdet.DetDataPreprocessor",
)
randomness = dict(seed=0)
test_cfg = dict(type="TestLoop")
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root="data/hrsc2016",
        pipeline=[
            dict(type="LoadShipImage"),
            dict(type="EnlargeSmall"),
            dict(box_type="qbox", type="mmdet.LoadAnnotations"),
            dict(box_type_mapping=dict(gt_bboxes="rbox"), type="ConvertBoxType"),
            dict(
                meta_keys=(
                    "img_id",
                    "img_path",
                    "ori_shape",
                    "img_shape",
                    "scale_factor",
                ),
                type="mmdet.PackDetInputs",
            ),
        ],
        split="test",
        test_mode=True,
        type="ShipDataset",
    ),
    num_workers=0,
    sampler=dict(shuffle=False, type="DefaultSampler"),
)
test_evaluator = dict(type="ShipMetric")
train_cfg = dict(max_epochs=25, type="EpochBasedTrainLoop", val_interval=25)
train_dataloader = dict(
    batch_size=16,
    dataset=dict(
        background=0.15,
        background_zoom=(
            0.35,
            1.3,
        ),
        colour=1.0,
        dataset=dict(data_root="data/hrsc2016", split="train", type="ShipDataset"),
        lengths=(
            85,
            275,
        ),
        max_zoom=1.4,
        mosaic=0.4,
        mosaic_lengths=(
            28,
            125,
        ),
        per_epoch=3200,
        raft=0.2,
        size=256,
        stubby=0.2,
        type="ShipCrops",
    ),
    num_workers=0,
    sampler=dict(shuffle=True, type="DefaultSampler"),
)
val_cfg = dict(type="ValLoop")
val_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root="data/hrsc2016",
        pipeline=[
            dict(type="LoadShipImage"),
            dict(type="EnlargeSmall"),
            dict(box_type="qbox", type="mmdet.LoadAnnotations"),
            dict(box_type_mapping=dict(gt_bboxes="rbox"), type="ConvertBoxType"),
            dict(
                meta_keys=(
                    "img_id",
                    "img_path",
                    "ori_shape",
                    "img_shape",
                    "scale_factor",
                ),
                type="mmdet.PackDetInputs",
            ),
        ],
        split="val",
        test_mode=True,
        type="ShipDataset",
    ),
    num_workers=0,
    sampler=dict(shuffle=False, type="DefaultSampler"),
)
val_evaluator = dict(type="ShipMetric")
warmup = dict(by_epoch=False, end=30, start_factor=0.05, type="LinearLR")
