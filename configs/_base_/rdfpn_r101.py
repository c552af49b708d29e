# R-DFPN with its dense pyramid, angle rule and three pooling shapes all switched on.
_base_ = "imagenet.py"

deltas = dict(angle_version="le90", edge_swap=True, target_stds=(0.1, 0.1, 0.2, 0.2, 0.2))
losses = dict(
    loss_cls=dict(type="mmdet.CrossEntropyLoss"), loss_bbox=dict(type="mmdet.SmoothL1Loss")
)
assigner = dict(type="mmdet.MaxIoUAssigner", min_pos_iou=0.1, gt_max_assign_all=False)
sampler = dict(type="mmdet.RandomSampler", pos_fraction=0.5, add_gt_as_proposals=False)
proposals = dict(
    nms_pre=2400,  # on each of five levels
    max_per_img=2000,
    nms=dict(type="nms_rotated", iou_threshold=0.7, class_agnostic=True, split_thr=100_000),
    min_bbox_size=0,
)

model = dict(
    type="mmdet.FasterRCNN",
    data_preprocessor=_base_.preprocessor,
    backbone=dict(
        type="TimmBackbone",
        model_name="resnet101.tv_in1k",
        out_layers=("layer1", "layer2", "layer3", "layer4"),
        frozen_layers=("conv1", "bn1", "layer1"),
        norm_eval=True,
    ),
    neck=dict(type="DenseFPN", in_channels=(256, 512, 1024, 2048), out_channels=256),
    rpn_head=dict(
        type="UnsharedRPNHead",
        in_channels=256,
        feat_channels=256,
        anchor_generator=dict(
            type="MultiAngleAnchorGenerator",
            strides=[4, 8, 16, 32, 64],
            base_sizes=[50, 150, 250, 350, 500],
            scales=[1],
            ratios=[1 / 5, 5, 1 / 7, 7, 1 / 9, 9],
            angles=list(range(-90, 0, 15)),
        ),
        bbox_coder=dict(type="DeltaXYWHTRBBoxCoder", **deltas),
        **losses,
    ),
    roi_head=dict(
        type="PairSegRoIHead",
        bbox_roi_extractor=dict(
            type="MultiShapeRoIExtractor",
            shapes=[(7, 7), (3, 16), (16, 3)],
            out_channels=256,
            featmap_strides=[4, 8, 16, 32],
            finest_scale=56 / 2**0.5,  # makes mmdet's floor round instead
        ),
        bbox_head=dict(
            type="PairSegBBoxHead",
            with_pose=False,
            in_channels=256 * (49 + 48 + 48),
            roi_feat_size=1,
            num_classes=1,
            predict_box_type="rbox",
            reg_class_agnostic=True,
            bbox_coder=dict(type="EnvelopeCoder", **deltas),
            cls_predictor_cfg=dict(type="mmdet.Linear"),
            reg_predictor_cfg=dict(type="mmdet.Linear"),
            **losses,
        ),
    ),
    train_cfg=dict(
        rpn=dict(
            assigner=dict(
                assigner,
                pos_iou_thr=0.5,
                neg_iou_thr=0.2,
                iou_calculator=dict(type="AngleRuleOverlaps", min_iou=0.5, max_turn=15),
            ),
            sampler=dict(sampler, num=512),
            allowed_border=-1,
            pos_weight=-1,
        ),
        rpn_proposal=proposals,
        rcnn=dict(
            assigner=dict(
                assigner,
                pos_iou_thr=0.4,
                neg_iou_thr=0.4,
                match_low_quality=False,
                iou_calculator=dict(type="RBboxOverlaps2D"),
            ),
            sampler=dict(sampler, num=256),
            pos_weight=-1,
        ),
    ),
    test_cfg=dict(
        rpn=proposals, rcnn=dict(score_thr=0.01, nms=dict(type="nms_rotated", iou_threshold=0.15))
    ),
)
