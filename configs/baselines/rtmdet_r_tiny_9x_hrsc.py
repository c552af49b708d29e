# mmrotate's schedule.
_base_ = ["../_base_/stock_hrsc.py", "../_base_/rtmdet_r_tiny.py"]

train_dataloader = dict(batch_size=8, num_workers=8)
train_cfg = dict(max_epochs=36, val_interval=12)
optim_wrapper = dict(
    _delete_=True,
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=0.002, weight_decay=0.05),
    paramwise_cfg=dict(norm_decay_mult=0, bias_decay_mult=0, bypass_duplicate=True),
)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=1e-5, end=1000),
    dict(
        type="CosineAnnealingLR",
        eta_min=1e-4,
        begin=18,
        end=36,
        T_max=18,
        convert_to_iter_based=True,
    ),
]
custom_hooks = [
    dict(
        type="EMAHook",
        ema_type="mmdet.ExpMomentumEMA",
        momentum=2e-4,
        update_buffers=True,
        priority=49,
    )
]
