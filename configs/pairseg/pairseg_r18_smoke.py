# A short run on generated harbours, with no data set and no download. It proves only the plumbing.
_base_ = "pairseg_r18_short_hrsc.py"

steps = 200
harbours = dict(type="GeneratedHarbours", data_root="work_dirs/generated_harbours", split=None)

model = dict(
    backbone=dict(pretrained=False, frozen_layers=(), norm_eval=False),
    neck=dict(magnified_channels=32),
    roi_head=dict(bbox_head=dict(in_channels=32, fc_out_channels=256)),
    test_cfg=dict(rpn=dict(threshold=0.7)),
)
train_dataloader = dict(
    dataset=dict(**harbours, images=64, pipeline=[_base_.load, _base_.annotate, *_base_.pack_parts])
)
val_dataloader = dict(
    dataset=dict(
        **harbours, images=8, first_seed=1000, pipeline=[_base_.load, _base_.annotate, *_base_.pack]
    )
)
test_dataloader = val_dataloader

train_cfg = dict(max_iters=steps, val_interval=steps)
param_scheduler = [
    dict(
        type="LinearLR",
        by_epoch=False,
        start_factor=1,
        end_factor=0.02,
        begin=steps // 2,
        end=steps,
    )
]
default_hooks = dict(checkpoint=dict(interval=steps, save_optimizer=False))
