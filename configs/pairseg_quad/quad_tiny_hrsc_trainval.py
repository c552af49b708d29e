# The shipped optical model: quad_tiny_hrsc_marina, trained further with val. Score it on test.
_base_ = "quad_tiny_hrsc_marina.py"

load_from = "work_dirs/quad_tiny_hrsc_marina/epoch_14.pth"
epochs = 10
hrsc = dict(_base_.hrsc, split=["train", "val"])

train_dataloader = dict(dataset=dict(dataset=dict(datasets=[hrsc, _base_.marina])))
val_cfg = val_dataloader = val_evaluator = None
train_cfg = dict(max_epochs=epochs)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
param_scheduler = [_base_.warmup, dict(_base_.decay, begin=1, end=epochs)]
randomness = dict(seed=1)
