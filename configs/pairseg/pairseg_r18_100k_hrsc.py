# The paper's detector, augmentation and schedule.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/pairseg_r18.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_parts]))
train_cfg = dict(type="IterBasedTrainLoop", max_iters=100_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=5e-5),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [dict(type="MultiStepLR", by_epoch=False, milestones=[50_000, 80_000], gamma=0.1)]
