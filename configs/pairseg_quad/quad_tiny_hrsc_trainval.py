# The shipped optical model: quad_tiny_hrsc, trained further on train and val. Score it on test.
_base_ = "quad_tiny_hrsc.py"

load_from = "work_dirs/quad_tiny_hrsc/epoch_25.pth"
epochs = 10

train_dataloader = dict(dataset=dict(dataset=dict(split=["train", "val"])))
val_cfg = val_dataloader = val_evaluator = None
train_cfg = dict(max_epochs=epochs)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
param_scheduler = [_base_.warmup, dict(_base_.decay, begin=1, end=epochs)]
randomness = dict(seed=1)
