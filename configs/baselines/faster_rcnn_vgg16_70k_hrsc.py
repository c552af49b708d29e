# The original's schedule for PASCAL VOC.
_base_ = ["../_base_/paper_hrsc.py", "../_base_/faster_rcnn_vgg16.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_envelopes]))

train_cfg = dict(type="IterBasedTrainLoop", max_iters=70_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=5e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [dict(type="MultiStepLR", by_epoch=False, milestones=[50_000])]
