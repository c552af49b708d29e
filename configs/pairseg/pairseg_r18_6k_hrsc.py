# The paper's detector in under an hour on one CPU core: 6,400 smaller images, and a narrow head.
_base_ = "../24k/pairseg_r18_24k_hrsc.py"

steps, width = 1600, 48
resize = dict(_base_.resize, scale=(384, 288))
varied = [_base_.load, _base_.annotate, resize, *_base_.flip_and_turn]

model = dict(
    neck=dict(magnified_channels=width),
    roi_head=dict(bbox_head=dict(in_channels=width, fc_out_channels=256)),
    train_cfg=dict(rcnn=dict(sampler=dict(num=64, pos_fraction=0.5))),
)
train_dataloader = dict(batch_size=4, dataset=dict(pipeline=[*varied, *_base_.pack_parts]))
val_dataloader = dict(dataset=dict(pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack]))
test_dataloader = dict(dataset=dict(pipeline=val_dataloader["dataset"]["pipeline"]))

train_cfg = dict(max_iters=steps, val_interval=steps // 4)
default_hooks = dict(checkpoint=dict(interval=steps // 4))
optim_wrapper = dict(optimizer=dict(lr=2e-3))
param_scheduler = [
    _base_.param_scheduler[0],
    dict(_base_.param_scheduler[1], begin=steps // 4, end=steps),
]
