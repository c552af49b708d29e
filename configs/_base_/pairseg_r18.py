# The paper's detector. docs/paper.md explains every number that the paper does not give.
_base_ = "imagenet.py"

model = dict(
    type="PairSeg",
    data_preprocessor=_base_.preprocessor,
    backbone=dict(
        type="TimmBackbone",
        model_name="resnet18.tv_in1k",
        out_layers=("layer1", "layer2", "layer3", "layer4"),
        norm_eval=True,
    ),
    neck=dict(
        type="PairSegNeck",
        in_channels=(64, 128, 256, 512),
        out_channels=32,
        blocks=[dict(type="LinkBlock")] * 4,
        head=dict(type="DeconvPartHead", channels=32),
        magnified_block=1,
        magnified_channels=512,
    ),
    rpn_head=dict(
        type="SegAnchorGenerator",
        diagonals=("tl-br", "tr-bl"),
        distance=10,
        angles=(-4, -2, 0, 2, 4),
        scales=(0.6, 0.8, 1.0, 1.2, 1.4),
        loss_weight=1.0,
        break_ties=True,
    ),
    roi_head=dict(
        type="PairSegRoIHead",
        bbox_roi_extractor=dict(type="HorizontalEnvelopeRoIExtractor", output_size=7, stride=4),
        bbox_head=dict(
            type="PairSegBBoxHead",
            with_pose=True,
            in_channels=512,
            roi_feat_size=7,
            fc_out_channels=1024,
            num_classes=1,
            predict_box_type="rbox",
            reg_class_agnostic=True,
            bbox_coder=dict(
                type="DeltaXYWHTRBBoxCoder",
                angle_version="le90",
                edge_swap=True,
                proj_xy=True,
                target_stds=(0.1, 0.1, 0.2, 0.2, 0.1),
            ),
            cls_predictor_cfg=dict(type="mmdet.Linear"),
            reg_predictor_cfg=dict(type="mmdet.Linear"),
            loss_cls=dict(type="mmdet.CrossEntropyLoss", loss_weight=2.0),
            loss_bbox=dict(type="mmdet.SmoothL1Loss", beta=1.0, loss_weight=2.0),
        ),
    ),
    train_cfg=dict(
        rpn=dict(
            threshold=0.5,
            max_regions=32,
            gt_copies=16,
            gt_jitter=(0.15, 0.3, 0.25, 0.4, 0.5),
            random_anchors=16,
        ),
        rcnn=dict(
            assigner=dict(
                type="mmdet.MaxIoUAssigner",
                pos_iou_thr=0.5,
                neg_iou_thr=0.5,
                min_pos_iou=0.1,
                gt_max_assign_all=False,
                ignore_iof_thr=0.5,
                iou_calculator=dict(type="NearOverlaps"),
            ),
            sampler=dict(
                type="mmdet.RandomSampler", num=128, pos_fraction=0.25, add_gt_as_proposals=False
            ),
            pos_weight=-1,
        ),
    ),
    test_cfg=dict(
        rpn=dict(threshold=0.5, max_regions=2000, num_anchors=300),
        rcnn=dict(score_thr=0.01, nms=dict(type="nms_rotated", iou_threshold=0.2)),
    ),
)
