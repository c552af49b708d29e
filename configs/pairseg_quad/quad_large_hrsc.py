_base_ = ["../_base_/runtime.py", "../_base_/quad_large.py", "../_base_/quad_hrsc.py"]

train_dataloader = dict(batch_size=48, dataset=dict(per_epoch=7200))
optim_wrapper = dict(type="BFloat16OptimWrapper", optimizer=dict(lr=7e-4))
default_hooks = dict(checkpoint=dict(interval=5))
