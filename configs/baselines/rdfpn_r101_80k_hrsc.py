# R-DFPN's published schedule.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/rdfpn_r101.py"]


train_cfg = dict(type="IterBasedTrainLoop", max_iters=80_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=1e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [dict(type="MultiStepLR", by_epoch=False, milestones=[30_000, 60_000])]
