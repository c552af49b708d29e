_base_ = "imagenet.py"

_encoder = dict(type="TimmBackbone", model_name="mobilenetv4_conv_small.e2400_r224_in1k")

model = dict(
    type="PairSegQuad",
    reductions=(1, 3),
    data_preprocessor=_base_.preprocessor,
    backbone=dict(
        **_encoder,
        out_layers=("blocks.0", "blocks.1", "blocks.2", "blocks.3.3"),
        frozen_layers=("conv_stem", "bn1"),
    ),
    neck=dict(
        type="PairSegNeck",
        in_channels=(32, 64, 96, 128),
        out_channels=32,
        blocks=[
            dict(type="SeparableBlock", kernels=(3,)),
            dict(type="SeparableBlock", kernels=(3, 3)),
            dict(type="SeparableBlock", kernels=(3, 3, 3)),
            dict(type="SeparableBlock", kernels=(5, 3)),
        ],
        head=dict(type="VoteHead"),
        skip_gain=0.2,
    ),
    rpn_head=dict(
        type="VoteAnchorGenerator",
        stride=4,
        loss_centre=dict(type="SoftFocalLoss", loss_weight=2.0),
        loss_ship=dict(type="SoftFocalLoss", beta=0),
        loss_part=dict(type="PartLoss", loss_weight=0.3),
        loss_vote=dict(type="VoteLoss"),
    ),
    roi_head=dict(
        type="ChipRoIHead",
        bbox_roi_extractor=dict(type="ChipRoIExtractor", size=(128, 48), context=(1.4, 2.2)),
        bbox_head=dict(
            type="ChipBBoxHead",
            backbone=dict(**_encoder, out_layers=("blocks.2",), frozen_layers=("conv_stem", "bn1")),
            in_features=96 * 8 * 3,
            hidden=192,
            num_classes=1,
            loss_cls=dict(type="SoftFocalLoss", loss_weight=8.0),
            loss_bbox=dict(type="DeltaLoss", loss_weight=3.0),
        ),
    ),
    train_cfg=dict(
        rpn=dict(min_score=0.1, max_seeds=16),
        rcnn=dict(
            sampler=dict(
                type="ChipSampler", per_image=6, jitter=(0.12, 0.25, 0.2, 0.25, 0.25), pos_iou=0.3
            )
        ),
    ),
    test_cfg=dict(
        rpn=dict(min_score=0.15, centroid_weight=0.5),
        merge=dict(max_length=320, max_iou=0.5),
        rcnn=dict(rounds=2, anchor_weight=0.4, min_score=0.05, max_iou=0.3),
    ),
)
