# Trains the general model further.
_base_ = ["../_base_/runtime.py", "../_base_/quad_thin.py", "../_base_/quad_mixed.py"]

load_from = "pairseg://general"
epochs = 20

_from_checkpoint = dict(bbox_head=dict(backbone=dict(pretrained=False)))
model = dict(screen_head=_from_checkpoint, roi_head=_from_checkpoint)

train_dataloader = dict(dataset=dict(per_epoch=24_000))
train_cfg = dict(max_epochs=epochs, val_interval=epochs)
optim_wrapper = dict(
    optimizer=dict(lr=1.2e-3),
    paramwise_cfg=dict(
        custom_keys={"backbone.stages": dict(lr_mult=2)},
    ),
)
param_scheduler = [dict(_base_.warmup, end=100), dict(_base_.decay, begin=2, end=epochs)]
