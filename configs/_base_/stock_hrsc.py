# HRSC2016 for mmrotate's own models, at the size and with the augmentation of its RTMDet-R recipe.
# An epoch is three passes, so mmrotate's 1x schedule below makes the usual 3x for HRSC2016.
_base_ = ["runtime.py", "steps.py"]

hrsc = dict(type="ShipDataset", data_root="{{$HRSC_ROOT:data/hrsc2016}}")
resize = dict(_base_.resize, scale=(800, 800))
pad = dict(type="mmdet.Pad", size_divisor=32, pad_val=dict(img=(114, 114, 114)))
pack = [_base_.to_rotated, pad, _base_.to_sample]
augmented = [_base_.load, _base_.annotate, resize, *_base_.flip_and_turn]
scored = dict(hrsc, test_mode=True, pipeline=[_base_.load, resize, _base_.annotate, *pack])

train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="RepeatDataset",
        times=3,
        dataset=dict(hrsc, split="train", pipeline=[*augmented, *pack]),
    ),
)
val_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="val"))
test_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="test"))

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=12, val_interval=1)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.005, momentum=0.9, weight_decay=1e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=1 / 3, end=500),
    dict(type="MultiStepLR", milestones=[8, 11]),
]
