annotate = dict(box_type="qbox", type="mmdet.LoadAnnotations")
augment = dict(
    transforms=[
        [],
        [
            dict(direction="horizontal", prob=1.0, type="mmdet.RandomFlip"),
        ],
        [
            dict(direction="vertical", prob=1.0, type="mmdet.RandomFlip"),
        ],
        [
            dict(sigma=2, type="GaussianSmooth"),
        ],
        [
            dict(rotate_angle=30, type="Rotate"),
        ],
        [
            dict(rotate_angle=60, type="Rotate"),
        ],
        [
            dict(rotate_angle=90, type="Rotate"),
        ],
        [
            dict(rotate_angle=120, type="Rotate"),
        ],
        [
            dict(rotate_angle=150, type="Rotate"),
        ],
    ],
    type="mmdet.RandomChoice",
)
custom_imports = dict(
    imports=[
        "mmrotate_pairseg.plugin",
    ]
)
data_root = "data/hrsc2016"
default_hooks = dict(
    checkpoint=dict(
        by_epoch=False,
        interval=200,
        max_keep_ckpts=2,
        save_optimizer=False,
        type="SafeCheckpointHook",
    ),
    logger=dict(interval=50, type="LoggerHook"),
    visualization=dict(type="ShipPictureHook"),
)
default_scope = "mmrotate"
env_cfg = dict(dist_cfg=dict(backend="nccl"), mp_cfg=dict(opencv_num_threads=0))
harbours = dict(data_root="work_dirs/generated_harbours", split=None, type="GeneratedHarbours")
load = dict(type="LoadShipImage")
log_processor = dict(by_epoch=False, window_size=50)
model = dict(
    backbone=dict(
        frozen_layers=(),
        model_name="resnet18.tv_in1k",
        norm_eval=False,
        out_layers=(
            "layer1",
            "layer2",
            "layer3",
            "layer4",
        ),
        pretrained=False,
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
            dict(type="LinkBlock"),
            dict(type="LinkBlock"),
            dict(type="LinkBlock"),
            dict(type="LinkBlock"),
        ],
        head=dict(channels=32, type="DeconvPartHead"),
        in_channels=(
            64,
            128,
            256,
            512,
        ),
        magnified_block=1,
        magnified_channels=32,
        out_channels=32,
        type="PairSegNeck",
    ),
    roi_head=dict(
        bbox_head=dict(
            bbox_coder=dict(
                angle_version="le90",
                edge_swap=True,
                proj_xy=True,
                target_stds=(
                    0.1,
                    0.1,
                    0.2,
                    0.2,
                    0.1,
                ),
                type="DeltaXYWHTRBBoxCoder",
            ),
            cls_predictor_cfg=dict(type="mmdet.Linear"),
            fc_out_channels=256,
            in_channels=32,
            loss_bbox=dict(beta=1.0, loss_weight=2.0, type="mmdet.SmoothL1Loss"),
            loss_cls=dict(loss_weight=2.0, type="mmdet.CrossEntropyLoss"),
            num_classes=1,
            predict_box_type="rbox",
            reg_class_agnostic=True,
            reg_predictor_cfg=dict(type="mmdet.Linear"),
            roi_feat_size=7,
            type="PairSegBBoxHead",
            with_pose=True,
        ),
        bbox_roi_extractor=dict(output_size=7, stride=4, type="HorizontalEnvelopeRoIExtractor"),
        type="PairSegRoIHead",
    ),
    rpn_head=dict(
        angles=(
            -4,
            -2,
            0,
            2,
            4,
        ),
        diagonals=(
            "tl-br",
            "tr-bl",
        ),
        distance=5,
        loss_weight=1.0,
        scales=(
            0.6,
            0.8,
            1.0,
            1.2,
            1.4,
        ),
        type="SegAnchorGenerator",
    ),
    test_cfg=dict(
        rcnn=dict(nms=dict(iou_threshold=0.2, type="nms_rotated"), score_thr=0.01),
        rpn=dict(max_regions=2000, num_anchors=300, threshold=0.7),
    ),
    train_cfg=dict(
        rcnn=dict(
            assigner=dict(
                gt_max_assign_all=False,
                ignore_iof_thr=0.5,
                iou_calculator=dict(type="NearOverlaps"),
                min_pos_iou=0.1,
                neg_iou_thr=0.5,
                pos_iou_thr=0.5,
                type="mmdet.MaxIoUAssigner",
            ),
            pos_weight=-1,
            sampler=dict(
                add_gt_as_proposals=False, num=64, pos_fraction=0.5, type="mmdet.RandomSampler"
            ),
        ),
        rpn=dict(
            gt_copies=16,
            gt_jitter=(
                0.15,
                0.3,
                0.25,
                0.4,
                0.5,
            ),
            max_regions=32,
            random_anchors=16,
            threshold=0.5,
        ),
    ),
    type="PairSeg",
)
optim_wrapper = dict(
    clip_grad=dict(max_norm=35),
    optimizer=dict(lr=0.0004, type="FusedAdamW", weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys=dict(
            {
                "backbone": dict(lr_mult=0.25),
                "fc_pose": dict(lr_mult=20),
                "neck": dict(lr_mult=4),
                "neck.head": dict(lr_mult=20),
                "shared_fcs.0": dict(lr_mult=0.15),
            }
        )
    ),
    type="OptimWrapper",
)
pack = [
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
]
pack_envelopes = [
    dict(box_type_mapping=dict(gt_bboxes="hbox"), type="ConvertBoxType"),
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
]
param_scheduler = [
    dict(begin=100, by_epoch=False, end=200, end_factor=0.02, start_factor=1, type="LinearLR"),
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
resize = dict(
    clip_object_border=False,
    keep_ratio=True,
    scale=(
        384,
        288,
    ),
    type="mmdet.Resize",
)
steps = 200
test_cfg = dict(type="TestLoop")
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root="work_dirs/generated_harbours",
        first_seed=1000,
        images=8,
        pipeline=[
            dict(type="LoadShipImage"),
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
        split=None,
        test_mode=True,
        type="GeneratedHarbours",
    ),
    num_workers=0,
    sampler=dict(shuffle=False, type="DefaultSampler"),
)
test_evaluator = dict(type="ShipMetric")
train_cfg = dict(max_iters=200, type="IterBasedTrainLoop", val_interval=200)
train_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root="work_dirs/generated_harbours",
        images=64,
        pipeline=[
            dict(type="LoadShipImage"),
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
        split=None,
        type="GeneratedHarbours",
    ),
    num_workers=0,
    sampler=dict(shuffle=True, type="InfiniteSampler"),
)
val_cfg = dict(type="ValLoop")
val_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root="work_dirs/generated_harbours",
        first_seed=1000,
        images=8,
        pipeline=[
            dict(type="LoadShipImage"),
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
        split=None,
        test_mode=True,
        type="GeneratedHarbours",
    ),
    num_workers=0,
    sampler=dict(shuffle=False, type="DefaultSampler"),
)
val_evaluator = dict(type="ShipMetric")
