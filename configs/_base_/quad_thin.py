# The default model: tiny with a thinner encoder, and a cheap chip stage before the exact one.
_base_ = "quad_tiny.py"

_widths = (32, 48, 80, 128)
_chip_head = dict(
    _base_.model.roi_head.bbox_head,
    loss_cls=dict(type="SoftFocalLoss", beta=0, loss_weight=2.0),
    loss_quality=dict(type="SoftFocalLoss", beta=0),
)
_sampler = _base_.model.train_cfg.rcnn.sampler

model = dict(
    backbone=dict(
        _delete_=True, type="ThinBackbone", widths=_widths, kernels=((3,), (5, 3), (5, 5, 5))
    ),
    neck=dict(
        in_channels=_widths,
        blocks=[
            dict(type="SeparableBlock", kernels=(3,)),
            dict(type="SeparableBlock", kernels=(3,)),
            dict(type="SeparableBlock", kernels=(3, 3)),
            dict(type="SeparableBlock", kernels=(5,)),
        ],
    ),
    screen_head=dict(
        type="ChipRoIHead",
        bbox_roi_extractor=dict(
            type="ChipRoIExtractor", size=(80, 32), context=(1.6, 2.4), surroundings=(1.5, 60)
        ),
        bbox_head=dict(
            _chip_head,
            in_features=96 * 7 * 2,
            loss_cls=dict(type="SoftFocalLoss", beta=0, loss_weight=4.0),
            loss_bbox=dict(type="DeltaLoss", loss_weight=2.0),
        ),
    ),
    roi_head=dict(bbox_head=_chip_head),
    train_cfg=dict(
        rpn=dict(min_score=0.08, max_seeds=12),
        screen=dict(sampler=dict(_sampler, per_image=9, alarm_odds=14, length_odds=0)),
        rcnn=dict(sampler=dict(per_image=3, min_length=40, alarm_odds=4)),
    ),
    test_cfg=dict(
        tiles=dict(size=768, halo=32, lead=0.1875),
        rpn=dict(centroid_weight=0),  # after two chip stages the parts' centroids add nothing
        max_scale=2.5,  # of a coarse scene; 3 finds a little more, in half as long again
        min_anchor_share=0.55,
        min_coarse_anchor_share=0.35,
        screen=dict(rounds=1, anchor_weight=0.3, min_score=0.05, max_iou=0.4, quality_weight=0.1),
        rcnn=dict(
            rounds=2,
            later_step=0.6,
            min_length=40,
            anchor_weight=0.55,
            quality_weight=0.5,
            max_inside=0.8,
        ),
    ),
)
