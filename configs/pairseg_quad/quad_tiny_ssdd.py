# The recipe of the shipped SAR model, which starts from the optical one.
_base_ = ["../_base_/runtime.py", "../_base_/quad_tiny.py", "../_base_/quad_ssdd.py"]

load_from = "pairseg://optical"
epochs = 18

model = dict(
    backbone=dict(pretrained=False), roi_head=dict(bbox_head=dict(backbone=dict(pretrained=False)))
)
train_cfg = dict(max_epochs=epochs, val_interval=epochs)
param_scheduler = [_base_.warmup, dict(_base_.decay, begin=1, end=epochs)]
