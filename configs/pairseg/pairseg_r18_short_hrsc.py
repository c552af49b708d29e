# The paper's detector on a CPU's budget: smaller images, fewer anchors per step, and AdamW.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/pairseg_r18_small.py"]

steps = 2400
resize = dict(_base_.resize, scale=(384, 288))

train_dataloader = dict(
    num_workers=0,
    dataset=dict(
        pipeline=[_base_.load, _base_.annotate, resize, _base_.augment, *_base_.pack_parts]
    ),
)
val_dataloader = dict(dataset=dict(pipeline=[_base_.load, resize, _base_.annotate, *_base_.pack]))
test_dataloader = dict(dataset=dict(pipeline=val_dataloader["dataset"]["pipeline"]))

train_cfg = dict(type="IterBasedTrainLoop", max_iters=steps, val_interval=steps)
optim_wrapper = dict(
    type="OptimWrapper",
    clip_grad=dict(max_norm=35),
    optimizer=dict(type="FusedAdamW", lr=4e-4, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={
            "backbone": dict(lr_mult=0.25),
            "neck": dict(lr_mult=4),
            "neck.head": dict(lr_mult=20),
            "shared_fcs.0": dict(lr_mult=0.15),
            "fc_pose": dict(lr_mult=20),
        }
    ),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=0.05, end=50),
    dict(
        type="LinearLR",
        by_epoch=False,
        start_factor=1,
        end_factor=0.02,
        begin=steps // 2,
        end=steps,
    ),
]
default_hooks = dict(checkpoint=dict(interval=400))
