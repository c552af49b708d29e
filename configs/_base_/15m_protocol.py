# The 15-minute protocol: one training time, input size, augmentation, optimiser and backbone.
_base_ = ["runtime.py", "steps.py"]

hrsc = dict(type="ShipDataset", data_root="{{$HRSC_ROOT:data/hrsc2016}}")
resize = dict(_base_.resize, scale=(384, 288))
augmented = [_base_.load, _base_.annotate, resize, *_base_.flip_and_turn]
scored = dict(hrsc, test_mode=True, pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack])

train_dataloader = dict(
    batch_size=2,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(hrsc, split="train", pipeline=[*augmented, *_base_.pack]),
)
val_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="val"))
test_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="test"))

train_cfg = dict(type="TimedTrainLoop", minutes=15, max_epochs=20, val_interval=20)
custom_hooks = [dict(type="StopwatchHook")]
default_hooks = dict(logger=dict(interval=10))
log_processor = dict(by_epoch=False)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="MuonAdamW", lr=2e-3, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={"backbone": dict(lr_mult=0.05, muon=False)}, bypass_duplicate=True
    ),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=0.05, end=30),
    dict(type="LinearLR", start_factor=1, end_factor=0.04, begin=9, end=20),
]

# What the detectors' own configs lay over their models.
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
_proposals = dict(nms_pre=1000, max_per_img=300)
narrow_fpn_rcnn = dict(
    backbone=resnet18,
    neck=dict(in_channels=[64, 128, 256, 512], out_channels=width),
    rpn_head=dict(in_channels=width, feat_channels=width),
    roi_head=dict(bbox_roi_extractor=dict(out_channels=width), bbox_head=box_head),
    train_cfg=dict(rpn=dict(allowed_border=-1), rpn_proposal=_proposals, rcnn=rois),
    test_cfg=dict(rpn=_proposals),
)
