# The original's steps for PASCAL VOC, in batches of 8.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/ssd512_vgg16.py"]

resize = dict(_base_.resize, scale=(512, 512), keep_ratio=False)

train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        pipeline=[_base_.load, _base_.annotate, _base_.augment, resize, *_base_.pack_envelopes]
    ),
)
val_dataloader = test_dataloader = dict(
    dataset=dict(pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack])
)

train_cfg = dict(type="IterBasedTrainLoop", max_iters=120_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=5e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=0.01, end=500),
    dict(type="MultiStepLR", by_epoch=False, milestones=[80_000, 100_000]),
]
