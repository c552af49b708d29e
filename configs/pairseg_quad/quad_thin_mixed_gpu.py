# The same in large batches and with more chips, for a GPU with many cores.
_base_ = "quad_thin_mixed.py"

epochs = 8

model = dict(
    train_cfg=dict(screen=dict(sampler=dict(per_image=10)), rcnn=dict(sampler=dict(per_image=5)))
)
train_dataloader = dict(batch_size=192, dataset=dict(per_epoch=288_000, cache_gigabytes=20))
train_cfg = dict(max_epochs=epochs, val_interval=epochs)
optim_wrapper = dict(type="BFloat16OptimWrapper", optimizer=dict(lr=2e-3, weight_decay=0.08))
param_scheduler = [dict(_base_.warmup, end=100), dict(_base_.decay, begin=2, end=epochs)]
custom_hooks = [dict(type="HardNegativeHook", images=500)]
