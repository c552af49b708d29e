# One budget of images, input size, augmentation, optimiser and backbone for every detector.
_base_ = ["runtime.py", "steps.py"]

images, batch = 6400, 4
steps = images // batch

hrsc = dict(type="ShipDataset", data_root="{{$HRSC_ROOT:data/hrsc2016}}")
resize = dict(_base_.resize, scale=(384, 288))
augmented = [_base_.load, _base_.annotate, resize, *_base_.flip_and_turn]
scored = dict(hrsc, test_mode=True, pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack])

train_dataloader = dict(
    batch_size=batch,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(hrsc, split="train", pipeline=[*augmented, *_base_.pack]),
)
val_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="val"))
test_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="test"))

train_cfg = dict(type="IterBasedTrainLoop", max_iters=steps, val_interval=steps // 4)
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=steps // 4))
log_processor = dict(by_epoch=False)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="MuonAdamW", lr=2e-3, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={"backbone": dict(lr_mult=0.1, muon=False)}, bypass_duplicate=True
    ),
    clip_grad=dict(max_norm=35),
)
_linear = dict(type="LinearLR", by_epoch=False)
param_scheduler = [
    dict(_linear, start_factor=0.05, end=50),
    dict(_linear, start_factor=1, end_factor=0.02, begin=steps // 4, end=steps),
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
