_base_ = ["../_base_/runtime.py", "../_base_/quad_large.py", "../_base_/quad_dota.py"]

model = dict(roi_head=dict(bbox_head=dict(num_classes=15)))

train_dataloader = dict(dataset=dict(per_epoch=64_000))
optim_wrapper = dict(optimizer=dict(lr=5e-4))
