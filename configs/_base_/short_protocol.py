# The short protocol: one training time, input size, augmentation, optimiser and backbone for all.
# mmengine refuses one key from two bases, so a config lays this over its model's own recipe with
# globals().update(_base_.short).
hrsc = dict(type="ShipDataset", data_root="{{$HRSC_ROOT:data/hrsc2016}}")
load_step = dict(type="LoadShipImage")
annotate_step = dict(type="mmdet.LoadAnnotations", box_type="qbox")
resize_step = dict(type="mmdet.Resize", scale=(384, 288), keep_ratio=True, clip_object_border=False)
pack_step = dict(
    type="mmdet.PackDetInputs",
    meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor"),
)
_augmented = [
    load_step,
    annotate_step,
    resize_step,
    dict(type="mmdet.RandomFlip", prob=0.75, direction=["horizontal", "vertical", "diagonal"]),
    dict(type="RandomRotate", prob=0.5, angle_range=180),
]
_rotated, _level = (
    [dict(type="ConvertBoxType", box_type_mapping=dict(gt_bboxes=kind))]
    for kind in ("rbox", "hbox")
)
_scoring = dict(
    _delete_=True,
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        hrsc,
        split="val",
        test_mode=True,
        pipeline=[load_step, resize_step, annotate_step, *_rotated, pack_step],
    ),
)

resnet18 = dict(
    _delete_=True,
    type="mmrotate.TimmBackbone",
    model_name="resnet18.tv_in1k",
    out_layers=("layer1", "layer2", "layer3", "layer4"),
    frozen_layers=("conv1", "bn1", "layer1"),
    norm_eval=True,
)
width = 48  # of the feature maps that RPNs and RoIs read
box_head = dict(in_channels=width, fc_out_channels=256)
rois = dict(sampler=dict(num=64, pos_fraction=0.5))
envelope_pipeline = [*_augmented, *_level, pack_step]

short = dict(
    train_dataloader=dict(
        _delete_=True,
        batch_size=2,
        num_workers=0,
        sampler=dict(type="InfiniteSampler", shuffle=True),
        dataset=dict(hrsc, split="train", pipeline=[*_augmented, *_rotated, pack_step]),
    ),
    val_dataloader=_scoring,
    test_dataloader=dict(_scoring, dataset=dict(_scoring["dataset"], split="test")),
    train_cfg=dict(
        _delete_=True, type="TimedTrainLoop", minutes=15, max_epochs=20, val_interval=20
    ),
    custom_hooks=[dict(type="StopwatchHook")],
    default_hooks=dict(
        logger=dict(interval=10), checkpoint=dict(by_epoch=True, interval=1, max_keep_ckpts=2)
    ),
    log_processor=dict(by_epoch=False),
    optim_wrapper=dict(
        _delete_=True,
        type="OptimWrapper",
        optimizer=dict(type="MuonAdamW", lr=2e-3, weight_decay=0.05),
        paramwise_cfg=dict(
            custom_keys={"backbone": dict(lr_mult=0.05, muon=False)},
            bypass_duplicate=True,
        ),
        clip_grad=dict(max_norm=35),
    ),
    param_scheduler=[
        dict(type="LinearLR", by_epoch=False, start_factor=0.05, end=30),
        dict(type="LinearLR", start_factor=1, end_factor=0.04, begin=9, end=20),
    ],
)

_proposals = dict(nms_pre=1000, max_per_img=300)
narrow_fpn_rcnn = dict(
    backbone=resnet18,
    neck=dict(in_channels=[64, 128, 256, 512], out_channels=width),
    rpn_head=dict(in_channels=width, feat_channels=width),
    roi_head=dict(bbox_roi_extractor=dict(out_channels=width), bbox_head=box_head),
    train_cfg=dict(rpn=dict(allowed_border=-1), rpn_proposal=_proposals, rcnn=rois),
    test_cfg=dict(rpn=_proposals),
)
